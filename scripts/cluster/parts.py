"""Starts and stops the cluster's parts. They come from conda-forge, through micromamba."""

import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
PREFIX = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clipwright" / "cluster-for-tests"
PACKAGES = ["pgvector", "postgresql", "seaweedfs", "temporalio-cli"]
KEYS = {"AWS_ACCESS_KEY_ID": "for-tests", "AWS_SECRET_ACCESS_KEY": "a-key-for-these-tests", "AWS_REGION": "us-east-1"}
BUCKET = "footage"
# Temporal is fair within each partition of a queue.
FAIRNESS = ["enableFairness=true", "numTaskqueueReadPartitions=1", "numTaskqueueWritePartitions=1"]
# PostgreSQL refuses to run as root.
NOT_ROOT = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
# Below those that the system hands out, so nothing gets one by chance while its owner starts or restarts.
PORTS = iter(random.sample(range(20_000, 22_000), 2_000))


def install() -> None:
    if not (PREFIX / "installed").exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(PREFIX), "--channel", "conda-forge"]
        subprocess.run([*create, *PACKAGES], check=True)
        (PREFIX / "installed").touch()


def eventually(what: str, holds: Callable[[], T], seconds: float = 300, every: float = 0.1) -> T:
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, f"it never came about that {what}"
        time.sleep(every)
    return found


def free_ports(count: int) -> list[int]:
    free: list[int] = []
    while len(free) < count:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(PORTS))):
            free.append(port)
    return free


def output_of(program: str, *arguments: str) -> str | None:
    done = subprocess.run([PREFIX / "bin" / program, *arguments], capture_output=True, text=True, timeout=60)
    return done.stdout.strip() if done.returncode == 0 else None


class Parts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.postgres_port, self.temporal_port, self.s3_port, self.filer_port, *self.other_ports = free_ports(12)
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        master, volume, admin, *grpc = self.other_ports
        ports = {"master": master, "volume": volume, "admin": admin, "filer": self.filer_port, "s3": self.s3_port}
        weed = ["mini", f"-dir={self.folder}/s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0"]
        weed += ["-webdav=false", "-admin.ui=false", "-master.volumeSizeLimitMB=1024"]
        for (name, port), grpc_port in zip(ports.items(), grpc, strict=True):
            weed += [f"-{name}.port={port}", f"-{name}.port.grpc={grpc_port}"]
        (self.folder / "s3").mkdir()
        self.launch("weed", weed)
        temporal = ["--headless", "--ip", "127.0.0.1", "--port", str(self.temporal_port)]
        temporal += [f"--dynamic-config-value=matching.{setting}" for setting in FAIRNESS]
        self.launch("temporal", ["server", "start-dev", *temporal])
        initdb = [str(PREFIX / "bin/initdb"), "--no-sync", "--username=tests", "--encoding=UTF8", "--auth=trust"]
        subprocess.run([*NOT_ROOT, *initdb, self.folder / "postgres"], check=True, stdout=subprocess.DEVNULL)
        self.start_postgres()
        eventually("Temporal answers", lambda: self.temporal("operator", "namespace", "describe") is not None)
        eventually("the bucket is made", lambda: self.s3(f"/{BUCKET}", "--request", "PUT") is not None)

    def stop(self) -> None:
        for name, part in self.running.items():
            part.send_signal(signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
            part.wait()

    def restart_postgres(self) -> None:
        """Stops the process as a crash does: with no checkpoint, and every connection cut."""
        self.running["postgres"].send_signal(signal.SIGQUIT)
        self.running["postgres"].wait()
        time.sleep(2)
        # Recovery would first sync every file, which a busy disk can draw out past its clients' patience.
        self.start_postgres("-c", "fsync=off")

    def new_cluster(self, name: str) -> dict[str, str]:
        """The settings of one with a database, a prefix and a queue of its own."""
        assert self.sql("postgres", f"CREATE DATABASE {name}")
        return KEYS | {
            "CLIPWRIGHT_DATABASE_URL": f"postgres://tests@127.0.0.1:{self.postgres_port}/{name}",
            "CLIPWRIGHT_BUCKET_URL": f"s3://{BUCKET}/{name}",
            "CLIPWRIGHT_TEMPORAL_URL": f"http://127.0.0.1:{self.temporal_port}",
            "CLIPWRIGHT_TEMPORAL_QUEUE": name,
            "AWS_ENDPOINT": f"http://127.0.0.1:{self.s3_port}",
            "AWS_ALLOW_HTTP": "true",
        }

    def sql(self, database: str, statement: str) -> str | None:
        return output_of("psql", f"postgres://tests@127.0.0.1:{self.postgres_port}/{database}", "-XAtc", statement)

    def temporal(self, *arguments: str) -> str | None:
        return output_of("temporal", *arguments, "--address", f"127.0.0.1:{self.temporal_port}", "--output", "json")

    def s3(self, path: str, *options: str) -> str | None:
        user = f"{KEYS['AWS_ACCESS_KEY_ID']}:{KEYS['AWS_SECRET_ACCESS_KEY']}"
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", user, "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        curl = ["curl", "--silent", "--fail", "--noproxy", "*", *signed, *options]
        done = subprocess.run([*curl, f"http://127.0.0.1:{self.s3_port}{path}"], capture_output=True, text=True)
        return done.stdout if done.returncode == 0 else None

    def start_postgres(self, *options: str) -> None:
        listen = ["-h", "127.0.0.1", "-p", str(self.postgres_port), "-k", ""]
        self.launch("postgres", ["-D", str(self.folder / "postgres"), *listen, *options], NOT_ROOT)
        eventually("PostgreSQL answers", lambda: self.sql("postgres", "SELECT 1"))

    def launch(self, program: str, arguments: list[str], wrapper: list[str] | None = None) -> None:
        command = [*(wrapper or []), str(PREFIX / "bin" / program), *arguments]
        with (self.folder / f"{program}.log").open("a") as log:
            part = subprocess.Popen(command, cwd=self.folder, env=os.environ | KEYS, stdout=log, stderr=log)
        self.running[program] = part


@contextmanager
def started(folder: Path) -> Iterator[Parts]:
    install()
    parts = Parts(folder)
    try:
        parts.start()
        yield parts
    finally:
        parts.stop()


if __name__ == "__main__":
    install()
