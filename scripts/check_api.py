"""Has schemathesis send the service whatever its OpenAPI document allows, and much that it does not.

usage: check_api.py PROGRAM [EXAMPLES]

It fails on any 5xx, and on a reply that the document does not describe.
"""

import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from served import AUTHORIZATION, TOKEN, make_clip, serve

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Random ids name no session, and so reach little of the routes that take one.
KNOWN_SESSION = """
[parameters]
"path.id" = "known"
"query.follow" = false
"""


def main() -> None:
    program, examples = sys.argv[1], (sys.argv[2:] or ["10"])[0]
    with tempfile.TemporaryDirectory() as name, serve(program, folder := Path(name)) as served:

        def fuzz(config: str, *selection: str) -> None:
            (folder / "schemathesis.toml").write_text(config)
            command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/api/v1/openapi.json"]
            command += ["--url", served.url, "--header", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS]
            command += ["--max-examples", examples, "--phases", "coverage,fuzzing", "--generation-deterministic"]
            subprocess.run([*command, "--suppress-health-check", "all", *selection], cwd=folder, check=True)

        make_clip(folder / "clip.mp4", 2, "160x90")
        call = json.dumps({"tool": "trim_video", "args": {"video_path": "clip.mp4", "end": 1}}).encode()
        request = urllib.request.Request(f"{served.url}/api/v1/agent/sessions/known/calls", call, AUTHORIZATION)
        urllib.request.urlopen(request).close()
        fuzz(KNOWN_SESSION, "--include-path-regex", r"sessions/\{id\}/")
        fuzz("", "--exclude-path-regex", r"sessions/\{id\}/")


if __name__ == "__main__":
    main()
