"""`clipwright serve` in a child process, for the checks and benchmarks."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

TOKEN = "a-token-for-this-check"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}


class Served(NamedTuple):
    url: str
    pid: int


@contextmanager
def serve(program: str, folder: Path, *arguments: str) -> Iterator[Served]:
    """Serves `folder` on a free loopback port, with its home in it."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("CLIPWRIGHT_")}
    own |= {"CLIPWRIGHT_TOKEN": TOKEN, "CLIPWRIGHT_HOME": str(folder / "home"), "CLIPWRIGHT_LOG": "off"}
    command = [str(Path(program).resolve()), "serve", "--listen", "0", "--drain", "0", *arguments]
    with subprocess.Popen(command, cwd=folder, env=own, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout
            yield Served(child.stdout.readline().split()[-1].rstrip("/"), child.pid)
        finally:
            child.terminate()


def make_clip(path: Path, seconds: int, size: str) -> None:
    sources = ["-f", "lavfi", "-i", f"testsrc2=d={seconds}:s={size}:r=30", "-f", "lavfi", "-i", f"sine=d={seconds}"]
    subprocess.run(["ffmpeg", "-v", "error", *sources, "-preset", "ultrafast", str(path)], check=True)
