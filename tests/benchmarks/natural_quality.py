"""Quality where people left the tags out. Parts: rows, enough, cells, ranking, untagged, speed.

The method learns from `tags`. `full_tags` scores it, and plays the person who answers.
The part `ranking` needs ``pip install cleanlab``.
"""

import argparse
import warnings
from copy import copy
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold

from skml_weaklabel import Review
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.workflows._reviewing.advice import is_enough

from ..natural_splits import Split
from ..real_data import SIX, load, load_table
from .measuring import REPORT_SEED, best_times, show

WITH_WRONG_TAGS = ["docred", "brighter-deu", "goemotions-rater"]


def measured(split, review):
    low, high = review.missing_rate_interval_
    error = abs(review.missing_rate_ - split.rate)
    return {"covered": float(low <= split.rate <= high), "rate's error": error, "width": high - low}


def by_rows(name, seed, draws):
    split = Split(name, seed)
    review = split.review()
    alone = {"as given": f1_score(split.truth, split.y), **split.quality()}
    told = split.checked(copy(review), 100)
    found = alone | {
        f"{key}, 100 rows": value for key, value in split.quality(told.answers_).items()
    }
    found["completed, 100 rows, no new fit"] = f1_score(split.truth, told.labels_)
    samples = [measured(split, split.checked(copy(review), 100, draw)) for draw in range(draws)]
    return {"set": name, **found, **pd.DataFrame(samples).mean()}


def rows(seeds, draws):
    table = each_split(by_rows, SIX, seeds, draws)
    means = with_mean(table.groupby("set", sort=False).mean())
    show(f"100 checked rows; {draws * len(seeds)} draws a set", means.T)
    gains = {
        "completing": table["completed"] - table["as given"],
        "answers to the tagger": table["test, 100 rows"] - table["test"],
    }
    by_set = pd.DataFrame(gains).groupby(table["set"], sort=False).agg(["mean", "min"])
    show("Gains, over the splits and on the worst one", by_set)


def until_enough(name, seed, draws):
    split, found = Split(name, seed), []
    review = split.review()
    for draw in range(draws):
        for n_rows in range(10, len(split.y) + 1, 10):
            told = split.checked(copy(review), n_rows, draw)
            if is_enough(n_rows, told.missing_rate_interval_ or (0, 1)):
                break
        found.append({"rows": n_rows, **measured(split, told)})
    return {"set": name, **pd.DataFrame(found).mean()}


def enough(seeds, draws):
    """Stopping when the interval is narrow could favour the samples in which it is too narrow."""
    table = each_split(until_enough, SIX, seeds, draws).groupby("set", sort=False).mean()
    show(f"Rows until review says enough; {draws * len(seeds)} draws a set", with_mean(table).T)


