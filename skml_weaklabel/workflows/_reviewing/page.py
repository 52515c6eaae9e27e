"""The page on which a person reviews: served, or with its questions inside it."""

import hashlib
import json
from pathlib import Path

import pandas as pd

from ..._io.rendering import render_template
from ..._io.writing import csv_lines
from ...review import reasons_of
from .._answers import columns as named
from .._answers.files import unused_name
from .._answers.written_tags import parted
from .._commands import command, next_steps
from .._questions import for_a_spreadsheet
from .._session import Session
from .cards import Cards, Json, corrected_tags, question_on
from .tags import Tags

# The page puts the name of its latest download in this one's place.
_SAVED_FILE = "THE-SAVED-FILE.csv"
_ASKED = (named.ROW, named.LABEL, named.RECORDED, named.SUGGESTED, *named.BOOKKEEPING)
_ABOUT_A_ROW = [named.TAGS, named.NEW_TAGS, named.TAG_SET]


def served_page(title: str, tags: Json, reviewer: str, completed_name: str) -> str:
    review = {"tags": tags, "reviewer": reviewer, "completedName": completed_name}
    return _rendered(title, review, is_served=True)


def page_with_questions(session: Session, table: pd.DataFrame, next_round: list[str | Path]) -> str:
    """Return a page that asks a table of rows or of single tags, and needs no server or network.

    It shows no probability, which would sway. ``next_round`` has the arguments with which
    ``suggest`` writes the page after it.
    """
    data, cards = session.data, Cards(session.data)
    shown = {row: cards.card(row) for row in table[named.ROW].tolist()}
    # The page only adds the answer to each line, so quoting and formulas are dealt with here.
    saved = for_a_spreadsheet(
        data, table.filter(_ASKED).drop(columns=named.TAG_SET, errors="ignore")
    )
    lines = [csv_lines([cells]).removesuffix("\r\n") for cells in saved.itertuples(index=False)]
    answering = [named.ANSWER] if named.LABEL in table else _ABOUT_A_ROW
    commands = next_steps(session, [_SAVED_FILE])
    commands["Ask more"] = command(session, "suggest", *next_round, more_answers=[_SAVED_FILE])
    questions = _questions(session, table, shown)
    # The browser keeps the answers under this, so they return only to the very same questions.
    asked = json.dumps([session.file.name, lines, shown])
    review = {
        "fingerprint": hashlib.sha256(asked.encode()).hexdigest(),
        "tags": Tags(session).for_the_page(),
        "tagSet": session.tag_set,
        "cards": shown,
        "questions": [each | {"line": line} for each, line in zip(questions, lines, strict=True)],
        "header": csv_lines([[*saved.columns, *answering, named.REVIEWER, named.TIME]]),
        "stem": unused_name(Path(), session.answer_files).removesuffix(".csv"),
        "commands": commands,
        "savedFileMark": _SAVED_FILE,
    }
    return _rendered(session.file.name, review, is_served=False)


def _questions(session: Session, table: pd.DataFrame, shown: dict[int, Json]) -> list[Json]:
    names = session.data.label_names
    label_of = {name: label for label, name in enumerate(names)}
    reasons, questions = reasons_of(session.review), []
    for line in table.filter([*_ASKED, named.REASON]).to_dict("records"):
        row, tag = line[named.ROW], line.get(named.LABEL)
        card, suggested = shown[row], parted(line.get(named.SUGGESTED, ""))
        ticked = corrected_tags(card["tags"], row, session.answers, names)
        question = question_on((row, tag), card, suggested, ticked, reasons, label_of)
        questions.append(question | {"reason": line.get(named.REASON, "")})
    return questions


def _rendered(title: str, review: Json, *, is_served: bool) -> str:
    package = __name__.rsplit(".", 2)[0]
    values = {"title": title, "review": review, "is_served": is_served}
    return render_template(package, "review/page.html", **values)
