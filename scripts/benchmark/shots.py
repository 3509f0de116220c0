"""Finding shots, beside PySceneDetect's adaptive detector: the speed on the video, and the accuracy on a known edit."""

import json
import random
from itertools import cycle, pairwise
from pathlib import Path

from scenedetect import AdaptiveDetector, detect

from .runner import Runner, timed

PIECE_SECONDS = 4
MOST_PIECES = 25
# Each as xfade names it, with its length in seconds. A fade of one frame that starts on a frame is a cut.
JOINS = [("fade", 0.0), ("fadeblack", 1.0), ("fade", 0.0), ("fade", 0.8)]


def shots(runner: Runner) -> None:
    our_seconds, ours, flaws = by_clipwright(runner, runner.video)
    their_seconds, theirs = by_pyscenedetect(runner.video)
    ratio = their_seconds / our_seconds
    print(f"Shots: {our_seconds:.1f} s against PySceneDetect's {their_seconds:.1f} s, {ratio:.2f} times as fast")
    joins = make_known_edit(runner, sorted([0, *ours, *theirs, runner.seconds]), flaws)
    known = runner.folder / "known.mp4"
    for name, found in (("Clipwright", by_clipwright(runner, known)[1]), ("PySceneDetect", by_pyscenedetect(known)[1])):
        hits = [any(is_at(time, join) for time in found) for join in joins]
        cuts = [hit for hit, (_, length) in zip(hits, joins, strict=True) if length == 0]
        gradual = f"{sum(hits) - sum(cuts)} of {len(hits) - len(cuts)} fades and dissolves"
        print(f"  {name} finds {sum(cuts)} of {len(cuts)} cuts, {gradual}, and {len(found) - sum(hits)} more")


def by_clipwright(runner: Runner, video: Path) -> tuple[float, list[float], list[dict[str, float]]]:
    args = json.dumps({"video_path": str(video), "analysis_type": "scene"})
    seconds, result = runner.clipwright("shots", "tool", "analyze_video", args)
    return seconds, [scene["start"] for scene in result["data"]["scenes"][1:]], result["data"]["flaws"]


def by_pyscenedetect(video: Path) -> tuple[float, list[float]]:
    seconds, scenes = timed(lambda: detect(str(video), AdaptiveDetector()))
    return seconds, [start.seconds for start, _ in scenes[1:]]


def is_at(time: float, join: tuple[float, float]) -> bool:
    start, length = join
    return start - 0.1 <= time <= start + length + 0.1


def make_known_edit(runner: Runner, changes: list[float], flaws: list[dict[str, float]]) -> list[tuple[float, float]]:
    """Joins pieces in which neither detector found a change, shuffled. Gives each join's start and length."""
    starts = [(start + end - PIECE_SECONDS) / 2 for start, end in pairwise(changes) if end - start > PIECE_SECONDS + 1]
    starts = [at for at in starts if not any(at < flaw["end"] and flaw["start"] < at + PIECE_SECONDS for flaw in flaws)]
    random.Random(1).shuffle(starts)
    starts = (starts or [0]) * MOST_PIECES
    inputs: list[str] = []
    graph, joins, end = [], [], 0.0
    for number, (start, (kind, length)) in enumerate(zip(starts[:MOST_PIECES], cycle(JOINS), strict=False)):
        # Every other piece is mirrored, so that two from one scene still differ.
        look = f"fps=25,scale=1280:720,setsar=1,{'hflip' if number % 2 else 'null'},format=yuv420p"
        part = ["-ss", str(start), "-i", f"file:{runner.video}", "-an", "-t", str(PIECE_SECONDS), "-vf", look]
        runner.ffmpeg(*part, "-preset", "ultrafast", "-crf", "14", f"piece{number}.mp4")
        inputs += ["-i", f"piece{number}.mp4"]
        if number > 0:
            end -= length or 0.04
            joins.append((end, length))
            before = "[0]" if number == 1 else f"[j{number - 1}]"
            graph.append(f"{before}[{number}]xfade={kind}:{length or 0.04}:{end:.2f}[j{number}]")
        end += PIECE_SECONDS
    # With a key frame each second and none at cuts, as a camera or a live stream has them.
    coding = ["-pix_fmt", "yuv420p", "-preset", "superfast", "-g", "25", "-sc_threshold", "0"]
    runner.ffmpeg(*inputs, "-filter_complex", ";".join(graph), "-map", f"[j{len(joins)}]", *coding, "known.mp4")
    return joins
