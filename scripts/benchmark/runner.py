"""Runs and times the program and FFmpeg."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


@dataclass
class Runner:
    program: Path
    request: str
    video: Path
    folder: Path

    def clipwright(
        self, home: str, *args: str | Path, under: Sequence[str | Path] = ()
    ) -> tuple[float, dict[str, Any]]:
        """The seconds that it took, and its JSON. A home that is new has nothing cached."""
        own = {name: value for name, value in os.environ.items() if not name.startswith("CLIPWRIGHT_")}
        own["CLIPWRIGHT_HOME"] = str(self.folder / home)
        seconds, printed = timed(lambda: self.output(*under, self.program, "--json", *args, env=own))
        return seconds, json.loads(printed)

    def ffmpeg(self, *args: str | Path) -> str:
        return self.output("ffmpeg", "-nostdin", "-v", "error", "-y", *args)

    def output(self, *command: str | Path, env: dict[str, str] | None = None) -> str:
        ran = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        if ran.returncode != 0:
            sys.exit(f"{command} failed:\n{ran.stdout}{ran.stderr}")
        return ran.stdout

    def fetch_models(self) -> None:
        if "downloaded on first use" in self.output(self.program, "doctor"):
            self.clipwright("warm-up", "run", "--", self.request, self.video)

    def yardstick(self) -> float:
        """R: the seconds of a plain encode of 30 s."""
        start = 130 if self.seconds >= 160 else max(0, self.seconds - 30) / 2
        part = ["-ss", str(start), "-t", "30", "-i", f"file:{self.video}"]
        return timed(lambda: self.ffmpeg(*part, "-preset", "veryfast", "-crf", "20", "r.mp4"))[0]

    @cached_property
    def seconds(self) -> float:
        asked = ["-show_entries", "format=duration", "-of", "csv=p=0", f"file:{self.video}"]
        return float(self.output("ffprobe", "-v", "error", *asked))
