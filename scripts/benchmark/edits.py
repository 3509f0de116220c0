"""The request with nothing cached, its follow-ups, and the request on ten times the footage."""

import resource
import statistics

from .runner import Runner

MUSIC = "use calm music instead"
FOLLOW_UPS = [MUSIC, "make it a preview", "make it 20 seconds and export it"]


def edits(runner: Runner) -> None:
    # R is taken on both sides of the job and of its follow-ups, since a machine's speed drifts.
    first = runner.yardstick()
    seconds, report = runner.clipwright(
        "edits", "run", "--session", "s", "-o", "0.mp4", "--", runner.request, runner.video
    )
    second = runner.yardstick()
    steps = {f"  {step['tool']}": step["duration_ms"] / 1000 for step in report["steps"]}
    print_in_r(steps | {"The whole job": seconds}, first, second)
    later = {
        f"Then: {request}": runner.clipwright("edits", "run", "--session", "s", "-o", f"{number}.mp4", request)[0]
        for number, request in enumerate(FOLLOW_UPS, 1)
    }
    print_in_r(later, second, runner.yardstick())
    print(f"The largest process took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1.024 / 1000:.0f} MB")
    before, after = (runner.ffmpeg("-i", name, "-an", "-c", "copy", "-f", "md5", "-") for name in ("0.mp4", "1.mp4"))
    print(f"With other music the picture is {'the same, byte for byte' if before == after else 'NOT the same'}")


def print_in_r(times: dict[str, float], before: float, after: float) -> None:
    r = statistics.mean([before, after])
    for name, seconds in times.items():
        print(f"{name:<40} {seconds:6.1f} s {seconds / r:6.2f} R")
    print(f"R is {r:.1f} s ({before:.1f} before, {after:.1f} after)")


def long_source(runner: Runner) -> None:
    runner.ffmpeg("-stream_loop", "9", "-i", f"file:{runner.video}", "-c", "copy", "long.mkv")
    short, long = (
        runner.clipwright(home, "run", "--", runner.request, video)[0]
        for home, video in (("short", runner.video), ("long", runner.folder / "long.mkv"))
    )
    (runner.folder / "long.mkv").unlink()
    print(f"Ten times the footage: {long:.1f} s against {short:.1f} s, {long / short:.2f} times as long")
