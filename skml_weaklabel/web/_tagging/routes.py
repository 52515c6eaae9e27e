"""The app that tags rows."""

import asyncio
import logging
import traceback
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi_offline import FastAPIOffline

from ..._version import __version__
from ...workflows import Tagger
from .._json_body import read_json
from .request import Limits, RequestReader, TooLargeError
from .schema import example_row, predict_operation
from .worker import Worker, worded

_LOG = logging.getLogger("skml_weaklabel.web")


def app_of(tagger: Tagger, precision: float | None, limits: Limits) -> FastAPI:
    columns = tagger.columns
    defaults: dict[str, Any] = {"precision": precision, "explain": False, "top_k": None}
    # This refuses a precision that the model lacks, and loads all that a request would wait for.
    tagger.tag([example_row(columns)], precision=precision, explain=True, top_k=1)
    reader, worker = RequestReader(columns, limits), Worker(tagger)

    async def results_for(body: Any, query: list[tuple[str, str]]) -> Any:
        asked = await asyncio.to_thread(reader.read, body, query)
        options = defaults | asked.options
        tagger._check_tagging(**options)
        n_ranks = min(options["top_k"] or 0, len(tagger.thresholds_))
        limits.check_work(len(asked.rows), options["explain"], n_ranks)
        results = await worker.tag(asked.rows, options)
        for row, result in zip(asked.rows, results, strict=True):
            if unused := reader.unused_keys(row):
                result["ignored"] = unused
        return results if asked.is_batch else results[0]

    app = FastAPIOffline(
        title="skml-weaklabel",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        # Later versions of FastAPI would report requests to any OpenTelemetry in the process.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.post("/predict", summary="Tag one row, or a list of rows")
    async def predict(request: Request) -> JSONResponse:
        body = await read_json(request, limits.max_bytes)
        try:
            results = await results_for(body, request.query_params.multi_items())
        except ValueError as error:
            status = 413 if isinstance(error, TooLargeError) else 422
            raise HTTPException(status, worded(error)) from None
        except Exception as error:
            # The error's own text may quote the request.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _LOG.error("Tagging failed with a %s:\n%s", type(error).__name__, frames)
            raise HTTPException(500, "Tagging failed. The server's log says where.") from None
        return JSONResponse(results)

    @app.get("/health", summary="Tell that the server is ready")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def home(request: Request) -> RedirectResponse:
        return RedirectResponse(request.scope.get("root_path", "") + "/docs")

    generated = app.openapi

    def openapi() -> dict[str, Any]:
        # Given as openapi_extra, the example would lose its nulls.
        schema = generated()
        schema["paths"]["/predict"]["post"] |= predict_operation(columns, limits)
        return schema

    app.openapi = openapi  # type: ignore[method-assign]
    return app
