"""How PropensityClassifier's time and memory grow, on one thread. Parts: growth, width, one_row."""

import argparse
import time

import numpy as np
import pandas as pd
from scipy import sparse

from skml_weaklabel import PropensityClassifier

from .measuring import in_a_new_process, measured, show
from .synthetic import clustered, tagged_words
from .taggers import load_compiled_code


def fit_cost(X, y):
    load_compiled_code()
    with measured() as cost:
        PropensityClassifier(random_state=0).fit(X, y)
    return cost


def show_costs(title, cases):
    """Show each case's cost, and its ratio to the first one's."""
    rows = {}
    for name, (X, y) in cases.items():
        size = {"rows": X.shape[0], "values": X.size, "positives": y.sum()}
        rows[name] = size | in_a_new_process(fit_cost, X, y, threads=1)
    table = pd.DataFrame(rows).T.drop(columns="wall s")
    for column in ("CPU s", "MB added"):
        table[f"{column}, ratio"] = table[column] / table[column].iloc[0]
    show(title, table)


def growth(n_rows):
    dense = {"usual": clustered(n_rows, 50, 30), "10x rows": clustered(10 * n_rows, 50, 30)}
    show_costs("Dense features, 30 labels", dense)
    for n_labels in (100, 20_000):
        # The positives vary while the words stay, and the reverse.
        X, y = tagged_words(n_rows, n_labels, 3, 20, 20_000)
        cases = {
            "usual": (X, y),
            "10x rows": tagged_words(10 * n_rows, n_labels, 3, 20, 20_000),
            "10x values": tagged_words(n_rows, n_labels, 3, 281, 20_000),
            "10x tags drawn": (X, tagged_words(n_rows, n_labels, 30)[1]),
        }
        show_costs(f"Sparse features, {n_labels} labels", cases)


def width(_):
    cases = {f"300 x {size}": tagged_words(300, 20, n_features=size) for size in (400, 40_000)}
    show_costs("As many stored values, in more columns", cases)


def one_row_milliseconds(X, y):
    model, times = PropensityClassifier(random_state=0).fit(X, y), []
    for row in range(50):
        one, start = X[row : row + 1], time.perf_counter()
        model.predict(one)
        times.append(1000 * (time.perf_counter() - start))
    return {"first": times[0], "median": np.median(times)}


def one_row(n_rows):
    words, y = tagged_words(n_rows, 50)
    texts = [" ".join(f"word{word}" for word in row) for row in sparse.lil_matrix(words).rows]
    cases = {
        "dense": clustered(n_rows, 50, 30),
        "sparse": (words, y),
        "raw text": (texts, y),
        "many labels": tagged_words(n_rows, 20_000, n_features=20_000),
    }
    times = {
        name: in_a_new_process(one_row_milliseconds, *case, threads=1)
        for name, case in cases.items()
    }
    show(f"Milliseconds to predict one row, after training on {n_rows}", pd.DataFrame(times).T)


PARTS = {"growth": growth, "width": width, "one_row": one_row}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--rows", type=int, default=3000, help="the usual number of rows")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.rows)
