"""A sample of each format that a release writes, which it leaves in ``stored/files-VERSION``.

Each format has two functions, which work in the sample's folder. The first writes the files, and
returns what went into them. The second returns the same from the files alone, and has to keep
doing so for the samples of every earlier release.
"""

import json
import os
import shutil
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.io import savemat

from skml_weaklabel import PropensityClassifier
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel._labels.answers import SAMPLED
from skml_weaklabel.dataset import Dataset, load, save
from skml_weaklabel.experiment import Comparison, compare
from skml_weaklabel.judge._file import AnswerLog
from skml_weaklabel.preprocessing._text_model import text_model
from skml_weaklabel.review import Review
from skml_weaklabel.workflows import load_model, save_model, suggest, train
from skml_weaklabel.workflows._model_file import tagger_of
from skml_weaklabel.workflows._session import Session

from .browser import LAPTOP, press, ready, running_chromium, ticked, visit, watched_profile
from .stored_samples import (
    PICKLE_ENDING,
    judge_by_words,
    pickled,
    small_data,
    unpickled,
    word_model,
)
from .workflows.reviewing import desk_for, next_row, say

TAGS = ["hot", "key", "tap"]
TABLE = "tickets.csv"
EXPECTED = "expected.json"


def write_sample(name, folder):
    folder.mkdir(parents=True)
    # Under relative names, no file records where it was made.
    with chdir(folder):
        Path(EXPECTED).write_bytes(json.dumps(FORMATS[name][0](), default=_plain).encode() + b"\n")


def read_sample(folder, scratch):
    """Return what a sample's files hold, and what was recorded. Readers may write, so on a copy."""
    with chdir(shutil.copytree(folder, scratch / "copy")):
        found = json.dumps(FORMATS[folder.name][1](), default=_plain)
        return json.loads(found), json.loads(Path(EXPECTED).read_bytes())


def _plain(value):
    return to_dense(value).tolist() if np.ndim(value) else value.item()


def _dump(thing, name):
    Path(name + PICKLE_ENDING).write_bytes(pickled(thing))


def _undump(name):
    return unpickled(Path(name + PICKLE_ENDING))


def _tickets():
    """A column of each role, and few words, since a model grows with the vocabulary.

    A row's right tags are the words of its text, and only some of them are recorded.
    """
    rng = np.random.default_rng(0)
    words = [rng.choice(TAGS, 2) for _ in range(48)]
    table = {
        "id": [f"T{row}" for row in range(48)],
        "text": [" ".join(row) for row in words],
        "wing": rng.choice(["north", "south"], 48),
        "cost": rng.integers(10, 99, 48) / 4,
        "opened": rng.choice(["2024-01-15", "2024-01-22", "2024-02-13"], 48),
        "photo": [str(row) for row in rng.normal(size=(48, 8)).round(1).tolist()],
        "tags": ["|".join(sorted(set(row[: rng.integers(3)]))) for row in words],
    }
    return pd.DataFrame(table)


def _right_tags(row):
    return sorted(set(_tickets()["text"][row].split()))


def _write_table():
    _tickets().to_csv(TABLE, index=False)


def _predictions(model):
    rows = pd.read_csv("new.csv")
    return {
        "labels": model.label_names_in_,
        "probabilities": model.predict_proba(rows),
        "tags": model.predict_tags(rows),
    }


def write_trained_model():
    _write_table()
    _tickets().tail(8).drop(columns=["id", "tags"]).to_csv("new.csv", index=False)
    Path("guide.csv").write_text("tag,description,aliases\ntap,tap or hot water,hot\nmice,,\n")
    _check_rows("rows.csv")
    with word_model():
        options = {"text": "text", "guide": "guide.csv", "embed": "words", "answers": "rows.csv"}
        return _predictions(train(TABLE, "tagger.skml", **options).model)


def read_trained_model():
    with word_model():
        return _predictions(load_model("tagger.skml", embed="words", guide="guide.csv"))


def write_saved_model():
    X, y = small_data()
    pd.DataFrame(X[:8], columns=list("abcd")).to_csv("new.csv", index=False)
    frames = pd.DataFrame(X, columns=list("abcd")), pd.DataFrame(y, columns=list("ABCD"))
    model = PropensityClassifier(random_state=0).fit(*frames)
    save_model(model, "tagger.skml")
    # A file's model has forgotten the training rows, which moves its probabilities.
    return _predictions(tagger_of(model, None))


