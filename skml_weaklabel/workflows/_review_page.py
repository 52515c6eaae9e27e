"""One HTML page on which a person answers questions, with no server and no network."""

import hashlib
import json

import pandas as pd

from .._io.rendering import render_template
from .._io.writing import csv_text
from ..dataset import Dataset
from ._answer_files import ANSWER, ASKED_WITH, CHECK, KEY, LABEL, ROW
from ._shown_rows import shown_cells


def review_page(questions: pd.DataFrame, title: str, data: Dataset, saved_as: str) -> str:
    """Return the page that asks ``questions``, a ``question_table`` of ``data``.

    It saves the answers under the name ``saved_as``. The probabilities are left out, since they
    would sway the answers.
    """
    # The page only adds yes or no to each line, so quoting and formulas are dealt with here.
    saved = questions.filter([ROW, KEY, LABEL, CHECK, ASKED_WITH]).assign(**{ANSWER: ""})
    header = csv_text(saved.iloc[:0])
    shown = shown_cells(data, questions)
    for position, question in enumerate(shown):
        text = csv_text(saved.iloc[[position]])
        question["line"] = text.removeprefix(header).removesuffix("\r\n")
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
