"""A server on the official MCP SDK, for check_mcp.py.

usage: mcp_shop.py [SOCKET]

With SOCKET, the descriptor of a listening socket, it serves streamable HTTP to those who have SHOP_TOKEN.
"""

import asyncio
import base64
import os
import signal
import socket
import sys
from pathlib import Path

import uvicorn
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
waiting: list[asyncio.Task[None]] = []


def price(item: str, count: int) -> dict[str, int]:
    """What so many of an item cost."""
    if item != "tea":
        raise ToolError(f"we sell no {item}")
    return {"total": 7 * count}


def photo() -> Image:
    """The shop's front."""
    return Image(data=base64.b64decode(PIXEL), format="png")


def refund(password: str) -> str:
    """Only for a manager."""
    return f"refunded, says the holder of {os.environ['SHOP_TOKEN']}" if password else "no"


async def sign_in(context: Context) -> str:
    """Brings the manager's tools once the bell is rung, when no call is under way."""

    async def open_up() -> None:
        while not Path("bell").exists():
            await asyncio.sleep(0.02)
        shop.add_tool(refund)
        await context.notify_tools_changed()
        await asyncio.sleep(0.5)
        Path("bell").unlink()

    waiting.append(asyncio.create_task(open_up()))
    return "signed in"


def die() -> str:
    """Is killed in the middle of the call."""
    os.kill(os.getpid(), signal.SIGKILL)
    return "alive"


async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
    key = (b"authorization", f"Bearer {os.environ['SHOP_TOKEN']}".encode())
    is_let_in = scope["type"] != "http" or key in scope["headers"]
    await (application if is_let_in else Response(status_code=401))(scope, receive, send)


shop = MCPServer("shop", log_level="ERROR")
shop.add_tool(price, annotations=ToolAnnotations(read_only_hint=True))
for tool in (photo, sign_in, die):
    shop.add_tool(tool)

if len(sys.argv) == 1:
    shop.run()
else:
    application = shop.streamable_http_app()
    config = uvicorn.Config(guarded, log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
