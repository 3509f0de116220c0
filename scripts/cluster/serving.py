"""What must hold whichever server is asked. The rig has one worker, which takes one run at a time."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from .client import Client, Json
from .parts import eventually
from .rig import Rig
from .script import TOKENS_A_REPLY, WORDS, ScriptedModel


def files_keep_their_contract(one: Client, other: Client) -> None:
    """This check holds for one machine's service too."""
    # More than one part of a transfer.
    content, name = os.urandom(17 << 20), "海边 100%25.bin"
    file, twin = one.upload(name, content), one.upload(name, content)
    listed = other.json("GET", "files")
    assert [(entry["id"], entry["size"]) for entry in listed[:2]] == [(twin, len(content)), (file, len(content))]
    assert other.send("GET", listed[1]["url"], Range="bytes=5-9") == (206, content[5:10])
    assert one.send("DELETE", listed[1]["url"])[0] == 204
    assert [other.send(method, listed[1]["url"])[0] for method in ("GET", "DELETE")] == [404, 404]
    assert other.send("POST", "agent/run", {"input": "script gone:", "files": [file]})[0] == 400
    assert other.send("GET", listed[0]["url"]) == (200, content)
    assert other.send("DELETE", listed[0]["url"])[0] == 204 and len(one.json("GET", "files")) == len(listed) - 2


def a_stream_goes_on_at_the_other_server(rig: Rig, script: ScriptedModel) -> None:
    asked = {"input": "script halting ann@example.com: work work", "session_id": "streamed"}
    seen, text = [], ""
    for frame in rig.a.frames("POST", "agent/run/stream", asked):
        seen += [frame] if frame.id else []
        text = text + frame.data["text"] if frame.name == "text" else ""
        if text == "Now for " and seen[-1].data.get("type") == "observation":
            break
    rig.end("a")
    rest = rig.b.frames("POST", "agent/run/stream", asked, Last_Event_ID=seen[-1].id or "")
    assert [(frame.name, frame.data) for frame in (next(rest), next(rest))] == [("reset", {}), ("text", {"text": text})]
    for released in list(script.released.values()):
        released.set()
    later = list(rest)
    more = [frame.data["text"] for frame in takewhile(lambda frame: frame.name == "text", later)]
    assert text + "".join(more) == "".join(WORDS), more
    whole = list(rig.b.frames("GET", "agent/sessions/streamed/events"))
    assert seen + [frame for frame in later if frame.id] == whole and whole[-1].data["status"] == "completed"
    assert [frame.name for frame in whole] == ["accepted", *["step"] * 7, "done"]
    rig.start("a")
    assert "ann@example.com" in json.dumps([frame.data for frame in whole])
    assert rig.sql("SELECT count(*) FROM events WHERE line LIKE '%ann@example%'") == "0"


def waits_hold_no_worker_and_end_by_signals(rig: Rig, script: ScriptedModel) -> None:
    asked = {"asks": "pay work", "calls": "later work", "ends": "pay", "expires": "never"}
    waits = [rig.a.run(f"script {name}: {tools}", session_id=name)["waiting_for"] for name, tools in asked.items()]
    assert waits == ["approval", "callback", "approval", "callback"]
    assert rig.a.run("script passes: work")["status"] == "completed"
    eventually(
        "the webhook is told, and again since it failed",
        lambda: sorted(told["session_id"] for told in script.told) == ["asks", "asks", "ends"],
    )
    eventually("its activity has ended", lambda: "pendingActivities" not in rig.workflow("describe", "asks"))
    waiting = json.loads(rig.workflow("describe", "asks"))
    assert waiting["workflowExecutionInfo"]["status"].endswith("RUNNING") and not waiting.get("pendingActivities")

    assert rig.b.on("asks", "approve", approved=True)["status"] == "completed"
    assert rig.b.on("ends", "cancel")["status"] == "cancelled" and not script.calls["ends", 0]
    assert Client(rig.a.url, script.callback_tokens["calls"]).send("POST", "callbacks", {"made": "it"})[0] == 202
    assert rig.b.until("completed", "calls")["steps"][0]["observation"] == "Called back."
    assert rig.b.until("completed", "expires")["steps"][0]["error"] == "outcome_unknown"
    for session in asked:
        eventually("its workflow ends", lambda: "STATUS_COMPLETED" in rig.workflow("describe", session))  # noqa: B023
    history = rig.workflow("show", "asks")
    assert history.count("EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED") == 2 and "script" not in history
    rig.check_replays([*asked, "streamed"])