def read_saved_model():
    return _predictions(load_model("tagger.skml"))


def _of_row(row, tags):
    return {f"{row} {tag}": tag in tags for tag in TAGS}


def _answers_in(*files):
    session = Session(TABLE, {"answers": list(files), "text": "text"})
    answers, names = session.answers, session.data.label_names
    signs = (answers.yes - answers.no).tocoo()
    cells = zip(signs.row, signs.col, signs.data, strict=True)
    return {
        "said": {f"{row} {names[label]}": sign > 0 for row, label, sign in cells},
        "sampled": sorted(set(answers.row[answers.chosen == SAMPLED])),
    }


def _suggested(file, aim, column, answer_to, **options):
    """Write questions, answer them in the file as in a spreadsheet, and return them."""
    asked = suggest(TABLE, file, aim=aim, top=12, text="text", **options).table
    is_csv = file.endswith(".csv")
    sheet = (pd.read_csv if is_csv else pd.read_excel)(file, dtype=str, keep_default_na=False)
    sheet[column] = [answer_to(line) for line in asked.itertuples()]
    (sheet.to_csv if is_csv else sheet.to_excel)(file, index=False)
    return asked


def _check_rows(file, **options):
    return _suggested(file, "rows", "tags", lambda line: "|".join(_right_tags(line.row)), **options)


def write_row_answers():
    _write_table()
    rows = [*_check_rows("1.csv")["row"], *_check_rows("2.xlsx", answers="1.csv")["row"]]
    said = {cell: yes for row in rows for cell, yes in _of_row(row, _right_tags(row)).items()}
    return {"said": said, "sampled": sorted(rows)}


def write_cell_answers():
    def applies(line):
        return line.label in _right_tags(line.row)

    _write_table()
    asked = _suggested("cells.csv", "both", "answer", lambda line: "yes" if applies(line) else "no")
    return {
        "said": {f"{line.row} {line.label}": applies(line) for line in asked.itertuples()},
        "sampled": sorted(set(asked["row"][asked["chosen"] == SAMPLED])),
    }


def write_served_answers():
    _write_table()
    said, sampled = {}, []
    with desk_for(Path(TABLE), text="text") as desk:
        for aim in ("sample", "sample", "sample", "mistakes"):
            question = next_row(desk, aim)
            say(desk, question, _right_tags(question["row"]), "Ann")
            said |= _of_row(question["row"], _right_tags(question["row"]))
            sampled += [question["row"]] * (aim == "sample")
        say(desk, next_row(desk, "mistakes"), None, "Ann")
        for question in desk.next("tab", "tag", "tap")["questions"][:2]:
            said[f"{question['row']} tap"] = "tap" in _right_tags(question["row"])
            say(desk, question, said[f"{question['row']} tap"], "Bo")
    for lock in Path().glob(".*.lock"):
        lock.unlink()
    return {"said": said, "sampled": sorted(sampled)}


def write_page_answers():
    """The page that holds its own questions writes its file in the browser."""
    _write_table()
    rows, said = suggest(TABLE, "review.html", top=4, text="text").table["row"], {}
    with running_chromium() as browser, watched_profile(browser, **LAPTOP) as profile:
        page = visit(profile, Path("review.html").resolve())
        for row in rows[:3]:
            ready(page)
            said |= _of_row(row, ticked(page))
            press(page, "Enter")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as("answers.csv")
    os.remove("review.html")
    return {"said": said, "sampled": sorted(rows)}


def _consult_judge():
    """Return the judge's answers to what it was asked anew. The budget covers every cell."""
    asked = {}

    def judge(question):
        asked[f"{question.tag}: {question.text}"] = judge_by_words(question)
        return judge_by_words(question)

    data = load(TABLE, text="text")
    settings = {"judge_model": "words", "judge_answers": "judged.csv", "judge_budget": 200}
    Review(data.X, data.tags, text="text", judge=judge, random_state=0, **settings)
    return asked


def write_judge_answers():
    _write_table()
    asked = _consult_judge()
    Path("asked.json").write_text(json.dumps(list(asked)))
    return {"chances": sorted(asked.values()), "asked again": []}


def read_judge_answers():
    replies = AnswerLog("judged.csv", pd.read_csv("judged.csv")["model_labelled_by"][0]).read()
    before = json.loads(Path("asked.json").read_bytes())
    return {
        "chances": sorted(reply.chance for reply in replies.values()),
        "asked again": sorted(_consult_judge().keys() & before),
    }


