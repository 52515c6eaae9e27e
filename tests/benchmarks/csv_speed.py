"""How long ``load`` takes for a CSV file of 5 million numbers, beside ``pandas.read_csv``.

python -m tests.benchmarks.csv_speed
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from skml_weaklabel import load

from .measuring import best_times, show

N_NUMBERS, MOST_TIMES_PANDAS = 5_000_000, 4
CASES = {
    "10 columns": {"width": 10},
    "100 columns": {},
    "1,000 columns": {"width": 1000},
    "all 17 digits": {"digits": 17},
    "whole numbers": {"digits": 0},
    "a tenth empty": {"share_empty": 0.1},
    "decimal commas": {"sep": ";", "decimal": ","},
    "beside quoted text": {"has_text": True},
}


def measure(path, width=100, digits=5, share_empty=0, has_text=False, **dialect):
    random = np.random.default_rng(0)
    numbers = random.normal(scale=10, size=(N_NUMBERS // width, width)).round(digits)
    numbers[random.random(numbers.shape) < share_empty] = np.nan
    frame = pd.DataFrame(numbers if digits else numbers.astype(int)).add_prefix("x")
    frame.insert(0, "id", frame.index)
    if has_text:
        frame["text"] = [f'Row {i}, which says "hello"' for i in frame.index]
    frame["tags"] = random.choice(["a", "b", "a|c", ""], len(frame))
    frame.to_csv(path, index=False, **dialect)
    np.testing.assert_array_equal(load(path).X.iloc[:, :width], numbers)
    theirs, ours = best_times(partial(pd.read_csv, path, **dialect), partial(load, path), repeats=5)
    return theirs, ours, ours / theirs


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = [(name, *measure(Path(folder, "t.csv"), **case)) for name, case in CASES.items()]
    show("Seconds for 5 million numbers", rows, ["case", "pandas", "load", "ratio"])
    return int(any(row[-1] > MOST_TIMES_PANDAS for row in rows))


if __name__ == "__main__":
    sys.exit(main())
