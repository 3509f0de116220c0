"""Has the official MCP SDK use Clipwright as a server, and Clipwright use a server that is built on the SDK.

usage: check_mcp.py CLIPWRIGHT

The model is scripted, so this checks the protocol and the harness, not a model's skill.
"""

import asyncio
import base64
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CallToolResult, ImageContent, TextContent

from served import AUTHORIZATION, make_clip, serve

PROGRAM = str(Path(sys.argv[1]).resolve())
SHOP = [sys.executable, "-B", str(Path(__file__).resolve().with_name("mcp_shop.py"))]
SHOP_TOKEN = "the-shops-own-token"
RING = {
    "name": "ring",
    "command": ["sh", "-c", "touch bell; while [ -e bell ]; do sleep 0.05; done"],
    "safety": {"level": "checked"},
}
Json = dict[str, Any]


def environment(folder: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CLIPWRIGHT_")}
    return inherited | {"CLIPWRIGHT_HOME": str(folder / "home"), "SHOP_TOKEN": SHOP_TOKEN, "OPENAI_API_KEY": "test-key"}


def data_of(result: CallToolResult) -> Json:
    """A result with images has its JSON as its last text, in place of structured content."""
    last = result.content[-1]
    if result.structured_content is None and isinstance(last, TextContent):
        return dict(json.loads(last.text))
    return dict(result.structured_content)


def check_video(result: CallToolResult, seconds: float) -> None:
    [video] = [made["path"] for made in data_of(result)["artifacts"] if made["kind"] == "video"]
    probe = json.loads(subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", video]))
    assert [stream["codec_type"] for stream in probe["streams"]] == ["video", "audio"], probe
    assert abs(float(probe["streams"][0]["duration"]) - seconds) < 0.05, probe


def check_sheet(result: CallToolResult) -> None:
    [image] = [block for block in result.content if isinstance(block, ImageContent)]
    assert result.structured_content is None, "some hosts would show their model only this"
    width = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_name,width", "-of", "csv=p=0", "-"]
    codec, pixels = subprocess.check_output(width, input=base64.b64decode(image.data)).split(b",")
    assert (image.mime_type, codec) == ("image/jpeg", b"mjpeg") and int(pixels) >= 160


async def edit(client: Client) -> None:
    async def call(tool: str, **arguments: object) -> CallToolResult:
        counts: list[float] = []

        async def note(progress: float, total: float | None, message: str | None) -> None:
            counts.append(progress)

        result = await client.call_tool(tool, arguments, progress_callback=note)
        assert counts == sorted(set(counts)) and (len(counts) > 1 or tool == "trim_video"), counts
        while data_of(result)["status"] == "running":
            result = await client.call_tool("wait_for_result", {"session_id": data_of(result)["session_id"]})
        assert not result.is_error, result
        return result

    async with client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "output_path" not in tools["export_video"].input_schema["properties"]
        check_sheet(await call("analyze_video", video_path="clip.mp4", analysis_type="scene", contact_sheet=True))
        session = (await call("trim_video", video_path="clip.mp4", start=1, end=2)).structured_content["session_id"]
        whole = await call("edit_video", request="keep 0.5s to 2.5s", files=["clip.mp4"])
        check_video(whole, 2)
        check_sheet(whole)
        check_video(await call("export_video", session_id=session), 1)
        check_video(await client.call_tool("wait_for_result", {"session_id": session}), 1)
        assert (await client.call_tool("trim_video", {"video_path": "missing.mp4", "end": 1})).is_error


async def check_as_server(folder: Path) -> None:
    make_clip(folder / "clip.mp4", 3, "160x90")
    for mode in ("auto", "legacy"):
        started = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=folder, env=environment(folder))
        await edit(Client(started, mode=mode))
        with serve(PROGRAM, folder) as served:
            async with httpx2.AsyncClient(headers=AUTHORIZATION, timeout=120, trust_env=False) as http:
                await edit(Client(streamable_http_client(f"{served.url}/mcp", http_client=http), mode=mode))


@contextmanager
def scripted_model(calls: list[tuple[str, Json]]) -> Iterator[tuple[str, list[Json]]]:
    """Makes these calls in order, and from then on says that it is done. Gives its URL and the requests to it."""
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            delta: Json = {"content": "Done."}
            if len(requests) <= len(calls):
                tool, arguments = calls[len(requests) - 1]
                delta = {"tool_calls": [{"index": 0, "function": {"name": tool, "arguments": json.dumps(arguments)}}]}
            chunk = json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]})
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {chunk}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


