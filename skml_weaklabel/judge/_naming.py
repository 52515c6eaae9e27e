"""The name under which a judge's answers are saved. Two judges must never have the same."""

from pathlib import Path
from typing import Any

from ._address import base_url, origin
from ._file import AnswerLog
from ._rows import digest, one_line


def saved_name(judge: Any, model: str) -> str:
    if isinstance(judge, str):
        return one_line(f"{model} at {origin(judge)} #{digest([base_url(judge), model])[:10]}")
    return one_line(f"{model} #{digest(model)[:10]}")


def model_name(judge: Any, stated: str | None, file: Path) -> str:
    """Return the stated name, or else a function's own, unless the file has answers under that.

    Nothing shows whether a function still answers as it did, so only the user can say so.
    """
    if stated is not None:
        return stated
    own = getattr(judge, "__name__", type(judge).__name__)
    if AnswerLog(file, saved_name(judge, own)).read():
        raise ValueError(
            f"{file} holds answers of a function called {own!r}, which may have changed since. "
            f"To use them, pass judge_model={own!r}. To ask anew, pass another name."
        )
    return own