def _cached_vectors():
    with word_model() as model, patch.dict(os.environ, SKML_WEAKLABEL_VECTOR_CACHE="."):
        vectors = text_model("words").embed(TAGS, "document", "", remember=True)
    return {"vectors": vectors, "computed": [text for text in TAGS if text in model.read]}


def write_vector_cache():
    return _cached_vectors() | {"computed": []}


def _tables_of(comparison):
    tables = ("results", "recovery", "chosen")
    return {name: getattr(comparison, name).to_dict("list") for name in tables}


def _tuned_comparison(**options):
    methods, measures = ["ignore", "mcwd"], ["micro_f1", "ranking_loss"]
    return compare(
        {"small": small_data()}, methods, tune=True, repeats=1, measures=measures, **options
    )


def write_comparison():
    return _tables_of(_tuned_comparison(out="comparison"))


def write_pickled_comparison():
    comparison = _tuned_comparison()
    _dump(comparison, "comparison")
    return _tables_of(comparison)


def _state_of(review):
    return {
        "scores": review.scores_,
        "labels": review.labels_,
        "missing rate": review.missing_rate_,
        "answers": [review.n_answers_, review.n_checked_rows_],
    }


def write_pickled_review():
    _write_table()
    data, guide = load(TABLE, text="text"), {"tap": "tap or hot water"}
    settings = {"guide": guide, "judge": judge_by_words, "judge_budget": 20, "random_state": 0}
    review = Review(data.X, data.tags, text="text", **settings)
    rows = review.ask_rows(12)
    review.tell_rows(rows.assign(tags=rows["row"].map(_right_tags)))
    review.tell(review.ask(4).assign(answer=["yes", "no", None, "no"]))
    _dump(review, "review")
    return _state_of(review)


def _content_of(data):
    X = data.X.astype(str).to_numpy() if hasattr(data.X, "columns") else data.X
    return {"X": X, "y": data.y, "labels": list(data.label_names)}


def _data_files():
    """Return a data set of each format, by the name of the file that it saves."""
    X, y = (part[:6] for part in small_data())
    _tickets()[["id", "text", "tags"]].head(6).to_csv("given.csv", index=False)
    Path("given.svm").write_text("0,2 1:0.5 3:2\n1 2:1.5\n2 1:1\n")
    savemat("given.mat", {"data": X, "target": y.T})
    table = load("given.csv", text="text")
    found = {f"data.{suffix}": table for suffix in ("csv", "jsonl", "parquet", "xlsx")}
    found |= {"data.svm": load("given.svm"), "data.mat": load("given.mat")}
    return found | {"data.arff": Dataset(X, y)}


def _loaded(file):
    return load(file) if file.endswith(("svm", "mat", "arff")) else load(file, text="text")


def write_data_files():
    datasets = _data_files()
    for file, data in datasets.items():
        save(data, file)
    return {file: _content_of(data) for file, data in datasets.items()}


def read_data_files():
    files = [path.name for path in Path().glob("data.*") if path.suffix != ".xml"]
    return {file: _content_of(_loaded(file)) for file in files}


def write_pickled_datasets():
    """Each names the private class that records how its file was read."""
    datasets = _data_files()
    _dump(datasets, "datasets")
    return {file: _content_of(data) for file, data in datasets.items()}


def read_pickled_datasets():
    for file, data in _undump("datasets").items():
        save(data, file)
    return read_data_files()


FORMATS = {
    "trained-model": (write_trained_model, read_trained_model),
    "saved-model": (write_saved_model, read_saved_model),
    "row-answers": (write_row_answers, lambda: _answers_in("1.csv", "2.xlsx")),
    "cell-answers": (write_cell_answers, lambda: _answers_in("cells.csv")),
    "served-answers": (write_served_answers, lambda: _answers_in("answers.csv")),
    "page-answers": (write_page_answers, lambda: _answers_in("answers.csv")),
    "judge-answers": (write_judge_answers, read_judge_answers),
    "vector-cache": (write_vector_cache, _cached_vectors),
    "comparison": (write_comparison, lambda: _tables_of(Comparison.load("comparison"))),
    "data-files": (write_data_files, read_data_files),
    "pickled-comparison": (write_pickled_comparison, lambda: _tables_of(_undump("comparison"))),
    "pickled-review": (write_pickled_review, lambda: _state_of(_undump("review"))),
    "pickled-datasets": (write_pickled_datasets, read_pickled_datasets),
}
