"""What an edit by hand costs as a session grows."""

import json
import statistics

from .runner import Runner

CLIPS = 500
EDITS = 100
# The machine's noise is greater than one edit's time, so each figure is the median of this many edits in a row.
SAMPLE = 5


def hand_edits(runner: Runner) -> None:
    runner.ffmpeg("-f", "lavfi", "-i", f"color=s=160x90:r=10:d={2 * CLIPS}", "-preset", "ultrafast", "plain.mp4")
    keep = [{"start": 2 * clip, "end": 2 * clip + 1.5} for clip in range(CLIPS)]
    call(runner, "trim_video", {"video_path": "plain.mp4", "keep": keep})
    costs = [call(runner, "nudge_clip", {"clip": clip, "end_by": -0.1}) for clip in range(1, EDITS + 1)]
    for name, sample in (("The first", costs[:SAMPLE]), (f"Up to the {EDITS}th", costs[-SAMPLE:])):
        seconds, megabytes = (statistics.median(column) for column in zip(*sample, strict=True))
        print(f"{name} edits of a cut of {CLIPS} clips: {seconds:.3f} s and {megabytes:.0f} MB each")


def call(runner: Runner, tool: str, args: dict[str, object]) -> tuple[float, float]:
    """The seconds and the peak megabytes of the whole command."""
    peak = runner.folder / "peak"
    wrapper = ("time", "--format", "%M", "--output", peak)
    seconds, _ = runner.clipwright("hand-edits", "tool", tool, json.dumps(args), "--session", "s", under=wrapper)
    return seconds, int(peak.read_text()) * 1.024 / 1000
