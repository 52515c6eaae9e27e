"""The routes of the page. All run on the loop's own thread, so answers are taken one at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ...workflows import ConflictError, Desk, Said
from .._defaults import MAX_BYTES
from .._json_body import read_json
from .requests import AboutARow, Answers, FromATab, Next

_Body = TypeVar("_Body", bound=BaseModel)


def app_of(desk: Desk) -> Starlette:
    def answer(body: Answers) -> None:
        answers = [
            Said(line.row, line.tag, line.answer, line.chosen, line.suggested, body.reviewer)
            for line in body.answers
        ]
        try:
            desk.answer(answers, [line.version for line in body.answers])
        except OSError as error:
            advice = (
                "Make room on the disk, or close the program that has the file open, and answer "
                "again. Your ticks and all earlier answers are kept."
            )
            raise HTTPException(507, f"{desk.worded(error)} {advice}") from None

    async def page(request: Request) -> Response:
        return HTMLResponse(desk.page())

    def made_by(make: Callable[[], bytes], kind: str) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            desk.catch_up()
            return Response(await asyncio.to_thread(make), media_type=kind)

        return endpoint

    async def refusal(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return JSONResponse({"detail": error.detail}, error.status_code)
        if isinstance(error, ConflictError):
            return JSONResponse({"detail": str(error), "others": error.others}, 409)
        return JSONResponse({"detail": desk.worded(error)}, 422)

    routes = [
        Route("/", page),
        Route("/audit", made_by(desk.audit, "text/html")),
        Route("/completed", made_by(desk.completed, "application/octet-stream")),
        _posted("/next", Next, lambda body: desk.next(body.tab, body.aim, body.tag)),
        _posted("/answer", Answers, answer),
        _posted("/question", AboutARow, lambda body: desk.earlier_question((body.row, body.tag))),
        _posted("/similar", AboutARow, lambda body: desk.similar(body.row)),
        _posted("/history", FromATab, lambda body: desk.history()),
        _posted("/status", FromATab, lambda body: desk.status(body.tab)),
        _posted("/commands", FromATab, lambda body: desk.commands()),
        _posted("/leave", FromATab, lambda body: desk.leave(body.tab)),
    ]
    expected = (HTTPException, ConflictError, ValueError, OSError, ImportError)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, refusal))


def _posted(path: str, form: type[_Body], act: Callable[[_Body], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = form.model_validate(await read_json(request, MAX_BYTES))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the body"
            raise HTTPException(422, f"{first['msg']}, at {place}.") from None
        return JSONResponse(act(body))

    return Route(path, endpoint, methods=["POST"])
