"""Keeping out whoever lacks the printed address, such as another page in the same browser."""

import secrets

from starlette.datastructures import MutableHeaders, QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = (
    "This address lacks the token of the review that is running. Open the whole address that "
    "skml-weaklabel review printed when it was last started."
)
# The token stands in the address, and the rows are private.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def only_with_token(app: ASGIApp, token: str) -> ASGIApp:
    """No cookie stands in for the token, since a browser sends those to every port of a host."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        given = QueryParams(scope["query_string"]).get("token", "")
        is_right = secrets.compare_digest(given.encode(), token.encode())
        answering = app if is_right else JSONResponse({"detail": _REFUSAL}, 403)
        await answering(scope, receive, send_guarded)

    return checked
