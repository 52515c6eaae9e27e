"""The public data sets, found through SKML_WEAKLABEL_DATA."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MultiLabelBinarizer

from skml_weaklabel import load_arff

NINE = ["flags", "emotions", "birds", "cal500", "scene", "yeast", "genbase", "medical", "enron"]
SIX = [
    "docred",
    "brighter-deu",
    "goemotions-rater",
    "icon-names",
    "swiss-birds",
    "attack-techniques",
]
_FILES = {
    "birds": ["birds/birds-train", "birds/birds-test"],
    "scene": ["scene/scene-train", "scene/scene-test"],
    "corel5k": ["corel5k/Corel5k-sparse"],
    "tmc2007": ["tmc2007/tmc2007-500"],
    "mediamill_small": ["mediamill/mediamill_small"],
    "imdb": ["meka/Imdb"],
}


def data_file(stem, suffix=".arff"):
    """Return the file with this path and stem, compressed or not, or skip the test."""
    folder = os.environ.get("SKML_WEAKLABEL_DATA")
    if not folder:
        pytest.skip("SKML_WEAKLABEL_DATA is not set")
    found = sorted(Path(folder).glob(f"{stem}{suffix}*"))
    if not found:
        raise FileNotFoundError(f"{stem}{suffix} is not in {folder}")
    return found[0]


@cache
def load(name):
    """Load a set, with its training and test files pooled."""
    first, *others = map(data_file, _FILES.get(name, [f"{name}/{name}"]))
    data = load_arff(first, id_columns=["protein"] if name == "genbase" else None)
    for path in others:
        more = load_arff(path, like=data)
        data = replace(data, X=np.vstack([data.X, more.X]), y=np.vstack([data.y, more.y]))
    return replace(data, name=name)


def load_text(name, *columns):
    """Return a set's texts, and a sparse matrix for each column of tags, on shared labels."""
    table = pd.read_csv(data_file(f"text/{name}", ".csv"), keep_default_na=False)
    tags = [[cell.split("|") if cell else [] for cell in table[column]] for column in columns]
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(row for rows in tags for row in rows)
    return table["text"].to_numpy(dtype=object), *map(binarizer.transform, tags)


@cache
def load_table(name, *columns):
    """Return a set's features as a frame, and a 0/1 array for each column of tags."""
    table = pd.read_csv(data_file(f"text/{name}", ".csv"), keep_default_na=False)
    tags = [[cell.split("|") if cell else [] for cell in table[column]] for column in columns]
    binarizer = MultiLabelBinarizer().fit(row for rows in tags for row in rows)
    features = table.drop(columns=["id", "tags", "full_tags", "depends"], errors="ignore")
    return features, *(binarizer.transform(rows).astype(np.int8) for rows in tags)


@cache
def tag_names(name, *columns):
    """Return the names of the columns that ``load_table`` gives."""
    table = pd.read_csv(data_file(f"text/{name}", ".csv"), keep_default_na=False)
    cells = (cell for column in columns for cell in table[column] if cell)
    return sorted({tag for cell in cells for tag in cell.split("|")})


def split_rows(n_rows, seed):
    """Return the training and test rows of a random 70/30 split."""
    return np.split(np.random.default_rng(seed).permutation(n_rows), [int(0.7 * n_rows)])