def by_cells(name, seed, draws):
    split = Split(name, seed)
    scores = split.review()._posterior.recording.scores.recorded
    found = []
    for draw, slips in product(range(max(draws // 4, 1)), (0, 0.1)):
        # Only the seed draws other questions. Given scores spare each draw a fit and its reasons.
        review = Review(None, split.y.astype(float), probabilities=scores, random_state=draw)
        rng = np.random.default_rng([seed, draw])
        for _ in range(3):
            asked = review.ask(100)
            said = split.truth[asked["row"], asked["label"]] ^ (rng.random(len(asked)) < slips)
            review.tell(asked.assign(answer=said))
        completed = f1_score(split.truth, review.labels_)
        found.append(
            {"set": name, "slips": slips, "completed": completed, **measured(split, review)}
        )
    return found


def cells(seeds, draws):
    runs = (delayed(by_cells)(name, seed, draws) for name, seed in product(SIX, seeds))
    table = pd.DataFrame([row for found in Parallel(n_jobs=-1)(runs) for row in found])
    show("300 single answers, by set", table.groupby(["slips", "set"], sort=False).mean())
    show("300 single answers", table.drop(columns="set").groupby("slips").mean())


def by_ranking(name, seed, _):
    from cleanlab.rank import get_label_quality_scores

    split = Split(name, seed)
    X, y = TfidfVectorizer(sublinear_tf=True).fit_transform(split.X["text"]), split.y
    logistic = np.zeros(y.shape)
    for rest, held in KFold(5).split(X):
        for label in np.flatnonzero(y[rest].any(axis=0)):
            model = LogisticRegression(C=10, solver="liblinear").fit(X[rest], y[rest, label])
            logistic[held, label] = model.predict_proba(X[held])[:, 1]
    both = np.column_stack([1 - logistic.ravel(), logistic.ravel()])
    quality = get_label_quality_scores(y.ravel(), both).reshape(y.shape)
    rankings = {"cleanlab": np.where(y, quality, 1 - quality), "ours": split.review().scores_}
    found = {"set": name}
    for who, scores in rankings.items():
        found[f"missing, {who}"] = average_precision_score(split.truth[y == 0], scores[y == 0])
        found[f"wrong, {who}"] = average_precision_score(1 - split.truth[y == 1], -scores[y == 1])
    return found


def ranking(seeds, draws):
    table = each_split(by_ranking, WITH_WRONG_TAGS, seeds, draws)
    show("Average precision without answers", with_mean(table.groupby("set", sort=False).mean()))


def by_scene(seed):
    scene = load("scene")
    is_skipped = np.random.default_rng(seed).random(len(scene.y)) < 0.5
    labels = Review(scene.X, 1.0 * scene.y * ~is_skipped[:, None], random_state=seed).labels_
    parts = {"skipped rows": is_skipped, "tagged rows": ~is_skipped}
    return {name: f1_score(scene.y[own], labels[own]) for name, own in parts.items()}


def by_debian(seed):
    X, y = load_table("debian", "tags")
    some = np.random.default_rng(seed).permutation(len(y))[:3000]
    X, y, cache = X.iloc[some][["text"]], y[some].astype(float), {}
    reviews = {
        meaning: Review(X, y, untagged=meaning, random_state=seed, cache=cache)
        for meaning in ("auto", "skipped")
    }
    # The untagged packages have no truth, so each is given the tags of the likest tagged one.
    words, is_tagged = TfidfVectorizer().fit_transform(X["text"]), y.any(axis=1)
    asked = reviews["auto"].ask_rows(30)
    likest = (words[asked["row"]] @ words[is_tagged].T).toarray().argmax(axis=1)
    tags = [np.flatnonzero(own) for own in y[is_tagged][likest]]
    reviews["30 checked rows"] = copy(reviews["auto"]).tell_rows(asked.assign(tags=tags))
    return {name: own.labels_[~is_tagged].any(axis=1).mean() for name, own in reviews.items()}


def untagged(seeds, draws):
    scenes = Parallel(n_jobs=-1)(map(delayed(by_scene), range(seeds[0], seeds[0] + 10)))
    show("scene, half untagged: F1 over ten seeds", pd.DataFrame(scenes).agg(["mean", "min"]))
    debians = Parallel(n_jobs=-1)(map(delayed(by_debian), seeds))
    show("debian: untagged rows that get tags", pd.DataFrame(debians).agg(["mean", "min"]))


def speed(seeds, draws):
    split = Split("docred", seeds[0])
    review = split.checked(split.review(), 100)
    (seconds,) = best_times(lambda: split.checked(review, 1).labels_)
    print(f"docred: one more row asked, told and the labels completed in {seconds:.2f} s")


def each_split(measure, names, seeds, draws):
    runs = (delayed(measure)(name, seed, draws) for name, seed in product(names, seeds))
    return pd.DataFrame(Parallel(n_jobs=-1)(runs))


def with_mean(table):
    return pd.concat([table, table.mean().to_frame("mean").T])


PARTS = {part.__name__: part for part in (rows, enough, cells, ranking, untagged, speed)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=REPORT_SEED)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--draws", type=int, default=60, help="samples for each split")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](range(arguments.seed, arguments.seed + arguments.splits), arguments.draws)
