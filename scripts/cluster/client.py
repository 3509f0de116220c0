"""A client of the service's API."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Generator
from http.client import HTTPResponse
from typing import Any, NamedTuple

from served import TOKEN

from .parts import eventually

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
Json = dict[str, Any]


class Frame(NamedTuple):
    id: str | None
    name: str
    data: Json


class Client(NamedTuple):
    url: str
    token: str = TOKEN

    def open(self, method: str, path: str, body: Json | bytes | None = None, **headers: str) -> HTTPResponse:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        url = urllib.parse.urljoin(f"{self.url}/api/v1/", urllib.parse.quote(path, safe="/?=&%:"))
        request = urllib.request.Request(url, data, {"Authorization": f"Bearer {self.token}", **named}, method=method)
        reply: HTTPResponse = DIRECT.open(request, timeout=900)
        return reply

    def send(self, method: str, path: str, body: Json | bytes | None = None, **headers: str) -> tuple[int, bytes]:
        try:
            with self.open(method, path, body, **headers) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def json(self, method: str, path: str, body: Json | bytes | None = None, **headers: str) -> Any:  # noqa: ANN401
        status, reply = self.send(method, path, body, **headers)
        assert status < 300, (method, path, status, reply)
        return json.loads(reply or "null")

    def frames(self, method: str, path: str, body: Json | None = None, **headers: str) -> Generator[Frame, None, None]:
        fields: dict[str, str] = {}
        with self.open(method, path, body, **headers) as reply:
            for line in reply:
                name, _, value = line.decode().rstrip("\n").partition(": ")
                fields[name] = value
                if line == b"\n" and "event" in fields:
                    yield Frame(fields.get("id"), fields["event"], json.loads(fields["data"]))
                    fields = {}

    def upload(self, name: str, content: bytes) -> str:
        return str(self.json("POST", f"files?name={name}", content)["id"])

    def run(self, text: str, **more: object) -> Json:
        return dict(self.json("POST", "agent/run", {"input": text, **more}))

    def on(self, session: str, verb: str, **body: object) -> Json:
        return dict(self.json("POST", f"agent/sessions/{session}/{verb}", body))

    def session(self, session: str) -> Json:
        return dict(self.json("GET", f"agent/sessions/{session}"))

    def until(self, status: str, session: str) -> Json:
        eventually(f"{session} is {status}", lambda: self.session(session)["status"] == status)
        return dict(self.session(session)["turns"][-1]["report"] or {})

    def log(self, session: str) -> list[Json]:
        return list(self.json("GET", f"agent/sessions/{session}/log"))
