"""Measures the service on loopback against a scripted model. It says nothing of an agent's quality.

usage: bench_service.py PROGRAM [RUNS]
"""

import asyncio
import json
import resource
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
from aiohttp import web

from served import AUTHORIZATION, TOKEN, RunningService, make_clip, serve

STEPS = 10
# Far more than the kernel buffers for a client that does not read.
LONG_REPLY = "word " * 400_000


class ScriptedModel:
    """Calls the tool ten times, with a few words before each call."""

    def __init__(self, runs: int) -> None:
        # No run gets its first reply until all have asked, so all are at work at once.
        self.all_begun = asyncio.Barrier(runs)

    async def complete(self, request: web.Request) -> web.Response:
        messages = (await request.json())["messages"]
        step = sum(message["role"] == "tool" for message in messages)
        asked = next(message["content"] for message in messages if message["role"] == "user")
        if step == 0 and asked == "together":
            await self.all_begun.wait()
        words = [LONG_REPLY] if asked == "at length" and step % 3 == 0 else ["Looking ", "it ", "up."]
        deltas: list[dict[str, object]] = [{"content": word} for word in words]
        if step < STEPS:
            function = {"name": "work", "arguments": json.dumps({"step": step})}
            deltas.append({"tool_calls": [{"index": 0, "id": f"call-{step}", "function": function}]})
        choices = [
            *({"index": 0, "delta": delta} for delta in deltas),
            {"index": 0, "delta": {}, "finish_reason": "stop"},
        ]
        body = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices) + "data: [DONE]\n\n"
        return web.Response(text=body, content_type="text/event-stream")

    async def work(self, request: web.Request) -> web.Response:
        return web.json_response({**await request.json(), "text": "x" * 1000})


async def streamed(client: aiohttp.ClientSession, served: RunningService, body: dict[str, object]) -> bytes:
    async with client.post(f"{served.url}/api/v1/agent/run/stream", json=body) as reply:
        return await reply.read()


async def many_at_once(client: aiohttp.ClientSession, served: RunningService, runs: int) -> None:
    began = time.perf_counter()
    streams = await asyncio.gather(*(streamed(client, served, {"input": "together"}) for _ in range(runs)))
    seconds = time.perf_counter() - began
    whole = sum(text.count(b'"error":null') == STEPS and b'"status":"completed"' in text for text in streams)
    peak = int(Path(f"/proc/{served.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    print(f"{runs} streamed runs of {STEPS} steps at once: {runs - whole} errors, {seconds:.1f} s, {peak:.0f} MB")


async def duration_of(client: aiohttp.ClientSession, served: RunningService, session: str) -> float:
    while True:
        await asyncio.sleep(2)
        async with client.get(f"{served.url}/api/v1/agent/sessions/{session}") as reply:
            view = await reply.json()
        if view["status"] != "running":
            assert view["status"] == "completed", view["turns"][0]["report"]["output"]
            return float(view["turns"][0]["report"]["duration_ms"])


async def stalled_client(client: aiohttp.ClientSession, served: RunningService) -> None:
    read, stalled = [], []
    for index in range(5):
        await streamed(client, served, {"input": "at length", "session_id": f"read-{index}"})
        read.append(await duration_of(client, served, f"read-{index}"))
        body = json.dumps({"input": "at length", "session_id": f"stalled-{index}"})
        head = f"POST /api/v1/agent/run/stream HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}"
        with socket.socket() as deaf:
            deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            deaf.connect(("127.0.0.1", int(served.url.rsplit(":", 1)[1])))
            deaf.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            stalled.append(await duration_of(client, served, f"stalled-{index}"))
    reading, not_reading = statistics.median(read), statistics.median(stalled)
    ratio = f"{not_reading / reading:.2f} times as long ({not_reading:.0f} ms against {reading:.0f})"
    print(f"A run whose client reads nothing: {ratio}")


async def health_in_a_render(client: aiohttp.ClientSession, served: RunningService) -> None:
    render = asyncio.create_task(streamed(client, served, {"input": "keep 1 to 19 seconds", "files": ["clip.mp4"]}))
    waits = []
    while not render.done():
        began = time.perf_counter()
        async with client.get(f"{served.url}/api/v1/health", raise_for_status=True) as reply:
            await reply.read()
        waits.append(1000 * (time.perf_counter() - began))
        await asyncio.sleep(0.02)
    assert b'"status":"completed"' in render.result()
    print(
        f"Health in a 1080p render, {len(waits)} times: median {statistics.median(waits):.1f} ms, most {max(waits):.1f}"
    )


async def main(program: str, runs: int, folder: Path) -> None:
    script, application = ScriptedModel(runs), web.Application(client_max_size=1 << 30)
    application.add_routes([web.post("/v1/chat/completions", script.complete), web.post("/work", script.work)])
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    agent = {
        "policy": {"provider": "react_loop"},
        "model": {"provider": "ollama", "params": {"model": "scripted", "base_url": f"{url}/v1", "window": 10**8}},
        "limits": {"max_tokens": 10**9},
        "tools": [{"provider": "http", "params": {"name": "work", "url": f"{url}/work", "effect": "reads"}}],
    }
    (folder / "agent.yaml").write_text(json.dumps({"agent": agent}))
    make_clip(folder / "clip.mp4", 20, "1920x1080")
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), headers=AUTHORIZATION) as client:
        with serve(program, folder, "--config", "agent.yaml") as served:
            await many_at_once(client, served, runs)
            await stalled_client(client, served)
        with serve(program, folder) as served:
            await health_in_a_render(client, served)
    await runner.cleanup()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with tempfile.TemporaryDirectory() as work:
        asyncio.run(main(sys.argv[1], int((sys.argv[2:] or ["1000"])[0]), Path(work)))
