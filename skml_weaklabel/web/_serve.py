"""The public functions. They import the extra and the numerical libraries only when called."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .. import workflows
from .._core.notices import import_extra
from ._defaults import HOST, MAX_BYTES, MAX_EXPLAINED_ROWS, MAX_ROWS, PORT

if TYPE_CHECKING:
    from fastapi import FastAPI


def tagging_app(
    model: str | os.PathLike[str] | workflows.Tagger,
    *,
    precision: float | None = None,
    embed: str | None = None,
    guide: str | os.PathLike[str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    max_bytes: int = MAX_BYTES,
    max_rows: int = MAX_ROWS,
    max_explained_rows: int = MAX_EXPLAINED_ROWS,
) -> FastAPI:
    """Return an ASGI app that tags rows, to mount in another or to run with several workers.

    Its routes are ``POST /predict``, ``GET /health`` and the OpenAPI page ``/docs``. The model has
    tagged a row by the time this returns, so the first request waits for nothing.

    Parameters
    ----------
    model : path or Tagger
        A model file, or what :func:`~skml_weaklabel.workflows.load_model` returned.
    precision : float, optional
        The precision that ``predicted`` keeps in a request that names none.
    embed : str, optional
        The sentence-transformers model that a model file was trained with, if any.
    guide : path, optional
        Refuse a model file that did not learn with this guide. By default its own applies.
    decimal : {".", ","}, optional
        For a model file, the decimal mark of numbers that are sent as strings.
    date_order : {"day-first", "month-first"}, optional
        For a model file, how to read a date such as ``01/02/2024``.
    max_bytes : int, default=2**20
        The most bytes in a request's body.
    max_rows : int, default=1000
        The most rows in a request.
    max_explained_rows : int, default=100
        The most rows in a request that asks for ``explain``.

    Returns
    -------
    fastapi.FastAPI
        The app. It has no authentication, and does not check the ``Host`` header.

    See Also
    --------
    serve : Run this app in one process.
    """
    import_extra("fastapi_offline", "serve")
    from ._tagging.request import Limits
    from ._tagging.routes import app_of

    limits = Limits(max_bytes, max_rows, max_explained_rows)
    if isinstance(model, str | os.PathLike):
        model = workflows.load_model(
            model, embed=embed, guide=guide, decimal=decimal, date_order=date_order
        )
    elif not isinstance(model, workflows.Tagger):
        raise TypeError(
            f"model must be a model file or a Tagger, not a {type(model).__name__}. "
            "Write a classifier to a file with workflows.save_model."
        )
    elif embed or guide or decimal or date_order:
        raise ValueError(
            "guide, embed, decimal and date_order are for a model file. For a Tagger, give them "
            "to load_model."
        )
    return app_of(model, precision, limits)


def serve(
    model: str | os.PathLike[str] | workflows.Tagger,
    *,
    host: str = HOST,
    port: int = PORT,
    allow_host: str | Sequence[str] = (),
    precision: float | None = None,
    embed: str | None = None,
    guide: str | os.PathLike[str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    max_bytes: int = MAX_BYTES,
    max_rows: int = MAX_ROWS,
    max_explained_rows: int = MAX_EXPLAINED_ROWS,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Tag rows over HTTP, until the process is interrupted or terminated.

    The routes are ``POST /predict``, ``GET /health`` and the OpenAPI page ``/docs``.

    Parameters
    ----------
    model : path or Tagger
        A model file, or what :func:`~skml_weaklabel.workflows.load_model` returned.
    host : str, default="127.0.0.1"
        The address to listen on. There is no authentication, so any but loopback gives a warning.
    port : int, default=8000
        The port, or 0 for any free one.
    allow_host : str or list of str, optional
        Names that a request's ``Host`` header may have besides this machine's own, such as a
        reverse proxy's, or ``"*"`` for all. Without it, the header is checked only on loopback.
    precision : float, optional
        The precision that ``predicted`` keeps in a request that names none.
    embed : str, optional
        The sentence-transformers model that a model file was trained with, if any.
    guide : path, optional
        Refuse a model file that did not learn with this guide. By default its own applies.
    decimal : {".", ","}, optional
        For a model file, the decimal mark of numbers that are sent as strings.
    date_order : {"day-first", "month-first"}, optional
        For a model file, how to read a date such as ``01/02/2024``.
    max_bytes : int, default=2**20
        The most bytes in a request's body.
    max_rows : int, default=1000
        The most rows in a request.
    max_explained_rows : int, default=100
        The most rows in a request that asks for ``explain``.
    on_ready : callable, default=print
        Called with the server's URL once it answers.

    See Also
    --------
    tagging_app : The app alone, for a server of your own.

    Notes
    -----
    If the model's only column is text, a row may be a plain string. A single row may hold options
    too, but there the name of a column always means that column. The body is read as JSON whatever
    its content type. A refusal has the status 400 for bad JSON or a foreign ``Host``, 413 past a
    limit, 415 for a body of another type, and 422 for a wrong row or option. Rows times ``top_k``
    may be at most 100 times ``max_rows``. Ctrl-C or SIGTERM gives open requests five seconds to
    finish.
    """
    import_extra("uvicorn", "serve")
    from ._server import listening, run

    # A port in use is told before a large model is read.
    with listening(host, port) as listener:
        app = tagging_app(
            model,
            precision=precision,
            embed=embed,
            guide=guide,
            decimal=decimal,
            date_order=date_order,
            max_bytes=max_bytes,
            max_rows=max_rows,
            max_explained_rows=max_explained_rows,
        )
        names = [allow_host] if isinstance(allow_host, str) else allow_host
        run(app, listener, host=host, allowed_hosts=names, on_ready=on_ready)
