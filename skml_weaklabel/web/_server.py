"""Running any ASGI app on a socket, until the process is asked to end."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from .._core.messages import with_options
from .._core.notices import warn
from .._core.parameters import Rule, integer
from ._hosts import is_loopback, only_for_hosts

_PORT = Rule("an integer from 0 to 65535", lambda port: integer(0).accepts(port) and port < 2**16)
_SECONDS_TO_FINISH = 5
_CHOOSE_A_HOST = with_options("Give `host=` an address of this machine, such as 127.0.0.1.")


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Yield a listening socket. uvicorn would log a failure and exit, where this raises."""
    _PORT.check("port", port)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (socket.gaierror, UnicodeError) as error:
        raise ValueError(f"There is no host {host!r}. " + _CHOOSE_A_HOST) from error
    # Of a name's addresses, more clients try the one of IPv4.
    family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    # asyncio turns off Nagle's delay only if the protocol is named, which create_server omits.
    with socket.socket(family, kind, protocol) as listener:
        if os.name == "posix":  # On Windows this would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(address)
            listener.listen()
        except OSError as error:
            advice = with_options("Choose another `port=`; 0 is any free one.")
            if error.errno == errno.EADDRNOTAVAIL:
                advice = _CHOOSE_A_HOST
            cause = f"Cannot listen on port {port} of {host}: {error.strerror}. "
            raise OSError(cause + advice) from error
        yield listener


def run(
    app: ASGIApp,
    listener: socket.socket,
    *,
    host: str,
    allowed_hosts: Sequence[str],
    on_ready: Callable[[str], object],
) -> None:
    """Serve until a signal comes. uvicorn finishes the open requests, and then raises it again."""
    address, port = listener.getsockname()[:2]
    if not is_loopback(address):
        warn(
            f"There is no authentication: anyone who can reach port {port} of {host} can use this "
            "server. Keep it on a network that you trust, or behind a proxy that checks who asks."
        )
    if is_loopback(address) or allowed_hosts:
        app = only_for_hosts(app, [host, *allowed_hosts])
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            on_ready(url)

    config = uvicorn.Config(
        _quiet_when_cancelled(app),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    Server(config).run([listener])


def _quiet_when_cancelled(app: ASGIApp) -> ASGIApp:
    """Keep uvicorn from printing a traceback for each request that it gives up at the end."""

    async def quiet(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except asyncio.CancelledError:
            with suppress(RuntimeError):  # The response had begun.
                await send({"type": "http.response.start", "status": 503})
                await send({"type": "http.response.body"})

    return quiet
