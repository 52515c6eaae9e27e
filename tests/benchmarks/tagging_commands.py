"""What the commands alone reach on nlupp-banking, with half the training tags hidden.

python -m tests.benchmarks.tagging_commands [--embed MODEL] [SEED ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def tags_in(cell):
    return cell.split("|") if cell else []


def micro_f1(true_cells, found_cells):
    true, found = (
        {(row, tag) for row, cell in enumerate(cells) for tag in tags_in(cell)}
        for cells in (true_cells, found_cells)
    )
    return 2 * len(true & found) / (len(true) + len(found))


def measure(table, seed, flags, folder):
    def run(command):
        program = [sys.executable, "-m", "skml_weaklabel", *command.split(), *flags]
        subprocess.run(program, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    rng = np.random.default_rng(seed)
    order, cut = rng.permutation(len(table)), round(0.7 * len(table))
    train, test = table.iloc[order[:cut]], table.iloc[order[cut:]]
    weak = ["|".join(t for t in tags_in(cell) if rng.random() < 0.5) for cell in train["tags"]]
    train.assign(tags=weak).to_csv(folder / "train.csv", index=False)
    test.drop(columns="tags").to_csv(folder / "test.csv", index=False)

    run("recover train.csv --labels tags -o completed.csv")
    run("train train.csv --labels tags -o tagger.skml")
    run("predict tagger.skml test.csv -o tagged.csv")
    return {
        "training tags as given": micro_f1(train["tags"], weak),
        "after recover": micro_f1(train["tags"], read(folder / "completed.csv")["tags"]),
        "predict on test rows": micro_f1(test["tags"], read(folder / "tagged.csv")["predicted"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[1000, 1001, 1002])
    parser.add_argument("--embed")
    arguments = parser.parse_args()
    flags = ["--embed", arguments.embed] if arguments.embed else []
    table = read(Path(os.environ["SKML_WEAKLABEL_DATA"]) / "text/nlupp-banking.csv.gz")
    figures = {}
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            figures[f"seed {seed}"] = measure(table, seed, flags, Path(folder))
    by_seed = pd.DataFrame(figures)
    print(by_seed.assign(mean=by_seed.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main()
