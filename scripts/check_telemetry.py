"""Tries Clipwright's telemetry, and the files in deploy/, with Prometheus, promtool and an OTLP receiver on loopback.

usage: check_telemetry.py PROGRAM

It needs the programs prometheus and promtool, and opentelemetry-proto for this Python.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from bench_agent import ScriptedModel
from served import AUTHORIZATION, TOKEN, environment, serve

DEPLOY = Path(__file__).resolve().parent.parent / "deploy"
REQUEST = "Polish the teapot."
TREE = f"agent.run({'agent.execute_step(llm.chat tool.work) ' * 2}agent.summarize(llm.chat))"
METRICS = """agent_runs_total agent_steps_total agent_duration_seconds_count agent_tokens_used llm_calls_total
    tool_calls_total tool_duration_seconds_count tool_errors_total guardrail_blocks_total loop_detections_total
    session_active_count""".split()
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Receiver(ThreadingHTTPServer):
    """Takes spans. Like node_exporter, it also serves a metrics file."""

    def __init__(self, metrics_file: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.metrics_file = metrics_file
        self.bodies: list[bytes] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_spans(self) -> list[Any]:
        bodies, self.bodies = self.bodies, []
        assert not any(text in body for body in bodies for text in (b"teapot", b"xxxx", b"Worked")), "content leaked"
        batches = [batch for body in bodies for batch in ExportTraceServiceRequest.FromString(body).resource_spans]
        assert all(attributes(batch.resource)["service.name"] == "clipwright" for batch in batches)
        return [span for batch in batches for scope in batch.scope_spans for span in scope.spans]


class Handler(BaseHTTPRequestHandler):
    server: Receiver

    def log_message(self, format: str, *args: object) -> None:
        """Only failures are worth a line."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if (self.path, self.headers["Content-Type"], self.headers["x-team"]) == (
            "/v1/traces",
            "application/x-protobuf",
            "video",
        ):
            self.server.bodies.append(body)
        self.send_response(200)
        self.end_headers()

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write(self.server.metrics_file.read_bytes())


def attributes(owner: Any) -> dict[str, Any]:  # noqa: ANN401
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in owner.attributes}


def drawn(spans: list[Any], parent: bytes = b"") -> str:
    children = sorted((span for span in spans if span.parent_span_id == parent), key=lambda s: s.start_time_unix_nano)
    return " ".join(f"{span.name}({drawn(spans, span.span_id)})".removesuffix("()") for span in children)


def check_trace(spans: list[Any], report: dict[str, Any]) -> None:
    assert drawn(spans) == TREE and len(spans) == 9 and len({span.trace_id for span in spans}) == 1, drawn(spans)
    chats = [attributes(span) for span in spans if span.name == "llm.chat"]
    assert {(chat["gen_ai.provider.name"], chat["gen_ai.request.model"]) for chat in chats} == {("compatible", "mock")}
    assert {attributes(span)["gen_ai.conversation.id"] for span in spans} == {report["session_id"]}
    assert sum(chat["gen_ai.usage.input_tokens"] for chat in chats) == report["token_usage"]["input_tokens"] > 0
    assert abs(sum(chat["clipwright.cost"] for chat in chats) - report["token_usage"]["cost"]) < 1e-9


def fetch(url: str, body: dict[str, str] | None = None) -> dict[str, Any]:
    headers = AUTHORIZATION | {"Content-Type": "application/json"}
    with DIRECT.open(
        urllib.request.Request(url, json.dumps(body).encode() if body else None, headers), None, 60
    ) as got:
        return dict(json.load(got))


