"""A stand-in for the person at a served review."""

import time
from contextlib import contextmanager

from skml_weaklabel.workflows import Said, claim_desk
from skml_weaklabel.workflows._example import complete_tickets

TRUTH = {row.id: list(filter(None, row.tags.split("|"))) for row in complete_tickets().itertuples()}


@contextmanager
def desk_for(file, reviewer="", **options):
    options.setdefault("answers", file.with_name("answers.csv"))
    with claim_desk(file, options, reviewer) as open_desk:
        desk = open_desk()
        try:
            yield desk
        finally:
            settled(desk)


def settled(desk):
    """Return the status, once the model has taken in every answer."""
    while (status := desk.status())["isUpdating"]:
        time.sleep(0.005)
    return status


def next_row(desk, aim="sample", tab="tab"):
    (question,) = desk.next(tab, aim)["questions"]
    return question


def say(desk, question, answer, reviewer=""):
    fields = [question[name] for name in ("chosen", "suggested")]
    said = Said(question["row"], question["tag"], answer, *fields, reviewer)
    desk.answer([said], [question["version"]])


def check_rows(desk, count, aim="sample"):
    """Answer rows of the example truthfully, and return their identifiers."""
    names = []
    for _ in range(count):
        question = next_row(desk, aim)
        names.append(question["card"]["name"])
        say(desk, question, TRUTH[names[-1]])
    return names
