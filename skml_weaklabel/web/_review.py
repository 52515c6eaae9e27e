"""The public function. It imports the extra and the numerical libraries only when called."""

from __future__ import annotations

import gc
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from .. import workflows
from .._core.notices import import_extra
from ._defaults import HOST, REVIEW_PORT

if TYPE_CHECKING:
    from ..dataset import Dataset

_SECONDS_OF_A_TURN = 0.0002


def review(
    file: str | os.PathLike[str],
    *,
    port: int = REVIEW_PORT,
    browser: bool = True,
    reviewer: str = "",
    on_load: Callable[[Dataset], object] | None = None,
    on_ready: Callable[[str], object] = print,
    **options: Any,
) -> dict[str, str]:
    """Let people check the rows of a data file in a browser, until the process is interrupted.

    Each answer is written at once to the last file in ``answers``, by default ``answers.csv``. If
    that is there, the review goes on where it was. The server listens on loopback, and answers only
    requests that have the token in its address.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    port : int, default=8765
        The port, or 0 for any free one.
    browser : bool, default=True
        Whether to open the page in the default browser.
    reviewer : str, default=""
        The name that is kept with each answer. A person can change it on the page.
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    on_ready : callable, default=print
        Called with the page's address once it answers.
    **options
        How to learn: the fields of :class:`~skml_weaklabel.workflows.Settings`, such as
        ``answers`` and ``seed``. How to read the file: the arguments of
        :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    dict
        The shell commands that go on from the answers, each under a caption.

    See Also
    --------
    skml_weaklabel.workflows.suggest : Write a page or a spreadsheet that needs no server.
    skml_weaklabel.workflows.audit : Report what the answers show.

    Notes
    -----
    The last file of answers must be a new ``.csv`` file, or one that a review wrote. A hidden lock
    file beside it keeps a second review out. If it cannot be written, the page says so and keeps
    the ticks. A row is free for others again when its tab closes, or has been silent for ten
    minutes. If two people change one answer, the second is shown the first's and must confirm
    again; the file keeps both.

    The suggestions and the interval follow the answers without a new fit, except that a new tag is
    learned in the background, and again whenever its examples have doubled. The audit and the
    completed file each take a fit, so their missing rate can differ a little from the page's.
    """
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "serve")
    from ._reviewing.routes import app_of
    from ._reviewing.token import only_with_token
    from ._server import listening, run

    token = secrets.token_urlsafe(24)

    def announce(url: str) -> None:
        address = f"{url}/?token={token}"
        on_ready(address)
        if browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    # A file or a port in use is told before the fit.
    with (
        workflows.claim_desk(file, options, reviewer, on_load) as open_desk,
        listening(HOST, port) as listener,
    ):
        desk = open_desk()
        # This is how a review ends.
        with suppress(KeyboardInterrupt), _without_long_pauses():
            app = only_with_token(app_of(desk), token)
            run(app, listener, host=HOST, allowed_hosts=(), on_ready=announce)
        desk.catch_up()
        return desk.commands()


@contextmanager
def _without_long_pauses() -> Iterator[None]:
    """Keep the thread that updates the model from holding requests up."""
    usual = sys.getswitchinterval()
    # A request lets go of the interpreter dozens of times, and would wait 5 ms for it each time.
    sys.setswitchinterval(_SECONDS_OF_A_TURN)
    # The garbage collector stops all threads, so it should not go through the data and the model.
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual)