def check_as_client(folder: Path, server: Json) -> None:
    """The shop dies during the run. A program is started again, and a URL stays dead."""

    def clipwright(*arguments: str) -> str:
        ran = subprocess.run([PROGRAM, *arguments], cwd=folder, env=environment(folder), capture_output=True, text=True)
        assert ran.returncode == 0, ran
        return ran.stdout

    calls: list[tuple[str, Json]] = [
        ("shop_price", {"item": "tea", "count": 6}),
        ("shop_price", {"item": "coal", "count": 1}),
        ("shop_photo", {}),
        ("shop_sign_in", {}),
        ("ring", {}),
        ("shop_refund", {"password": "open sesame"}),
        ("shop_die", {}),
        ("shop_price", {"item": "tea", "count": 1}),
    ]
    with scripted_model(calls) as (url, requests):
        shop = {"name": "shop", "prefix": "shop_", "start_timeout": "2m", **server}
        agent = {
            "model": {"provider": "openai", "params": {"model": "scripted", "base_url": url}},
            "tools": [{"provider": "mcp", "params": shop}, {"provider": "command", "params": RING}],
        }
        (folder / "agent.yaml").write_text(json.dumps({"agent": agent}))
        report = json.loads(clipwright("run", "Shop.", "--config", "agent.yaml", "--session", "s", "--yes", "--json"))

    is_remote = "url" in server
    errors = [None, "failed", None, None, None, None, "outcome_unknown", "unavailable" if is_remote else None]
    assert (report["status"], [step["error"] for step in report["steps"]]) == ("completed", errors), report
    told = json.dumps(requests[-1]["messages"])
    assert all(part in told for part in ("42", "we sell no coal", "data:image/png;base64,iVBOR", "refunded")), told
    offers = ["shop_refund" in [tool["function"]["name"] for tool in request["tools"]] for request in requests]
    assert offers == [False] * 5 + [True] * 2 + [is_remote] * 2, offers

    [log] = (folder / "home").rglob("s.session.jsonl")
    events = [json.loads(line) for line in log.read_text().splitlines()]
    epochs = ["header" in event["payload"] for event in events if event["type"] == "model_request"]
    assert epochs == [True, False, False, False, False, True, False, not is_remote, False], epochs
    assert [event["type"] for event in events].count("tools_listed") == 3
    assert SHOP_TOKEN not in log.read_text() + told

    (folder / "shop.py").unlink(missing_ok=True)
    assert "identical" in clipwright("replay", "s")


def check_program(folder: Path) -> None:
    (folder / "shop.py").write_text(Path(SHOP[-1]).read_text())
    check_as_client(folder, {"command": [*SHOP[:-1], "shop.py"], "env": ["SHOP_TOKEN"]})


def check_url(folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, descriptor = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", listener.fileno()
        shop = subprocess.Popen([*SHOP, str(descriptor)], pass_fds=[descriptor], cwd=folder, env=environment(folder))
    try:
        secret = {"Authorization": {"env": "SHOP_TOKEN", "prefix": "Bearer "}}
        check_as_client(folder, {"url": url, "secret_headers": secret})
    finally:
        shop.kill()
        shop.wait()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(check_as_server(Path(folder).resolve()))
    print("The SDK's client edits a video over stdio and HTTP, with and without a handshake")
    for check in (check_program, check_url):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
    print("The SDK's server has its tools called over stdio and HTTP, and the runs replay without it")


if __name__ == "__main__":
    main()
