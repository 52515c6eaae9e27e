"""Reading a request's JSON, with a 4xx for whatever is wrong with it."""

import codecs
from typing import Any

from fastapi import HTTPException, Request
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from .._io.errors import shown


async def read_json(request: Request, max_bytes: int) -> Any:
    """Return the body's value whatever its declared type, since ``curl -d`` declares a form."""
    body = (await _read_bytes(request, max_bytes)).removeprefix(codecs.BOM_UTF8)
    try:
        # Unlike the json module it refuses lone surrogates and deep nesting. Its cache of
        # strings would keep parts of requests.
        return from_json(body, allow_inf_nan=False, cache_strings=False)
    except ValueError as error:
        fault = f"The body is not valid JSON in UTF-8: {error}."
    if b"NaN" in body or b"Infinity" in body:
        fault += " JSON has no NaN or Infinity. Write null for what is unknown."
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind and not kind.endswith("json") and not body.lstrip().startswith((b"{", b"[")):
        raise HTTPException(415, f"{fault} Only JSON is read, and its type is {shown(kind)}.")
    raise HTTPException(400, fault)


async def _read_bytes(request: Request, max_bytes: int) -> bytes:
    def check(size: int) -> None:
        if size > max_bytes:
            raise HTTPException(
                413,
                f"The body has more than {max_bytes:,} bytes. Send less at a time, or start the "
                "server with a higher --max-bytes.",
            )

    declared = request.headers.get("content-length", "")
    check(int(declared) if declared.isdecimal() else 0)
    body = bytearray()
    try:
        async for chunk in request.stream():
            check(len(body) + len(chunk))
            body += chunk
    except ClientDisconnect:
        raise HTTPException(400, "The connection closed before the body's end.") from None
    return bytes(body)
