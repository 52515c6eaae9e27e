"""A tiny table, and stand-ins for the person who answers questions about it."""

from pathlib import Path

import pandas as pd

from skml_weaklabel._labels.reading import read_labels
from skml_weaklabel.dataset import Dataset, Sample
from skml_weaklabel.workflows._answers.files import answers_of, read_file
from skml_weaklabel.workflows._answers.tables import AnswerTable
from skml_weaklabel.workflows._example import complete_tickets

STORED = Path(__file__).parents[1] / "stored"
LABELS = ["heating", "=doors", "007"]
TEXTS = ["cold radiator", "door sticks", "no light"]
Y = [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


def tickets(ids=("007", "1e5", "T3"), texts=TEXTS, y=Y, labels=LABELS):
    return Dataset(
        pd.DataFrame({"text": texts}),
        y,
        label_names=labels,
        identifiers={"id": list(ids)} if ids else {},
        roles={"text": "text"},
    )


def tagged(tags, labels="abc"):
    """Return a table whose rows are called r0, r1 and so on."""
    ids = [f"r{row}" for row in range(len(tags))]
    y = [[int(label in row) for label in labels] for row in tags]
    return tickets(ids, [f"text of {name}" for name in ids], y, list(labels))


def saved(folder, *texts):
    paths = [folder / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8", newline="")
    return paths


def answers_in(paths, data=None):
    data = data or tickets()
    known = read_labels(data.y.astype(float), data.label_encoding, names=data.label_names)
    sample = Sample.of_all(data)
    files = [read_file(AnswerTable.read(path), sample, known) for path in paths]
    return answers_of(files, sample, known)


def matrix(answers):
    return (answers.yes - answers.no).toarray().tolist()


def check_truthfully(rows):
    """Fill in rows of the example's tickets from their complete tags."""
    return rows.assign(tags=complete_tickets().set_index("id")["tags"][rows["id"]].to_numpy())
