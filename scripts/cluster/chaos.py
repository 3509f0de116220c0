"""Runs that must all complete while the cluster's members fail."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from .client import Client, Frame
from .parts import eventually
from .rig import Rig
from .script import ScriptedModel

RUNS = 200
SCRIPTS = ["work work work", "work work", "work work work work", "pay work"]
EDITS = ["keep 1 to 5 seconds and add upbeat music", "保留第2秒到第6秒", "keep 0 to 4 seconds, fade out", "删掉前4秒"]
WORKER = ("--runs", "6")


def a_paused_worker_cannot_append(rig: Rig, script: ScriptedModel) -> None:
    rig.start("one", *WORKER)
    rig.a.run("script fenced: hold work", session_id="fenced", background=True)
    eventually("the call is made", lambda: script.calls["fenced", 0])
    rig.send("one", signal.SIGSTOP)
    script.released["fenced"].set()
    rig.start("two", *WORKER)
    assert [step["error"] for step in rig.b.until("completed", "fenced")["steps"]] == ["outcome_unknown", None]
    log = rig.b.log("fenced")
    rig.send("one", signal.SIGCONT)
    eventually("it is shut out", lambda: "another writer" in (rig.folder / "one.log").read_text())
    assert rig.b.log("fenced") == log and (script.calls["fenced", 0], script.calls["fenced", 1]) == (1, 1)


def all_runs_complete(rig: Rig, script: ScriptedModel, clip: bytes) -> None:
    servers, file = [rig.a, rig.b], rig.a.upload("clip.mp4", clip)
    asked = {f"run-{n}": {"input": f"script run-{n}: {SCRIPTS[n % len(SCRIPTS)]}"} for n in range(RUNS)}
    edits = {f"edit-{n}": {"input": text, "files": [file]} for n, text in enumerate(EDITS)}
    order = list(asked)
    for index, edit in enumerate(edits):
        order.insert(index * RUNS // len(edits), edit)

    def see_through(index: int) -> str:
        session, one, other = order[index], servers[index % 2], servers[1 - index % 2]
        report = one.json("POST", "agent/run", {"session_id": session, **(edits.get(session) or asked[session])})
        return str((other.on(session, "approve", approved=True) if report["status"] == "waiting" else report)["status"])

    def after(share: float) -> None:
        eventually(f"{share:.0%} have ended", lambda: sum(end.done() for end in ends) >= share * len(ends), 600)

    def rendering_worker() -> str | None:
        return next((name for name in ("one", "two") if any(rig.disk(name).glob("sessions/*/files/.tmp-render"))), None)

    with ThreadPoolExecutor(40) as pool:
        ends = [pool.submit(see_through, index) for index in range(len(order))]
        victim = eventually("a render is under way", rendering_worker, 600, every=0.01)
        assert victim
        rig.end(victim)
        rig.start(victim, *WORKER)
        after(0.2)
        rig.send("two", signal.SIGSTOP)
        after(0.35)
        rig.parts.restart_postgres()
        after(0.55)
        rig.send("two", signal.SIGCONT)
        after(0.65)
        assert rig.end("one", signal.SIGTERM) == 0
        rig.start("one", *WORKER)
        after(0.8)
        rig.end("two")
        # It comes back as a new machine does. Its FFmpeg may still be writing, which would make a removal fail.
        rig.disk("two").rename(rig.folder / "lost-disk")
        rig.start("two", *WORKER)
    assert {order[index]: end.result() for index, end in enumerate(ends) if end.result() != "completed"} == {}

    assert [call for call, times in script.calls.items() if times > 1] == []
    resumed = unknown = 0
    for session in order:
        steps = rig.b.session(session)["turns"][0]["report"]["steps"]
        resumed += any(
            frame.name == "resumed" and "died" in frame.data["reason"] for frame in events_of(rig.a, session)
        )
        if session in asked:
            assert [step["tool"] for step in steps] == asked[session]["input"].split()[2:]
            assert all(script.calls[session, n] or step["error"] == "outcome_unknown" for n, step in enumerate(steps))
            unknown += sum(step["error"] == "outcome_unknown" for step in steps)
        else:
            check_video(rig.b, session, rig)
    assert resumed, "no failure met a run"
    rig.check_replays(order)
    print(f"{len(order)} runs completed and replay; {resumed} were cut off, and {unknown} calls' outcomes are unknown")


def events_of(server: Client, session: str) -> list[Frame]:
    return list(server.frames("GET", f"agent/sessions/{session}/events"))


def check_video(server: Client, session: str, rig: Rig, seconds: float = 4) -> None:
    artifacts = server.session(session)["turns"][-1]["report"]["artifacts"]
    status, video = server.send("GET", next(made["url"] for made in artifacts if made["kind"] == "video"))
    (rig.folder / "result.mp4").write_bytes(video)
    probe = [
        "ffprobe",
        "-v",
        "error",
        "-show_entries",
        "format=duration",
        "-of",
        "csv=p=0",
        str(rig.folder / "result.mp4"),
    ]
    assert status == 200 and abs(float(subprocess.check_output(probe)) - seconds) < 0.1