def eventually(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        try:
            if holds():
                return
        except OSError:
            pass
        time.sleep(0.2)
    sys.exit(f"it never came about that {what}")


@contextmanager
def prometheus(folder: Path, service: str, node_port: int) -> Iterator[Callable[[str], list[float]]]:
    """Runs it with the shipped config, aimed at this check's ports. Gives a way to query it."""
    shutil.copytree(DEPLOY / "prometheus", folder)
    config = folder / "prometheus.yml"
    text = config.read_text().replace("15s", "500ms").replace("127.0.0.1:8080", urllib.parse.urlsplit(service).netloc)
    config.write_text(text.replace("127.0.0.1:9100", f"127.0.0.1:{node_port}"))
    (folder / "clipwright.token").write_text(TOKEN + "\n")
    for check in (["check", "config", config.name], ["test", "rules", "alerts.test.yml"]):
        subprocess.run(["promtool", *check], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def query(expression: str) -> list[float]:
        answer = fetch(f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}")
        return [float(series["value"][1]) for series in answer["data"]["result"]]

    flags = [f"--config.file={config}", f"--storage.tsdb.path={folder}/data", f"--web.listen-address={address}"]
    with subprocess.Popen(["prometheus", *flags], stderr=subprocess.DEVNULL, env={"PATH": os.environ["PATH"]}) as child:
        try:
            eventually("both targets were scraped", lambda: query("sum(up)") == [2])
            yield query
        finally:
            child.terminate()


def check_dashboard(query: Callable[[str], list[float]]) -> int:
    panels = json.loads((DEPLOY / "grafana" / "clipwright.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel["targets"]]
    for expression in expressions:
        # A panel that hides idle series must still name some.
        filled = re.sub(r"\$__\w+", "5m", expression).replace("$job", "clipwright").removesuffix(" > 0")
        # A rate needs two scrapes of a series, and some series appear only with their first use.
        eventually(f"there was data for {expression}", partial(query, filled))
    return len(expressions)


def main(program: str, folder: Path) -> None:
    model, receiver = ScriptedModel(steps=2), Receiver(folder / "commands.prom")
    params = {"model": "mock", "base_url": f"{model.url}/v1", "prices": {"input": 2, "output": 8}}
    agent = {
        "policy": {"provider": "react_loop"},
        "model": {"provider": "compatible", "params": params},
        "tools": [{"provider": "http", "params": {"name": "work", "url": f"{model.url}/tool", "effect": "reads"}}],
    }
    (folder / "agent.yaml").write_text(json.dumps({"agent": agent}))
    config = f"--config={folder}/agent.yaml"
    exporting = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{receiver.server_port}",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=video",
    }

    def command(*args: str, status: int = 0) -> str:
        own = environment(folder) | exporting | {"CLIPWRIGHT_METRICS_FILE": str(receiver.metrics_file)}
        ran = subprocess.run([program, *args], env=own, cwd=folder, capture_output=True, text=True)
        assert ran.returncode == status, ran
        return ran.stdout

    report = json.loads(command("run", REQUEST, config, "--json"))
    check_trace(receiver.take_spans(), report)
    assert "identical" in command("replay", report["session_id"]) and not receiver.bodies, "replay sent spans"

    log = folder / "service.log"
    # An empty variable counts as unset, so this is the default format.
    variables = exporting | {"CLIPWRIGHT_LOG": ""}
    with log.open("w") as stderr, serve(program, folder, config, variables=variables, stderr=stderr) as (url, _):
        with prometheus(folder / "prometheus", url, receiver.server_port) as query:

            def shows(expression: str, *values: float) -> None:
                """After a scrape that timed out, its series are gone until the next."""
                eventually(f"{expression} gave {values}", lambda: query(expression) == list(values))

            for name in METRICS:
                shows(f'sum({name}{{job="clipwright"}})', 0)
            model.keys.clear()
            report = fetch(f"{url}/api/v1/agent/run", {"input": REQUEST})
            shows('sum(agent_runs_total{status="completed"})', 2)
            tokens = report["token_usage"]["input_tokens"] + report["token_usage"]["output_tokens"]
            shows('sum(agent_tokens_used{job="clipwright"})', tokens)
            shows('tool_calls_total{tool="work", status="success"}', 2, 2)

            case = {"id": "tea", "input": "Make tea.", "expect": {"answer": {"contains": ["kettle"]}}}
            (folder / "set.json").write_text(json.dumps({"cases": [case]}))
            command("eval", "--service", url, "--testset", "set.json", status=1)
            eventually("the sentinel alerted", lambda: query('ALERTS{alertname="ClipwrightSentinelFailing"}'))
            queries = check_dashboard(query)

    lines = [json.loads(line) for line in log.read_text().splitlines()]
    (trace,) = {line["trace_id"] for line in lines if line.get("session_id") == report["session_id"]}
    check_trace([span for span in receiver.take_spans() if span.trace_id.hex() == trace], report)
    assert "teapot" not in log.read_text()
    print(
        f"Telemetry: the traces are right, the rules pass their tests, and all {queries} dashboard queries have data."
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(str(Path(sys.argv[1]).resolve()), Path(temporary))
