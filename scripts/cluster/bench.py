"""Measures what the cluster adds to a job, and what a second worker gains. It needs two cores and little else to do.

usage: python -m cluster.bench PROGRAM REQUEST VIDEO [ROUNDS]
"""

import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from served import serve

from .client import Client
from .parts import Parts, started
from .rig import cluster

EDITS = 12
SECONDS_AN_EDIT = 4


def timed_job(client: Client, request: str, video: Path) -> tuple[float, float, float]:
    """The seconds of the upload, those from the request until the result is downloaded, and those outside any tool."""
    content = video.read_bytes()
    os.sync()
    began = time.perf_counter()
    file = client.upload(video.name, content)
    # One machine has it on disk by now. SeaweedFS would leave that to be done during the job.
    os.sync()
    uploaded = time.perf_counter()
    report = client.run(request, files=[file], session_id="job")
    assert report["status"] == "completed", report["output"]
    assert client.send("GET", next(made["url"] for made in report["artifacts"] if made["kind"] == "video"))[0] == 200
    job = time.perf_counter() - uploaded
    print(", ".join(f"{step['tool']} {step['duration_ms'] / 1000:.1f} s" for step in report["steps"]))
    return uploaded - began, job, job - sum(step["duration_ms"] for step in report["steps"]) / 1000


def cpu_seconds(processes: Mapping[str, int]) -> dict[str, float]:
    def with_children(pid: int) -> int:
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return ticks + sum(with_children(int(child)) for child in children)

    return {name: with_children(pid) / os.sysconf("SC_CLK_TCK") for name, pid in processes.items()}


def on_one_machine(program: str, parts: Parts, request: str, video: Path) -> tuple[float, float, float]:
    """The cluster's parts are paused meanwhile, so that what they take when idle counts against the cluster."""
    for part in parts.running.values():
        part.send_signal(signal.SIGSTOP)
    try:
        with tempfile.TemporaryDirectory() as folder, serve(program, Path(folder)) as served:
            return timed_job(Client(served.url), request, video)
    finally:
        for part in parts.running.values():
            part.send_signal(signal.SIGCONT)


def on_a_cluster(program: str, parts: Parts, name: str, request: str, video: Path) -> tuple[float, float, float]:
    with cluster(program, parts, name) as rig:
        rig.start("a")
        rig.start("worker")
        processes = {name: part.pid for name, part in parts.running.items()}
        processes |= {name: node.pid for name, node in rig.nodes.items()}
        before, times = cpu_seconds(processes), timed_job(rig.a, request, video)
        spent = ", ".join(f"{name} {seconds - before[name]:.1f}" for name, seconds in cpu_seconds(processes).items())
        events = rig.sql("SELECT count(*) || ' events of ' || sum(octet_length(line)) || ' bytes' FROM events")
        kept = rig.sql("SELECT count(*) || ' files of ' || sum(size) || ' bytes' FROM files WHERE path !~ '^files/up'")
        history = rig.workflow("show", "job").count('"eventType"')
        print(f"  CPU seconds: {spent}. Stored: {events}, {kept} besides the upload, {history} events in Temporal")
        return times


def batch(program: str, parts: Parts, workers: int, video: Path) -> float:
    with cluster(program, parts, f"batch{workers}") as rig:
        rig.start("a")
        for core in sorted(os.sched_getaffinity(0))[:workers]:
            rig.start(f"on-{core}", wrapper=("taskset", "--cpu-list", str(core)))
        file = rig.a.upload(video.name, video.read_bytes())

        def edit(index: int) -> str:
            request = f"keep {index * SECONDS_AN_EDIT} to {(index + 1) * SECONDS_AN_EDIT} seconds"
            return str(rig.a.run(request, files=[file])["status"])

        began = time.perf_counter()
        with ThreadPoolExecutor(EDITS) as pool:
            assert set(pool.map(edit, range(EDITS))) == {"completed"}
        return time.perf_counter() - began


def main(program: str, request: str, video: Path, rounds: int, parts: Parts) -> None:
    alone, shared = [], []
    for index in range(rounds):
        # The machine's speed drifts, so they take turns at going first.
        for is_cluster in (index % 2 == 0, index % 2 == 1):
            if is_cluster:
                shared.append(on_a_cluster(program, parts, f"job{index}", request, video))
            else:
                alone.append(on_one_machine(program, parts, request, video))
    for name, times in (("One machine", alone), ("The cluster", shared)):
        print(
            f"{name}:", "; ".join("upload {:.1f} s, job {:.1f} s, {:.1f} outside tools".format(*run) for run in times)
        )
    for name, count in (("The job", lambda run: run[1]), ("With its upload, it", lambda run: run[0] + run[1])):
        print(
            f"{name} takes {statistics.mean(map(count, shared)) / statistics.mean(map(count, alone)):.3f} times as long"
        )
    one, two = (batch(program, parts, workers, video) for workers in (1, 2))
    print(f"{EDITS} edits: {one:.1f} s on one worker of one core, {two:.1f} s on two: {one / two:.2f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, started(Path(work).resolve()) as running:
        main(str(Path(sys.argv[1]).resolve()), sys.argv[2], Path(sys.argv[3]), int((sys.argv[4:] or ["2"])[0]), running)
