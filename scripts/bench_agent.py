"""Measures what the harness itself costs: CPU, memory and disk for a run of many steps against a scripted model.

usage: bench_agent.py PROGRAM

The same run is made with the OpenAI Agents SDK, which must be installed for this Python.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple, Protocol

PEER = """
import json, sys, urllib.request
from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

@function_tool
def work(key: str) -> str:
    '''Do one step.'''
    request = urllib.request.Request(sys.argv[1] + "/tool", json.dumps({"key": key}).encode())
    return urllib.request.urlopen(request).read().decode()

set_tracing_disabled(True)
model = OpenAIChatCompletionsModel("mock", AsyncOpenAI(base_url=sys.argv[1] + "/v1", api_key="none"))
Runner.run_sync(Agent(name="bench", model=model, tools=[work]), "Do the work.", max_turns=100_000)
"""


class Cost(NamedTuple):
    cpu_seconds: float
    peak_megabytes: float
    stored_megabytes: float


class Server(Protocol):
    """A model and a tool on loopback."""

    url: str
    keys: list[object]

    def shutdown(self) -> None: ...


class ScriptedModel(ThreadingHTTPServer):
    """Calls the tool `work` until it has run `steps` times. Each result has 1,000 characters."""

    daemon_threads = True

    def __init__(self, steps: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps = steps
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.keys: list[object] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ScriptedModel

    def log_message(self, format: str, *args: object) -> None:
        """A line for each request would drown the figures."""

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request, done = json.loads(raw), len(self.server.keys)
        if self.path == "/tool":
            self.server.keys.append(request["key"])
            return self.answer("application/json", json.dumps("x" * 1000))
        message: dict[str, object] = {"role": "assistant", "content": "<summary>Worked.</summary>"}
        if request.get("tools") and done < self.server.steps:
            function = {"name": "work", "arguments": json.dumps({"key": str(done)})}
            call = {"index": 0, "id": f"call{done}", "type": "function", "function": function}
            message = {"role": "assistant", "tool_calls": [call]}
        usage = {"prompt_tokens": len(raw) // 4, "completion_tokens": 10, "total_tokens": len(raw) // 4 + 10}
        choice = {"index": 0, "finish_reason": "stop", "delta" if request.get("stream") else "message": message}
        reply = json.dumps({"id": "reply", "created": 0, "model": "mock", "choices": [choice], "usage": usage})
        if request.get("stream"):
            return self.answer("text/event-stream", f"data: {reply}\n\ndata: [DONE]\n\n")
        return self.answer("application/json", reply)

    def answer(self, content_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


def clipwright(program: str, url: str, folder: Path) -> list[str]:
    parameters = {"type": "object", "properties": {"key": {"type": "string"}}, "required": ["key"]}
    tool = {"name": "work", "description": "Do one step.", "parameters": parameters, "url": f"{url}/tool"}
    agent = {
        "policy": {"provider": "react_loop", "params": {"max_rounds": 100_000}},
        "model": {"provider": "compatible", "params": {"model": "mock", "base_url": f"{url}/v1"}},
        "limits": {"max_tokens": 10**12, "max_tool_calls": 100_000},
        "tools": [{"provider": "http", "params": tool}],
    }
    (folder / "agent.yaml").write_text(json.dumps({"agent": agent}))
    return [program, "run", "Do the work.", "--yes", f"--config={folder}/agent.yaml", f"--home={folder}/home"]


def measure(server: Server, steps: int, command: Callable[[str, Path], list[str]]) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # GNU time is small, so the child's peak memory is its own and not what it inherited from this process.
        timed = ["time", "-o", f"{folder}/time", "-f", "%U %S %M", *command(server.url, folder)]
        subprocess.run(timed, check=True, capture_output=True, env={**os.environ, "NO_PROXY": "127.0.0.1"})
        server.shutdown()
        if len(server.keys) != steps:
            raise SystemExit(f"the tool ran {len(server.keys)} times, not {steps}")
        user, system, kilobytes = map(float, (folder / "time").read_text().split())
        stored = sum(file.stat().st_size for file in (folder / "home").rglob("*") if file.is_file())
        return Cost(user + system, kilobytes * 1024 / 1e6, stored / 1e6)


def main(program: str, serve: Callable[[int], Server] = ScriptedModel) -> None:
    def ours(url: str, folder: Path) -> list[str]:
        return clipwright(program, url, folder)

    costs = {
        "Clipwright, 200 steps": measure(serve(200), 200, ours),
        "OpenAI Agents SDK, 200 steps": measure(serve(200), 200, lambda url, _: [sys.executable, "-c", PEER, url]),
        "Clipwright, 2,000 steps": measure(serve(2000), 2000, ours),
    }
    for name, (cpu, peak, stored) in costs.items():
        print(f"{name:<30}{cpu:6.2f} CPU-s{peak:6.0f} MB peak{stored:7.2f} MB stored")
    short, peer, long = costs.values()
    print(f"CPU against the SDK: {short.cpu_seconds / peer.cpu_seconds:.3f}")
    print(f"Stored at 2,000 steps against 200: {long.stored_megabytes / short.stored_megabytes:.1f}")


if __name__ == "__main__":
    main(sys.argv[1])
