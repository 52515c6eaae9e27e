"""The propensity method's quality and CPU time on one thread, in this checkout and an older one.

The time is that of the classifier's ``fit`` and ``predict_proba``.
"""

import argparse
import os
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import f1_score, ranking_average_precision

from ..real_data import NINE, load, load_text, split_rows
from .measuring import REPORT_SEED, show, thread_limits

TEXT = "brighter-deu"


def mulan_case(name, scheme, repeat):
    """Return the arguments of a fit, and the true labels of its training and test rows."""
    split = make_split(load(name), REPORT_SEED, repeat, scheme)
    return (split.X_train, split.y_weak, split.X_test, split.seed), (split.y_train, split.y_test)


def text_case(repeat):
    texts, tags, truth = load_text(TEXT, "tags", "full_tags")
    train, test = split_rows(len(texts), REPORT_SEED + repeat)
    words = TfidfVectorizer(sublinear_tf=True).fit(texts[train])
    job = (words.transform(texts[train]), tags[train].toarray(), words.transform(texts[test]), 0)
    return job, (truth[train].toarray(), truth[test].toarray())


def fit_in(checkout, jobs):
    environment = os.environ | thread_limits(1) | {"PYTHONPATH": str(checkout)}
    script = Path(__file__).with_name("fit_in_checkout.py")
    with TemporaryDirectory() as folder:
        given, found = Path(folder, "jobs"), Path(folder, "results")
        given.write_bytes(pickle.dumps(jobs))
        command = [sys.executable, "-P", script, checkout, given, found]
        subprocess.run(command, env=environment, check=True)
        return pickle.loads(found.read_bytes())


def quality(case, result):
    (_, recorded, *_), (y_train, y_test) = case
    probabilities, predicted, recovered, scores, seconds = result
    return {
        "micro": f1_score(y_test, predicted),
        "macro": f1_score(y_test, predicted, average="macro"),
        "AP": ranking_average_precision(y_test, probabilities, empty_rows="skip"),
        "recovered F1": f1_score(y_train, recovered),
        "unknown AP": average_precision_score(y_train[recorded == 0], scores[recorded == 0]),
        "CPU s": seconds,
    }


def compare(title, old, named_cases):
    names, cases = zip(*named_cases, strict=True)
    tables = {}
    for side, checkout in {"old": old, "new": Path(__file__).parents[2]}.items():
        results = fit_in(checkout.resolve(), [job for job, _ in cases])
        table = (
            pd.DataFrame(map(quality, cases, results), names).groupby(level=0, sort=False).mean()
        )
        table.loc["mean"] = table.mean()
        tables[side] = table
    table = pd.concat(tables, axis=1).swaplevel(axis=1)[list(tables["old"])]
    table["CPU s", "old / new"] = tables["old"]["CPU s"] / tables["new"]["CPU s"]
    show(title, table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the folder that holds the older package")
    parser.add_argument("--sets", nargs="+", default=[*NINE, TEXT])
    parser.add_argument("--splits", type=int, default=1)
    arguments = parser.parse_args()
    repeats, mulan = range(arguments.splits), [name for name in arguments.sets if name != TEXT]
    for title, scheme in {"Capped": "cap", "Half hidden": "positives"}.items() if mulan else []:
        cases = [(name, mulan_case(name, scheme, repeat)) for name in mulan for repeat in repeats]
        compare(title, arguments.old, cases)
    if TEXT in arguments.sets:
        compare("Word tf-idf", arguments.old, [(TEXT, text_case(repeat)) for repeat in repeats])
