"""Has the opentimelineio package and its adapters read Clipwright's three timeline formats.

usage: check_timelines.py CLIPWRIGHT
"""

import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias
from unittest.mock import patch
from urllib.parse import unquote, urlparse

import opentimelineio as otio
from otio_fcpx_xml_adapter import fcpx_xml

from served import environment

# For each rate: the camera's timecode, if it has one, and the frames since midnight that it stands for.
RATES = {
    "25": ("10:00:00:05", 900_005),
    "30": (None, 0),
    "24000/1001": (None, 0),
    "30000/1001": (None, 0),
    "60000/1001": ("01:00:00;00", 215_784),
}
KEPT_SECONDS = ((1, 2.5), (4.1, 7), (61, 63.2))
SOURCE = "我的 clip & <1>.mp4"

Clips = list[tuple[str, int, int]]
Read: TypeAlias = "otio.schema.Timeline | otio.schema.SerializableCollection"


def clips_in(timeline: Read, rate: Fraction) -> Clips:
    """The file, first frame and length of each clip on the first video track."""
    if isinstance(timeline, otio.schema.SerializableCollection):
        timeline = timeline[0]

    def frames(time: otio.opentime.RationalTime) -> int:
        return round(float(time.to_seconds()) * rate)

    return [
        (
            Path(unquote(urlparse(clip.media_reference.target_url).path)).name,
            frames(clip.source_range.start_time),
            frames(clip.source_range.duration),
        )
        for clip in timeline.video_tracks()[0].find_clips()
    ]


def read_fcpxml(path: Path) -> Read:
    """The adapter as it is, but for its arithmetic: it takes 29.97 for 29, and rounds frames down."""

    def exact_rate(reader: fcpx_xml.FcpxXml, format_id: str) -> float:
        seconds, frames = reader._format_frame_duration(format_id)
        return int(frames) / int(seconds)

    def exact_time(text: str | None, rate: float) -> otio.opentime.RationalTime:
        return otio.opentime.RationalTime(round(Fraction((text or "0s").removesuffix("s")) * rate), rate)

    with (
        patch.object(fcpx_xml.FcpxXml, "_format_frame_rate", exact_rate),
        patch.object(fcpx_xml, "to_rational_time", exact_time),
    ):
        return fcpx_xml.read_from_string(path.read_text())


def faults_at(rate: Fraction, timecode: str | None, origin: int, program: Path, folder: Path) -> list[str]:
    picture, sound = f"testsrc2=64x36:{rate}:d=64", "sine=d=64"
    make = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, "-preset", "ultrafast"]
    subprocess.run([*make, *(["-timecode", timecode] if timecode else []), folder / SOURCE], check=True)
    ranges = " and ".join(f"{start}s to {end}s" for start, end in KEPT_SECONDS)
    request = f"keep {ranges} with transitions and calm music, and export FCPXML and Premiere XML"
    run = [str(program), "run", request, SOURCE, "-o", "cut.mp4", "--home", "home"]
    subprocess.run(run, cwd=folder, env=environment(folder), check=True, stdout=subprocess.DEVNULL)

    edges = [[int(seconds * rate + 0.5) for seconds in kept] for kept in KEPT_SECONDS]
    wanted = [(SOURCE, origin + start, end - start) for start, end in edges]
    read = {
        "OTIO": otio.adapters.read_from_file(str(folder / "cut.otio")),
        "Premiere XML": otio.adapters.read_from_file(str(folder / "cut.xml"), "fcp_xml"),
        "FCPXML": read_fcpxml(folder / "cut.fcpxml"),
    }
    found = {name: clips_in(timeline, rate) for name, timeline in read.items()}
    faults = [f"{name} at {rate}: {clips}, not {wanted}" for name, clips in found.items() if clips != wanted]

    # The adapter's own arithmetic is a frame out for each thousand, which hours of timecode would add up.
    if timecode and rate.denominator > 1:
        return faults
    as_it_is = clips_in(otio.adapters.read_from_file(str(folder / "cut.fcpxml"), "fcpx_xml"), rate)
    errors = [
        abs(a - b) for got, want in zip(as_it_is, wanted, strict=True) for a, b in zip(got[1:], want[1:], strict=True)
    ]
    if max(errors) > 1:
        faults.append(
            f"FCPXML at {rate}, with the adapter's own arithmetic: {as_it_is}, not within a frame of {wanted}"
        )
    return faults


def main() -> int:
    faults = []
    for rate, (timecode, origin) in RATES.items():
        with tempfile.TemporaryDirectory() as folder:
            faults += faults_at(Fraction(rate), timecode, origin, Path(sys.argv[1]).resolve(), Path(folder))
    print("\n".join(faults) or f"OTIO, FCPXML and Premiere XML read back to the same frames at {', '.join(RATES)}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
