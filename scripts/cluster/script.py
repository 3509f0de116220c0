"""A scripted model, the tools that it calls, and receivers for the webhook and for spans.

A request `script NAME: TOOL TOOL …` calls those tools in order. The model refuses any other, which rules then answer.
"""

import json
import threading
import time
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .client import Json

TOKENS_A_REPLY = 100
WORDS = ["Now ", "for ", "the ", "next ", "step."]


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.calls: Counter[tuple[str, int]] = Counter()
        # By the run's name. The tool `hold` answers, and the model goes on after "Now for", once it is set.
        self.released: defaultdict[str, threading.Event] = defaultdict(threading.Event)
        self.callback_tokens: dict[str, str] = {}
        self.told: list[Json] = []
        self.span_batches: list[bytes] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """This server's clients are killed on purpose."""

    def write_agent(self, path: Path) -> str:
        def tool(name: str, **more: str) -> Json:
            return {"provider": "http", "params": {"name": name, "url": f"{self.url}/{name}", "timeout": "5m", **more}}

        tools = [
            *map(tool, ["work", "hold", "pay", "large"]),
            tool("later", callback="1h"),
            # Long enough for a slow server to report the wait before it is over.
            tool("never", callback="15s"),
        ]
        agent = {
            "policy": {
                "provider": "router",
                "params": {"routes": [{"pattern": "^script ", "policy": {"provider": "react_loop"}}]},
            },
            "model": {"provider": "compatible", "params": {"model": "scripted", "base_url": f"{self.url}/v1"}},
            "permissions": {"external": "allow", "tools": {"pay": "ask"}},
            "masking": {"email": True},
            "tools": [{"provider": "video"}, {"provider": "memory"}, *tools],
        }
        path.write_text(json.dumps({"agent": agent}))
        return str(path)


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def log_message(self, format: str, *args: object) -> None:
        """Only failures are worth a line."""

    def do_POST(self) -> None:
        body, tool = self.rfile.read(int(self.headers["Content-Length"])), self.path[1:]
        if tool == "v1/chat/completions":
            return self.complete(json.loads(body)["messages"])
        if tool == "v1/traces":
            self.server.span_batches.append(body)
        elif tool == "webhook":
            self.server.told.append(json.loads(body))
            if len(self.server.told) == 1:
                return self.send_error(503)
        else:
            self.call(tool, json.loads(body))
        self.send_response(202 if tool in ("later", "never") else 200)
        self.end_headers()
        self.wfile.write({"v1/traces": b"", "large": b"long " * 60_000}.get(tool, body))

    def call(self, tool: str, args: Json) -> None:
        with self.server.lock:
            self.server.calls[args["run"], args["step"]] += 1
            released = self.server.released[args["run"]]
        self.server.callback_tokens[args["run"]] = self.headers["X-Clipwright-Callback-Token"]
        released.wait(300 if tool == "hold" else 0.05)

    def complete(self, messages: list[Json]) -> None:
        last = max(index for index, message in enumerate(messages) if message["role"] == "user")
        asked, step = str(messages[last]["content"]), sum(message["role"] == "tool" for message in messages[last:])
        if not asked.startswith("script "):
            return self.send_error(400)
        name, _, tools = asked.splitlines()[0].removeprefix("script ").partition(":")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for word in WORDS:
            self.send_chunk({"choices": [{"index": 0, "delta": {"content": word}}]})
            if name.startswith("halting") and step == 1 and word == "for ":
                self.server.released[name].wait(300)
                time.sleep(0.3)
        for tool in tools.split()[step : step + 1]:
            function = {"name": tool, "arguments": json.dumps({"run": name, "step": step})}
            calls = [{"index": 0, "id": f"call-{step}", "function": function}]
            self.send_chunk({"choices": [{"index": 0, "delta": {"tool_calls": calls}}]})
        usage = {"prompt_tokens": TOKENS_A_REPLY - 10, "completion_tokens": 10}
        self.send_chunk({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def send_chunk(self, chunk: Json) -> None:
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