def any_server_stops_any_run(rig: Rig, script: ScriptedModel) -> None:
    rig.a.run("script approved: pay hold", session_id="approved")
    rig.a.run("script held: hold work", session_id="held", background=True)
    eventually("the worker is taken", lambda: script.calls["held", 0])
    rig.a.on("approved", "approve", approved=True, background=True)
    for name in ("cancelled", "paused", "lost"):
        rig.a.run(f"script {name}: work", session_id=name, background=True)
    assert rig.b.send("POST", "agent/run", {"input": "script again:", "session_id": "held"})[0] == 409
    assert [rig.b.on("cancelled", "cancel")["status"], rig.b.on("paused", "pause")["status"]] == ["cancelled", "paused"]
    assert rig.b.on("approved", "pause")["status"] == "running"
    rig.workflow("terminate", "lost")
    rig.sql("UPDATE sessions SET in_hand = in_hand - interval '60s' WHERE id = 'lost'")
    script.released["approved"].set()
    rig.b.on("held", "cancel")
    rig.a.until("cancelled", "held")
    rig.a.until("completed", "lost")
    rig.a.until("paused", "approved")
    assert rig.a.on("approved", "resume")["status"] == "completed" and script.calls["approved", 0] == 1
    assert rig.a.on("paused", "resume")["status"] == "completed"
    assert (script.calls["cancelled", 0], script.calls["paused", 0], script.calls["held", 1]) == (0, 1, 0)
    # Its parent has called the same external tool, so the fork asks first.
    fork = rig.b.on("paused", "fork", at=1, input="script forked: work")
    assert fork["status"] == "waiting" and script.calls["forked", 0] == 0
    assert rig.a.on(fork["session_id"], "approve", approved=True)["status"] == "completed"


def a_key_begins_one_run(rig: Rig, script: ScriptedModel) -> None:
    def send(server: Client) -> str:
        return str(server.json("POST", "agent/run", {"input": "script once: work"}, Idempotency_Key="k")["session_id"])

    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(send, [rig.a, rig.b] * 3))) == 1 and script.calls["once", 0] == 1


def limits_and_users_hold_across_servers(rig: Rig, clip: bytes) -> None:
    rig.a.json("PUT", "users/ann", {"runs_per_minute": 2})
    token = rig.b.json("POST", "users/ann/tokens", {"rights": []})["token"]
    one, other = Client(rig.a.url, token), Client(rig.b.url, token)
    file = one.upload("clip.mp4", clip)
    other.upload("note.txt", b"a note")
    assert [server.send("POST", "files?name=more.txt", b"more")[0] for server in (one, other)] == [429, 429]

    rig.a.json("PUT", "users/ann", {})
    assert other.run("keep 1 to 3 seconds", files=[file], session_id="cut")["status"] == "completed"
    assert rig.a.send("GET", "agent/sessions/cut")[0] == rig.a.send("GET", f"files/{file}")[0] == 404
    assert one.run("always use yellow subtitles", user="customer")["status"] == "completed"
    rig.b.json("PUT", "users/ann", {"tokens_per_day": 2 * TOKENS_A_REPLY})
    assert one.run("script spender: work work work work")["status"] == "paused"
    assert other.json("GET", "me")["tokens_today"] == 2 * TOKENS_A_REPLY
    assert other.send("POST", "agent/run", {"input": "script refused:"})[0] == 429

    tables = ["events", "files", "entries", "sessions", "tokens"]
    counts = " UNION ALL ".join(f"SELECT count(*) > 0 FROM {table} WHERE account = 'ann'" for table in tables)
    analyses = "SELECT count(*) > 0 FROM files WHERE account = 'ann' AND path LIKE 'analyses/%'"
    assert rig.sql(counts) == "\n".join("t" * len(tables)) and rig.sql(analyses) == "t"
    assert one.send("DELETE", "agent/sessions/cut")[0] == 204 and rig.sql(analyses) == "f"
    assert rig.objects_of("ann") == len(other.json("GET", "files")) > 2
    rig.a.json("DELETE", "users/ann")
    assert other.send("GET", "me")[0] == 401
    assert rig.sql(counts) == "\n".join("f" * len(tables)) and rig.objects_of("ann") == 0


