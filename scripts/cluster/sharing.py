"""How users share a cluster. The rig has one worker, which takes one run at a time."""

from .client import Client, Json
from .parts import eventually
from .rig import Rig
from .script import ScriptedModel


def add_user(rig: Rig, name: str, limits: Json) -> tuple[Client, Client]:
    """Gives the user's client for each server."""
    rig.a.json("PUT", f"users/{name}", limits)
    token = rig.a.json("POST", f"users/{name}/tokens", {"rights": []})["token"]
    return Client(rig.a.url, token), Client(rig.b.url, token)


def one_user_holds_up_no_other(rig: Rig, script: ScriptedModel, clip: bytes) -> None:
    (busy, _), (patient, elsewhere) = add_user(rig, "busy", {}), add_user(rig, "patient", {})
    busy.run("script blocker: hold", background=True)
    eventually("the worker is taken", lambda: script.calls["blocker", 0])
    backlog = [f"backlog-{number}" for number in range(12)]
    for name in backlog:
        busy.run(f"script {name}: work", session_id=name, background=True)

    path = patient.json("POST", "files?name=clip.mp4", clip)["path"]
    assert patient.on("hand", "calls", tool="trim_video", args={"video_path": path, "end": 5})["status"] == "completed"
    assert elsewhere.on("hand", "calls", tool="nudge_clip", args={"clip": 1, "end_by": -1})["status"] == "completed"
    assert patient.json("GET", "agent/sessions/hand/timeline")["duration"] == 4

    patient.run("script latecomer: work", session_id="latecomer", background=True)
    eventually("it is queued", lambda: "pendingActivities" in rig.workflow("describe", "latecomer", "patient"))
    script.released["blocker"].set()
    patient.until("completed", "latecomer")
    for name in backlog:
        busy.until("completed", name)
    order = [name for name, _ in script.calls if name in [*backlog, "latecomer"]]
    assert order.index("latecomer") < len(backlog) / 2, order


def a_storage_quota_holds_across_servers(rig: Rig) -> None:
    one, other = add_user(rig, "hoarder", {"storage_bytes": 1000})
    file = one.upload("a.bin", b"a" * 600)
    assert other.send("POST", "files?name=b.bin", b"b" * 600)[0] == 413 and rig.objects_of("hoarder") == 1
    assert other.run("script keeps:", files=[file], session_id="keeps")["status"] == "completed"
    assert one.send("DELETE", "agent/sessions/keeps?files=true")[0] == 204 and rig.objects_of("hoarder") == 0
    other.upload("b.bin", b"b" * 600)
    rig.b.json("PUT", "users/hoarder", {"storage_bytes": 2000})
    one.upload("c.bin", b"c" * 600)
    assert other.json("GET", "me")["stored_bytes"] == 1200
