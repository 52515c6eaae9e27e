"""What the tags' meaning and a judge add.

Parts: names, nine, vectors, unsaid, new_tag, judge, real_judge. The methods learn from `tags`, and
the fuller truth scores them and plays the person. `vectors`, `new_tag` and `real_judge` need the
embed extra, and download their models.
"""

import argparse
import tempfile
import warnings
from copy import copy
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.recovery import PropensityRecoverer

from ..natural_splits import Split
from ..real_data import NINE, SIX, load, split_rows
from .measuring import REPORT_SEED, show

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BUDGET, REAL_BUDGET = 2000, 1000
NAMINGS = ["none", "own", "shuffled", "meaningless"]
REALLY_JUDGED = ["goemotions-rater", "icon-names"]


def renamed(names, naming, seed):
    return {
        "none": list(range(len(names))),
        "own": names,
        "shuffled": [names[at] for at in np.random.default_rng(seed).permutation(len(names))],
        "meaningless": [f"class{number}" for number in range(len(names))],
    }[naming]


def after_checking(split, **settings):
    """Return the quality of a fit with 100 checked rows, and the ranking before that fit."""
    alone = split.review(**settings)
    review = split.checked(copy(alone), 100)
    recoverer, tagger = (
        split.fitted(cls, review.answers_, **settings)
        for cls in (PropensityRecoverer, PropensityClassifier)
    )
    return {
        "AP, no answers": split.precision_on_unchecked(alone.scores_, alone.answers_),
        "AP, no new fit": split.precision_on_unchecked(review.scores_, review.answers_),
        "AP": split.precision_on_unchecked(recoverer.scores_, review.answers_),
        "completed F1": f1_score(split.truth, recoverer.labels_),
        "test F1": f1_score(split.y_test, tagger.predict(split.X_test)),
    }


def by_naming(name, seed):
    split, found = Split(name, seed), []
    own_names = split.names
    for naming in NAMINGS:
        split.names = renamed(own_names, naming, seed)
        found.append({"set": name, "names": naming, **after_checking(split)})
    return found


def names(seeds):
    table = run_all(by_naming, product(SIX, seeds))
    show("100 checked rows, by set", table.groupby(["set", "names"], sort=False).mean())
    show("100 checked rows", table.drop(columns="set").groupby("names", sort=False).mean())


def by_naming_numbers(name, seed):
    data, cache, found = load(name), {}, []
    train, test = split_rows(len(data.y), seed)
    weak = hide_labels(data.y[train], "positives", rate=0.5, random_state=seed)
    for naming in ("none", "shuffled", "meaningless"):
        y = pd.DataFrame(weak, columns=renamed(list(data.label_names), naming, seed))
        tagger = PropensityClassifier(random_state=seed).fit(data.X[train], y, cache=cache)
        test_f1 = f1_score(data.y[test], tagger.predict(data.X[test]))
        found.append({"names": naming, "test F1": test_f1})
    return found


def nine(seeds):
    table = run_all(by_naming_numbers, product(NINE, seeds))
    show("The nine sets, half hidden", table.groupby("names", sort=False).mean())


def by_vectors(embed, seed):
    banking = Split("nlupp-banking", seed)
    banking.y = hide_labels(banking.truth, "positives", rate=0.5, random_state=seed)
    predicted = banking.fitted(PropensityClassifier, embed=embed).predict(banking.X_test)
    icons = after_checking(Split("icon-names", seed), embed=embed)
    found = {f"icon-names, {measure}": value for measure, value in icons.items()}
    half = {"nlupp-banking, half hidden, test F1": f1_score(banking.y_test, predicted)}
    return [{"embed": embed or "none"} | found | half]


def vectors(seeds):
    table = run_all(by_vectors, product([None, MINILM], seeds))
    show("With and without vectors", table.groupby("embed", sort=False).mean().T)


def by_unsaid(name, tag, naming, seed):
    """People seldom give one tag, or any if ``tag`` is None, where the text already says it."""
    split = Split(name, seed)
    texts, is_hit = split.X["text"].str.lower(), [tag in (own, None) for own in split.names]
    is_said = np.column_stack([texts.str.contains(own, regex=False) for own in split.names])
    is_lost = is_said & is_hit & (np.random.default_rng(seed).random(is_said.shape) < 0.9)
    split.y, split.names = split.truth * ~is_lost, renamed(split.names, naming, seed)
    lost, reviews = split.truth > split.y, {"100 rows": split.checked(split.review(), 100)}
    ways = {"60 answers": {}}
    if tag:
        ways["60 answers about it"] = {"label": split.names[is_hit.index(True)]}
    for how, only in ways.items():
        review = reviews[how] = split.review()
        for _ in range(3):
            asked = review.ask(20, "fix", **only)
            review.tell(asked.assign(answer=split.truth_of(asked)))
    found = []
    for how, review in reviews.items():
        completed = split.fitted(PropensityRecoverer, review.answers_).labels_
        is_open = review.answers_.toarray() == 0
        found.append(
            {"tag": tag or "all", "after": how, "names": naming, "lost": lost.sum()}
            | {"answered": (lost & ~is_open).sum(), "added": completed[lost & is_open].sum()}
            | {"wrongly added": (completed > split.truth).sum()}
        )
    return found