def a_fork_takes_nothing_from_a_removed_namesake(rig: Rig) -> None:
    left = rig.disk("b") / "sessions/namesake/files/left.txt"
    left.parent.mkdir(parents=True)
    left.write_text("from a session that another server removed")
    rig.a.run("script namesake:", session_id="namesake")
    rig.b.on("namesake", "fork", at=1)
    assert rig.sql("SELECT count(*) FROM files WHERE path LIKE '%left.txt'") == "0"


def mcp_needs_no_one_server(rig: Rig) -> None:
    def ask(server: Client, method: str, params: Json) -> bytes:
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"Accept": "application/json, text/event-stream", "Content_Type": "application/json"}
        return server.send("POST", "/mcp", body, **headers)[1]

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}}
    assert b"serverInfo" in ask(rig.a, "initialize", hello)
    assert b"completed" in ask(
        rig.b, "tools/call", {"name": "edit_video", "arguments": {"request": "script mcp: work"}}
    )


def wrong_settings_are_refused(rig: Rig) -> None:
    theirs = rig.folder / "theirs/files/thesis.txt"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("not a copy")
    for flag, value, cause in [
        ("--home", "../theirs", "has data of its own"),
        ("--bucket-url", "s3://footage/misspelt", "is not the one"),
        ("--temporal-namespace", "misspelt", "misspelt is not found"),
        ("--temporal-queue", "misspelt", "not default/misspelt"),
    ]:
        assert cause in (refusal := rig.command("worker", flag, value).stderr), refusal
    assert theirs.exists()


def a_worker_drains(rig: Rig, script: ScriptedModel) -> None:
    rig.a.run("script drained: hold work", session_id="drained", background=True)
    eventually("the worker is taken", lambda: script.calls["drained", 0])
    probes = Client(rig.start("second", "--runs", "1", "--listen", "0").split()[-1].rstrip("/"))
    assert probes.send("GET", "health")[0] == 200 and b"agent_runs_total" in probes.send("GET", "/metrics")[1]
    assert (
        probes.send("GET", "agent/sessions")[0] == 404 and Client(probes.url, "wrong").send("GET", "/metrics")[0] == 401
    )
    rig.send("first", signal.SIGTERM)
    script.released["drained"].set()
    assert rig.nodes.pop("first").wait(60) == 0
    assert [step["error"] for step in rig.b.until("completed", "drained")["steps"]] == [None, None]


def one_trace_spans_server_and_worker(script: ScriptedModel) -> None:
    def traces() -> dict[str, bytes]:
        requests = [ExportTraceServiceRequest.FromString(batch) for batch in script.span_batches]
        scopes = [scope for request in requests for batch in request.resource_spans for scope in batch.scope_spans]
        spans = [span for scope in scopes for span in scope.spans]
        own = [span for span in spans if any(pair.value.string_value == "drained" for pair in span.attributes)]
        return {span.name: span.trace_id for span in own}

    eventually("both have sent spans", lambda: {"agent.accept", "agent.run", "tool.work"} <= set(traces()))
    assert len(set(traces().values())) == 1
