"""What check_studio.py works with: the service in a child process, a scripted model, footage and a watched browser."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from served import serve

SCENES = ["mandelbrot=s=320x180:r=15", "testsrc2=s=320x180:r=15", "life=s=320x180:r=15:seed=1:life_color=0x60ff90"]
SCENE_SECONDS = 8
TIMEOUT_MILLISECONDS = 90_000


class Service:
    """The service in `folder`. It ends as in a crash, and starts again on the port that it had."""

    def __init__(self, program: Path, folder: Path, *flags: str) -> None:
        # While this file exists FFmpeg does not start, so a run cannot end before the page has shown it.
        self.hold, shim = folder / ".hold", folder / ".bin" / "ffmpeg"
        shim.parent.mkdir(exist_ok=True)
        wait = f"while [ -e {shlex.quote(str(self.hold))} ]; do sleep 0.1; done"
        shim.write_text(f'#!/bin/sh\n{wait}\nexec {shlex.quote(shutil.which("ffmpeg") or "")} "$@"\n')
        shim.chmod(0o755)
        variables = {"OPENAI_API_KEY": "unused", "PATH": f"{shim.parent}{os.pathsep}{os.environ['PATH']}"}
        self.start = partial(serve, str(program), folder, *flags, variables=variables)
        self.url, self.running = "http://127.0.0.1:0/", ExitStack()

    def __enter__(self) -> "Service":
        served = self.running.enter_context(self.start(listen=self.url.split("/")[2]))
        self.running.callback(os.kill, served.pid, signal.SIGKILL)
        self.url = f"{served.url}/"
        return self

    def __exit__(self, *_: object) -> None:
        self.running.close()


class Shop(ThreadingHTTPServer):
    """A model that asks for `count` refunds and then says `reply`, word by word, and the tool that makes refunds."""

    def __init__(self, reply: str, count: int = 1) -> None:
        super().__init__(("127.0.0.1", 0), ShopHandler)
        self.reply, self.url = reply, f"http://127.0.0.1:{self.server_port}"
        self.count, self.arguments = count, dict[str, Any](order=17, note="<b>late</b>")
        self.refunds: list[Any] = []
        # While it is clear, the tool takes a refund and does not answer.
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.is_stalled = threading.Event()
        # The reply's last word waits for it.
        self.may_finish = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def agent_file(self) -> str:
        prices = {"input": 2, "output": 10}
        model = {"provider": "openai", "params": {"model": "scripted", "base_url": f"{self.url}/v1", "prices": prices}}
        tool = {"provider": "http", "params": {"name": "refund", "url": f"{self.url}/refund"}}
        agent = {"system_prompt": "You look after orders.", "policy": {"provider": "react_loop"}}
        return json.dumps({"agent": agent | {"model": model, "tools": [tool]}})


class ShopHandler(BaseHTTPRequestHandler):
    server: Shop

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "application/json" if self.path == "/refund" else "text/event-stream")
        self.end_headers()
        if self.path == "/refund":
            self.server.refunds.append(body)
            if not self.server.may_answer.is_set():
                self.server.is_stalled.set()
                self.server.may_answer.wait()
            with suppress(ConnectionError):
                self.wfile.write(b"{}")
            return
        turn = takewhile(lambda message: message["role"] != "user", reversed(body["messages"]))
        if sum(message["role"] == "tool" for message in turn) >= self.server.count:
            self.send({"content": self.server.reply})
            self.server.may_finish.wait()
            self.send({"content": " Goodbye."})
        else:
            function = {"name": "refund", "arguments": json.dumps(self.server.arguments)}
            self.send({"tool_calls": [{"index": 0, "id": "c", "function": function}]})
        self.send({}, "stop", usage={"prompt_tokens": 1000, "completion_tokens": 50})

    def send(self, delta: dict[str, Any], finish: str | None = None, **rest: object) -> None:
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **rest}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode() + (b"data: [DONE]\n\n" if finish else b""))

    def log_message(self, *_: object, **__: object) -> None:
        pass


def make_footage(video: Path) -> Path:
    """The footage has no sound, so that no speech model is needed. Returns its subtitles: a line each two seconds."""
    graph = "".join(f"{scene},trim=end={SCENE_SECONDS},setsar=1[{index}v];" for index, scene in enumerate(SCENES))
    graph += "".join(f"[{index}v]" for index in range(len(SCENES))) + f"concat=n={len(SCENES)},format=yuv420p"
    command = ["ffmpeg", "-nostdin", "-v", "error", "-filter_complex", graph, "-preset", "ultrafast", str(video)]
    subprocess.run(command, check=True)
    starts = range(0, SCENE_SECONDS * len(SCENES), 2)
    cues = [f"{at // 2 + 1}\n00:00:{at:02},200 --> 00:00:{at + 1:02},600\nThis is second {at}.\n" for at in starts]
    video.with_suffix(".srt").write_text("\n".join(cues))
    return video.with_suffix(".srt")


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def watched_page(browser: Browser, origin: str, *expected_errors: str, **options: object) -> Iterator[Page]:
    """Fails on a request to anywhere else, and on any error but those that hold one of `expected_errors`."""
    settings: dict[str, Any] = {"viewport": {"width": 1440, "height": 900}, "locale": "en", **options}
    page = browser.new_context(**settings).new_page()
    page.set_default_timeout(TIMEOUT_MILLISECONDS)
    faults: list[str] = []
    # The browser draws its player's controls from data: URLs.
    page.on("request", lambda it: None if it.url.startswith((origin, "data:")) else faults.append(it.url))
    page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: faults.append(str(error)))
    try:
        yield page
    finally:
        page.context.close()
        faults = [fault for fault in faults if not any(expected in fault for expected in expected_errors)]
        assert not faults, faults
