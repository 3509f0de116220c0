"""`clipwright serve` in a child process, for the checks and benchmarks."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

TOKEN = "a-token-for-this-check"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}


class RunningService(NamedTuple):
    url: str
    pid: int


@contextmanager
def serve(
    program: str,
    folder: Path,
    *arguments: str,
    listen: str = "0",
    variables: Mapping[str, str] | None = None,
    stderr: IO[str] | None = None,
) -> Iterator[RunningService]:
    """Serves `folder` with its home in it, by default on a free loopback port."""
    own = environment(folder) | {"CLIPWRIGHT_LOG": "off", **(variables or {})}
    command = [str(Path(program).resolve()), "serve", "--listen", listen, "--drain", "0", *arguments]
    with subprocess.Popen(command, cwd=folder, env=own, stdout=subprocess.PIPE, stderr=stderr, text=True) as child:
        try:
            assert child.stdout
            line = child.stdout.readline()
            assert line, "the service did not start"
            yield RunningService(line.split()[-1].rstrip("/"), child.pid)
        finally:
            child.terminate()


def environment(folder: Path) -> dict[str, str]:
    """This process's, without the settings of whoever runs the check."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("CLIPWRIGHT_", "OTEL_"))}
    return own | {"CLIPWRIGHT_TOKEN": TOKEN, "CLIPWRIGHT_HOME": str(folder / "home")}


def make_clip(path: Path, seconds: int, size: str) -> None:
    sources = ["-f", "lavfi", "-i", f"testsrc2=d={seconds}:s={size}:r=30", "-f", "lavfi", "-i", f"sine=d={seconds}"]
    subprocess.run(["ffmpeg", "-v", "error", *sources, "-preset", "ultrafast", str(path)], check=True)
