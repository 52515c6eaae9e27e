"""MCWD's speed and memory. Parts: search, mlknn, memory.

The ML-kNN part needs the fork, kept apart from the installed host:

    pip install --no-deps --target fork scikit-multilearn-ng
    python -m tests.benchmarks.speed --fork fork
"""

import argparse
import subprocess
import sys
import warnings

from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from skml_weaklabel import MCWD
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.experiment import make_split
from skml_weaklabel.recovery import MCWDRecoverer

from ..real_data import load
from .measuring import REPORT_SEED, best_times, fit_in_a_new_process, show
from .synthetic import clustered, wide_sparse


def weak_set(name):
    makers = {"dense": lambda: clustered(30_000, 120, 101), "wide": wide_sparse}
    X, y = makers[name]() if name in makers else (load(name).X, load(name).y)
    return X, hide_labels(y, random_state=REPORT_SEED)


def search_row(name, repeats):
    X, y = weak_set(name)
    theirs, recover, whole = best_times(
        lambda: NearestNeighbors(n_neighbors=20, algorithm="brute", n_jobs=-1).fit(X).kneighbors(),
        lambda: MCWDRecoverer(random_state=0).fit(X, y),
        lambda: MCWD(random_state=0).fit(X, y),
        repeats=repeats,
    )
    return [name, theirs, recover, recover / theirs, whole, whole / recover]


def search():
    rows = [search_row(*case) for case in [("dense", 5), ("tmc2007", 3), ("imdb", 1)]]
    columns = ["set", "kneighbors s", "recoverer s", "ratio", "MCWD s", "over the recoverer"]
    show("Recovery against scikit-learn's search alone", rows, columns)


def mlknn_row(name):
    from skmultilearn.adapt import MLkNN as ForksMLkNN

    split = make_split(load(name), REPORT_SEED)
    theirs, ours = best_times(
        lambda: (
            ForksMLkNN(k=10)
            .fit(split.X_train, sparse.csr_matrix(split.y_train))
            .predict(split.X_test)
        ),
        lambda: MLkNN().fit(split.X_train, split.y_train).predict(split.X_test),
        repeats=5,
    )
    return [name, theirs, ours, theirs / ours]


def mlknn():
    columns = ["set", "fork s", "ours s", "times as fast"]
    show("ML-kNN, fit and predict", [mlknn_row("yeast"), mlknn_row("enron")], columns)


def memory():
    rows = []
    for name in ("imdb", "delicious", "wide"):
        X, y = weak_set(name)
        for size in (len(y) // 10, len(y)):
            rows.append(
                [name, size, *fit_in_a_new_process(MCWD(random_state=0), X[:size], y[:size])]
            )
    show("MCWD().fit", rows, ["set", "rows", "s", "peak MB", "MB added by fit"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["search", "mlknn", "memory"])
    parser.add_argument("--fork", help="the folder that holds scikit-multilearn-ng")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in arguments.parts:
        if part != "mlknn":
            {"search": search, "memory": memory}[part]()
        elif arguments.fork:
            program = f"import sys; sys.path[:0] = sys.argv[1:]; import {__spec__.name} as b"
            subprocess.run(
                [sys.executable, "-c", f"{program}; b.mlknn()", arguments.fork], check=True
            )
        else:
            print("Skipping mlknn, which needs --fork.")


if __name__ == "__main__":
    main()