def unsaid(seeds):
    cases = [("goemotions-rater", "love"), ("nlupp-banking", None)]
    table = run_all(by_unsaid, [(*c, *rest) for c in cases for rest in product(NAMINGS[:2], seeds)])
    show("Tags left out where the text says them", table.groupby(["tag", "after", "names"]).mean())


def by_new_tag(label, seed):
    split = Split("nlupp-banking", seed)
    tag, truth, test = split.names[label], split.truth[:, label], split.y_test[:, label]
    if not truth.any():
        return []
    y, guide = split.frame().drop(columns=tag), pd.DataFrame({"tag": [tag]})
    settings = {"guide": guide, "embed": MINILM, "random_state": seed}
    review = Review(split.X, y, **settings)
    found = {"at once": average_precision_score(truth, review.scores_[:, -1])}
    for _ in range(3):
        asked = review.ask(10, "fix", label=tag)
        review.tell(asked.assign(answer=truth[asked["row"]]))
    scores, is_open = review.scores_[:, -1], review.answers_[:, -1].toarray().ravel() == 0
    found["30 answers"] = average_precision_score(truth, scores)
    found["30 answers, F1"] = f1_score(truth[:, None], review.labels_[:, -1:])
    if truth[is_open].any():
        found["30 answers, other rows"] = average_precision_score(truth[is_open], scores[is_open])
    if test.any():
        tagger = PropensityClassifier(sparse_output=False, **settings)
        tagger.fit(split.X, y, answers=review.answers_)
        chances = tagger.predict_proba(split.X_test)[:, -1]
        found["30 answers, test rows"] = average_precision_score(test, chances)
    return [found]


def new_tag(seeds):
    n_tags = len(Split("nlupp-banking", 0).names)
    table = run_all(by_new_tag, product(range(n_tags), seeds))
    show("A tag on no row: average precision, the mean over tags", table.agg(["mean", "count"]).T)


def by_judge(name, seed):
    split = Split(name, seed)
    plain = split.checked(split.review(), 100)
    alone = split.fitted(PropensityRecoverer, plain.answers_)
    chance = np.random.default_rng([seed, 1]).random(split.truth.shape)
    judges = {
        "85% right": split.truth ^ (chance > 0.85),
        "random": chance > 0.5,
        "yes": chance >= 0,
    }
    found = []
    for kind, said in judges.items():
        settings = {"judge": split.judge_of(said), "judge_budget": BUDGET}
        judged = split.fitted(PropensityRecoverer, plain.answers_, **settings)
        early = split.review(**settings)
        gains = {
            "gain": (judged.labels_, alone.labels_),
            "gain, no answers": (early.labels_, split.review().labels_),
            "gain, asked before the rows": (split.checked(copy(early), 100).labels_, plain.labels_),
        }
        low, high = judged.missing_rate_interval_
        found.append(
            {"set": name, "judge": kind}
            | {
                how: f1_score(split.truth, after) - f1_score(split.truth, before)
                for how, (after, before) in gains.items()
            }
            | {"interval holds": low <= split.rate <= high}
            | {"interval as without": (low, high) == alone.missing_rate_interval_}
        )
    return found


def judge(seeds):
    table = run_all(by_judge, product(SIX, seeds))
    show("Simulated judges: completed F1", table.groupby(["judge", "set"], sort=False).mean())
    show("Over the six", table.drop(columns="set").groupby("judge", sort=False).agg("mean").T)
    show("The least gain of any split", table.groupby("judge", sort=False)["gain"].min())


def real_judge(seeds):
    from .judge_server import MODEL, judge_server

    found = []
    with judge_server() as url, tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "judge-answers.csv")
        settings = {"judge": url, "judge_model": MODEL, "judge_budget": REAL_BUDGET}
        for name, seed in product(REALLY_JUDGED, seeds):
            split = Split(name, seed)
            answers, line = split.checked(split.review(), 100).answers_, {"set": name}
            for how, own in {"without": {}, "with": settings | {"judge_answers": saved}}.items():
                fitted = split.fitted(PropensityRecoverer, answers, **own)
                line[f"AP {how}"] = split.precision_on_unchecked(fitted.scores_, answers)
                line[f"completed F1 {how}"] = f1_score(split.truth, fitted.labels_)
            print(name, seed, fitted.assumptions_[-1], flush=True)
            found.append(line)
            saved.unlink()
    show(f"{MODEL} as the judge", pd.DataFrame(found).groupby("set", sort=False).mean())


def run_all(measure, cases):
    runs = Parallel(n_jobs=-1)(delayed(quietly)(measure, *case) for case in cases)
    return pd.DataFrame([line for lines in runs for line in lines])


def quietly(measure, *case):
    with warnings.catch_warnings(action="ignore"):
        return measure(*case)


PARTS = {part.__name__: part for part in (names, nine, vectors, unsaid, new_tag, judge, real_judge)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=REPORT_SEED)
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts:
        quietly(PARTS[part], range(arguments.seed, arguments.seed + arguments.splits))
