"""A home that one machine has served goes into a cluster, and all goes on there."""

import json
import subprocess
from pathlib import Path

from served import environment, serve

from .chaos import check_video
from .client import Client
from .rig import Rig
from .script import ScriptedModel
from .serving import files_keep_their_contract


def a_home_moves_in_whole(rig: Rig, script: ScriptedModel, clip: bytes) -> None:
    agent = rig.variables["CLIPWRIGHT_CONFIG"]
    with serve(rig.program, rig.folder, "--config", agent, "--folder", "served") as served:
        home = Client(served.url)
        files_keep_their_contract(home, home)
        home.json("PUT", "users/bob", {"tokens_per_day": 10**6})
        token = home.json("POST", "users/bob/tokens", {"rights": ["approve", "inspect"]})["token"]
        bob = Client(served.url, token)
        bob.run("keep 1 to 7 seconds and add calm music", files=[bob.upload("clip.mp4", clip)], session_id="cut")
        bob.run("script bob@example.com: pay", session_id="asks")
        bob.json("POST", "agent/run", {"input": "script keyed: large"}, Idempotency_Key="k")
        home.run("script moved: later", session_id="calls")
        home.json("POST", "agent/run", {"input": "always use yellow subtitles"}, Clipwright_Personal="true")
        before = [all_of(client) for client in (home, bob)]
        assert "another service runs" in rig.command("move-in").stderr
    listing = [rig.program, "memory", "list", "--json"]
    memory = subprocess.check_output(listing, env=environment(rig.folder), text=True)

    moved = rig.command("move-in", "--json")
    assert json.loads(moved.stdout).items() >= {"users": 2, "sessions": 5}.items(), moved
    assert rig.sql("SELECT count(*) > 0 FROM blobs") == "t"
    assert "already holds data" in rig.command("move-in").stderr
    assert "has data of its own" in rig.command("worker").stderr
    assert "every machine must have its home there" in rig.command("worker", "--home", "../other").stderr
    assert rig.command("memory", "list", "--json").stdout == memory and "yellow" in memory
    for node in ("a", "one"):
        rig.start(node)
    bob = Client(rig.a.url, token)
    assert [all_of(client) for client in (rig.a, bob)] == before
    assert bob.on("asks", "approve", approved=True)["status"] == "completed" and script.calls["bob@example.com", 0]
    assert bob.send("POST", "agent/run", {"input": "another"}, Idempotency_Key="k")[0] == 422
    assert bob.run("remove the first 2 seconds", session_id="cut")["status"] == "completed"
    check_video(bob, "cut", rig, 4)
    assert Client(rig.a.url, script.callback_tokens["moved"]).send("POST", "callbacks", {})[0] == 202
    rig.a.until("completed", "calls")


def all_of(client: Client) -> object:
    sessions = [session["session_id"] for session in client.json("GET", "agent/sessions")]
    files = {file["id"]: client.send("GET", file["url"]) for file in client.json("GET", "files")}
    # Logs count as storage on one machine only.
    me = client.json("GET", "me") | {"stored_bytes": None}
    return me, [(client.session(session), client.log(session)) for session in sessions], files


def the_first_schema_is_brought_up_to_date(rig: Rig) -> None:
    schema = (Path(__file__).parents[2] / "crates/cluster/migrations/1.sql").read_text()
    rows = """CREATE TABLE migrations (version integer PRIMARY KEY, made timestamptz NOT NULL DEFAULT now());
        INSERT INTO migrations VALUES (1);
        INSERT INTO users (name, runs_per_minute) VALUES ('ann', 7);
        INSERT INTO tokens VALUES ('id', 'hash', 'ann', '["approve"]')"""
    assert rig.sql(f"\n{schema}{rows}")
    rig.start("a")
    ann = rig.a.json("GET", "users")[0]
    assert ann["limits"] == {"runs_per_minute": 7, "tokens_per_day": None, "storage_bytes": 50_000_000_000}
    assert ann["tokens"] == [{"id": "id", "user": "ann", "rights": ["approve"]}]
