"""The worst that the propensity method does, over situations that are drawn at random.

The labels' harm is the F1 that completing them loses, against the recorded tags with the answers
written in. The tagger's harm is the test F1 that copies, a marker column or answers lose, against
the same table without them.
"""

import argparse
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from .. import situations as ways
from ..real_data import NINE, load, load_table
from .measuring import REPORT_SEED, show

TABLES = {
    "nlupp-banking": "tags",
    "goemotions": "tags",
    "blog-18f": "tags",
    "debian": "tags",
    **dict.fromkeys(["docred", "brighter-deu", "icon-names", "swiss-birds"], "full_tags"),
}
SETS = [*TABLES, *NINE, "bibtex", "corel5k", "tmc2007", "mediamill_small"]
GAPS = {
    "complete": lambda case: case,
    "complete, one class": ways.keep_one_tag_each,
    "complete, blind": ways.blind,
    "a fifth lost": partial(ways.lose, share=0.2),
    "half lost": partial(ways.lose, share=0.5),
    "rows skipped": partial(ways.skip_rows, share=0.4),
    **{scheme: partial(ways.hide, scheme=scheme) for scheme in ("cap", "obvious", "per_label")},
}
MARKERS = {
    "careless tagger": ways.careless_tagger,
    "backlog": ways.backlog,
    "equal taggers": ways.equal_taggers,
}
COPIES = {
    "three times": partial(ways.with_copies, share=1, times=2),
    "some twice": partial(ways.with_copies, share=0.1),
    "near copies": partial(ways.with_copies, share=0.3, are_exact=False),
}
ANSWERS = {
    "40 reported": partial(ways.reported, count=40),
    "20 rows mended": partial(ways.mended, count=20),
    "40 rows of one tag": partial(ways.one_topic, count=40),
    "suggestions accepted": partial(ways.accepted, count=60),
    "a new tag": ways.new_tag,
    "10 questions": partial(ways.questioned, count=10),
    "200 questions": partial(ways.questioned, count=200),
    "60 to fix": partial(ways.questioned, count=60, aim="fix"),
    "60 of another model": partial(ways.questioned_by_another_model, count=60),
    "5 rows": partial(ways.checked, count=5),
    "40 rows": partial(ways.checked, count=40),
    "20 rows to fix": partial(ways.checked, count=20, aim="fix"),
}


def complete_table(name):
    if name not in TABLES:
        return load(name).X, load(name).y
    X, y = load_table(name, TABLES[name])
    # Nobody has looked at most of debian's untagged packages.
    rows = y.any(axis=1) | (name != "debian")
    return X[rows], y[rows]


def draw(seed):
    rng = np.random.default_rng(seed)

    def one_of(names, chance=1.0):
        return rng.choice(list(names)).item() if rng.random() < chance else ""

    return {
        "seed": seed,
        "set": one_of(SETS),
        "rows": one_of([30, 60, 120, 300, 600, 1000]),
        "labels": one_of([3, 6, 20, 100]),
        "gaps": one_of(["complete", "complete", *GAPS]),
        "marker": one_of(MARKERS, 0.22),
        "copies": one_of(COPIES, 0.2),
        "answers": one_of(ANSWERS, 0.6),
        "slips": one_of([0, 0, 0.1]),
    }


def play(drawn):
    warnings.simplefilter("ignore")
    case = ways.Situation.of(
        *complete_table(drawn["set"]), drawn["rows"], drawn["seed"], drawn["labels"]
    )
    plain = case = GAPS[drawn["gaps"]](replace(case, slips=drawn["slips"]))
    if len(case.y) < 20 or len(case.y_test) < 20:
        return None
    if drawn["marker"]:
        plain, marks = MARKERS[drawn["marker"]](case)
        case = ways.with_column(plain, marks)
    if plain.y.sum() < 10:
        return None
    for name, changes in (("copies", COPIES), ("answers", ANSWERS)):
        case = changes[drawn[name]](case) if drawn[name] else case
    found = case.outcome()
    before = found if case is plain else plain.outcome()
    size = {"rows": len(plain.y), "labels": plain.y.shape[1]}
    return drawn | size | found | {"tagger's gain": found["test F1"] - before["test F1"]}


def report(table):
    for gain in ("labels' gain", "tagger's gain"):
        show(f"The worst ten by the {gain}", table.nsmallest(10, gain).set_index("seed"))
    gains = table[["labels' gain", "tagger's gain"]]
    overall = gains.describe(percentiles=[0.01, 0.05]).drop(["std", "50%"], errors="ignore")
    show("All situations", pd.concat([overall, (gains < -0.02).mean().to_frame("under -0.02").T]))
    for kind in ("gaps", "marker", "copies", "answers", "slips"):
        show(f"By {kind}", gains.groupby(table[kind]).agg(["mean", "min"]))
    show("Intervals that held the rate", table.groupby("slips")["covered"].agg(["mean", "count"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=REPORT_SEED)
    parser.add_argument("--situations", type=int, default=400)
    parser.add_argument("--out", help="a CSV file for every situation's figures")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.situations)
    played = Parallel(n_jobs=-1)(delayed(play)(draw(seed)) for seed in seeds)
    results = pd.DataFrame(filter(None, played))
    if arguments.out:
        results.to_csv(arguments.out, index=False)
    report(results)
