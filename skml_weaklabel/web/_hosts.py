"""Checking the Host header.

A web page can point its own name at 127.0.0.1, and then read what a local server answers.
Starlette's TrustedHostMiddleware would stop that too, but its refusal names no way out.
"""

from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .._io.errors import shown


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def only_for_hosts(app: ASGIApp, names: Sequence[str]) -> ASGIApp:
    """Refuse a request that is addressed neither to loopback nor to one of these names."""
    if "*" in names:
        return app
    allowed = set(map(_without_port, names))

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        # Some health checks send none, but every browser does.
        name = _without_port(Headers(scope=scope).get("host", "localhost"))
        if is_loopback(name) or name in allowed:
            await app(scope, receive, send)
        else:
            detail = (
                f"This server does not answer for the host {shown(name)}. If that is your "
                "proxy's name, start the server with --allow-host and that name."
            )
            await JSONResponse({"detail": detail}, 400)(scope, receive, send)

    return checked


def _without_port(host: str) -> str:
    try:
        return urlsplit(host if "//" in host else f"//{host}").hostname or host
    except ValueError:
        return host
