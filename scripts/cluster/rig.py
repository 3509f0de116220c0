"""A cluster's servers and workers as child processes. Each has a disk of its own, as on separate machines."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from served import environment

from .client import Client
from .parts import Parts, free_ports

# Puts the folder $1 in the place of $2, for this process alone.
WITH_OWN_DISK = [
    "unshare",
    "--mount",
    "--map-root-user",
    "sh",
    "-c",
    'mount --bind "$1" "$2" && shift 2 && exec "$@"',
    "-",
]


class Rig:
    def __init__(self, program: str, parts: Parts, name: str, variables: Mapping[str, str]) -> None:
        self.program, self.parts, self.name, self.folder = program, parts, name, parts.folder / name
        self.home, self.served = self.folder / "home", self.folder / "served"
        for folder in (self.home, self.served):
            folder.mkdir(parents=True, exist_ok=True)
        self.ports = dict(zip("ab", free_ports(2), strict=True))
        self.a, self.b = (Client(f"http://127.0.0.1:{port}") for port in self.ports.values())
        own = {"CLIPWRIGHT_PUBLIC_URL": self.b.url, "CLIPWRIGHT_DRAIN": "1s"}
        self.variables = environment(self.folder) | parts.new_cluster(name) | own | dict(variables)
        self.nodes: dict[str, subprocess.Popen[str]] = {}

    def start(self, name: str, *arguments: str, wrapper: tuple[str, ...] = ()) -> str:
        """`a` and `b` are the servers, and any other is a worker. Gives the line that says it is ready."""
        role = ["serve", "--listen", str(self.ports[name])] if name in self.ports else ["worker"]
        self.disk(name).mkdir(exist_ok=True)
        command = [*wrapper, *WITH_OWN_DISK, str(self.disk(name)), str(self.home), self.program, *role, *arguments]
        with (self.folder / f"{name}.log").open("a") as log:
            self.nodes[name] = node = subprocess.Popen(
                command, cwd=self.served, env=self.variables, stdout=subprocess.PIPE, stderr=log, text=True
            )
        assert node.stdout
        line: str = node.stdout.readline()
        assert line, (self.folder / f"{name}.log").read_text()
        return line

    def disk(self, name: str) -> Path:
        return self.folder / f"disk-{name}"

    def send(self, name: str, number: signal.Signals) -> None:
        os.kill(self.nodes[name].pid, number)
        if number == signal.SIGSTOP:
            # Its threads go on until one of them has taken the signal.
            os.waitid(os.P_PID, self.nodes[name].pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def end(self, name: str, number: signal.Signals = signal.SIGKILL) -> int:
        self.send(name, number)
        return self.nodes.pop(name).wait(60)

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [self.program, *arguments]
        return subprocess.run(command, cwd=self.served, env=self.variables, capture_output=True, text=True, timeout=600)

    def sql(self, statement: str) -> str | None:
        return self.parts.sql(self.name, statement)

    def objects_of(self, user: str) -> int:
        listing = self.parts.s3(f"/footage?list-type=2&prefix={self.name}%2F{user}%2F")
        assert listing is not None
        return listing.count("<Key>")

    def workflow(self, verb: str, session: str, user: str = "owner") -> str:
        return self.parts.temporal("workflow", verb, "--workflow-id", f"{self.name}/{user}/{session}") or "{}"

    def check_replays(self, sessions: list[str]) -> None:
        folder = self.folder / "exported"
        folder.mkdir(exist_ok=True)
        files = [folder / f"{session}.session.jsonl" for session in sessions]
        for session, file in zip(sessions, files, strict=True):
            file.write_text("".join(json.dumps(record) + "\n" for record in self.a.log(session)))
        replayed = self.command("replay", "--home", str(self.folder / "elsewhere"), *map(str, files))
        assert replayed.returncode == 0, replayed.stdout + replayed.stderr


@contextmanager
def cluster(program: str, parts: Parts, name: str, **variables: str) -> Iterator[Rig]:
    rig = Rig(program, parts, name, variables)
    try:
        yield rig
    except BaseException:
        for log in sorted(rig.folder.glob("*.log")):
            complaints = [line for line in log.read_text().splitlines() if '"level":"INFO"' not in line]
            print(f"{log.name} ends:", *complaints[-12:], sep="\n")
        raise
    finally:
        for node in list(rig.nodes):
            rig.end(node)
