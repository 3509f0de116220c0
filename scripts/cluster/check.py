"""Tries the cluster. The model is scripted, and all else is real.

usage: python -m cluster.check PROGRAM [STORE_TESTS...]

STORE_TESTS is a command, which is run first with the settings of an empty cluster.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from served import make_clip

from . import chaos, moving, serving, sharing
from .parts import Parts, started
from .rig import cluster
from .script import ScriptedModel


def check(program: str, parts: Parts) -> None:
    script = ScriptedModel()
    agent = script.write_agent(parts.folder / "agent.yaml")
    make_clip(parts.folder / "clip.mp4", 8, "320x180")
    clip = (parts.folder / "clip.mp4").read_bytes()

    outlets = {"CLIPWRIGHT_WEBHOOK": f"{script.url}/webhook", "OTEL_EXPORTER_OTLP_ENDPOINT": script.url}
    with cluster(program, parts, "serving", CLIPWRIGHT_CONFIG=agent, **outlets) as rig:
        rig.start("a")
        rig.start("b")
        rig.start("first", "--runs", "1")
        serving.files_keep_their_contract(rig.a, rig.b)
        serving.a_stream_goes_on_at_the_other_server(rig, script)
        serving.waits_hold_no_worker_and_end_by_signals(rig, script)
        serving.any_server_stops_any_run(rig, script)
        serving.a_key_begins_one_run(rig, script)
        serving.limits_and_users_hold_across_servers(rig, clip)
        sharing.one_user_holds_up_no_other(rig, script, clip)
        sharing.a_storage_quota_holds_across_servers(rig)
        serving.a_fork_takes_nothing_from_a_removed_namesake(rig)
        serving.mcp_needs_no_one_server(rig)
        serving.wrong_settings_are_refused(rig)
        serving.a_worker_drains(rig, script)
        serving.one_trace_spans_server_and_worker(script)
    print("Either server streams, answers and stops any run, and limits hold across both")

    with cluster(program, parts, "moving", CLIPWRIGHT_CONFIG=agent) as rig:
        moving.a_home_moves_in_whole(rig, script, clip)
    print("A home moves in whole")

    with cluster(program, parts, "upgraded") as rig:
        moving.the_first_schema_is_brought_up_to_date(rig)
    print("A database of the first schema opens whole")

    with cluster(program, parts, "chaos", CLIPWRIGHT_CONFIG=agent) as rig:
        rig.start("a")
        rig.start("b")
        chaos.a_paused_worker_cannot_append(rig, script)
        chaos.all_runs_complete(rig, script, clip)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, started(Path(work).resolve()) as running:
        if sys.argv[2:]:
            subprocess.run(sys.argv[2:], env=os.environ | running.new_cluster("stores"), check=True)
        check(str(Path(sys.argv[1]).resolve()), running)
