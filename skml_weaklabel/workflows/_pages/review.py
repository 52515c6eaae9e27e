"""One HTML page on which a person answers questions, with no server and no network."""

import hashlib
import json
from typing import Any

import pandas as pd

from ..._io.rendering import render_template
from ..._io.writing import csv_text


def review_page(title: str, cells: list[dict[str, Any]], saved: pd.DataFrame, saved_as: str) -> str:
    """Return the page that asks about ``cells``, and saves its answers under the name ``saved_as``.

    ``saved`` has the line of that file for each cell, with an empty last column for the answer.
    """
    # The page only adds yes or no to each line, so quoting and formulas are dealt with here.
    header = csv_text(saved.iloc[:0])
    lines = (csv_text(saved.iloc[[row]]).removeprefix(header) for row in range(len(saved)))
    shown = [
        cell | {"line": line.removesuffix("\r\n")} for cell, line in zip(cells, lines, strict=True)
    ]
    # The browser keeps the answers under this, so they return only to the very same questions.
    asked = [title, [(question["line"], question["fields"]) for question in shown]]
    fingerprint = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
    review = {
        "fingerprint": fingerprint,
        "header": header,
        "questions": shown,
        "answersFile": saved_as,
    }
    return render_template(__package__, "review.html", title=title, review=review)
