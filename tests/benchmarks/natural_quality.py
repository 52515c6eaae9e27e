"""Quality where people left the tags out. Parts: targets, curve, empty_rows.

The method learns from `tags`. `full_tags` scores it, and plays the person who answers.
Needs ``pip install cleanlab``.
"""

import argparse
from copy import copy
from itertools import product

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve
from sklearn.model_selection import KFold

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel.metrics import f1_score

from ..real_data import load, load_text, split_rows
from .measuring import REPORT_SEED, show

NATURAL = ["docred", "brighter-deu", "goemotions-rater"]


class Split:
    def __init__(self, name, seed):
        self.cache = {}
        texts, tags, truth = load_text(name, "tags", "full_tags")
        train, test = split_rows(len(texts), seed)
        self.X, self.X_test, self.seed = list(texts[train]), list(texts[test]), seed
        self.y, self.truth, self.y_test = (
            m.toarray() for m in (tags[train], truth[train], truth[test])
        )
        n_missing = (self.truth > self.y).sum()
        self.rate = n_missing / (n_missing + self.y.sum())

    def test_f1(self, answers=None):
        model = PropensityClassifier(random_state=self.seed).fit(
            self.X, self.y, answers=answers, cache=self.cache
        )
        return f1_score(self.y_test, model.predict(self.X_test))

    def rankings(self, relevance):
        """Average precision for the missing tags, and for the wrong ones."""
        is_recorded = self.y == 1
        return {
            "AP missing": average_precision_score(
                self.truth[~is_recorded], relevance[~is_recorded]
            ),
            "AP wrong": average_precision_score(
                1 - self.truth[is_recorded], -relevance[is_recorded]
            ),
        }

    def answered(self, review, aim, n_answers, draw, slips=0.0):
        """Return a copy of the review after three rounds."""
        review, rng = copy(review), np.random.default_rng([self.seed, draw])
        review._seed, review._reasons = draw, NoReasons()
        for _ in range(3):
            asked = review.ask(n_answers // 3, aim)
            said = self.truth[asked["row"], asked["label"]] ^ (rng.random(len(asked)) < slips)
            review.tell(asked.assign(answer=said))
        return review

    def measures(self, review):
        top, (low, high) = review.missing(200), review.missing_rate_interval_ or (np.nan, np.nan)
        precision = self.truth[top["row"], top["label"]].mean()
        return {
            "completed F1": f1_score(self.truth, review.labels_),
            "top 200 gap": abs(top["probability"].mean() - precision),
            "rate": review.missing_rate_,
            "rate error": abs(review.missing_rate_ - self.rate),
            "width": high - low,
            "covered": np.nan if np.isnan(low) else float(low <= self.rate <= high),
        }


class NoReasons:
    """The simulated person reads none."""

    def explain(self, rows, labels):
        return [""] * len(rows)


def logistic(X, y, X_new):
    found = np.zeros((X_new.shape[0], y.shape[1]))
    for label in np.flatnonzero(y.any(axis=0)):
        model = LogisticRegression(C=10, solver="liblinear").fit(X, y[:, label])
        found[:, label] = model.predict_proba(X_new)[:, 1]
    return found


def baselines(split):
    """Logistic regression on word tf-idf, and cleanlab's ranking of its out-of-fold scores."""
    words = TfidfVectorizer(sublinear_tf=True)
    X, y = words.fit_transform(split.X), split.y
    held_out = np.zeros(y.shape)
    for rest, held in KFold(5).split(X):
        held_out[held] = logistic(X[rest], y[rest], X[held])
    precision, recall, cuts = precision_recall_curve(y.ravel(), held_out.ravel())
    cut = cuts[np.argmax((precision * recall / (precision + recall + 1e-12))[:-1])]
    predicted = logistic(X, y, words.transform(split.X_test)) >= cut
    quality = get_label_quality_scores(
        y.ravel(), np.column_stack([1 - held_out.ravel(), held_out.ravel()])
    )
    quality = quality.reshape(y.shape)
    flagged = np.column_stack([find_issues(*pair) for pair in zip(y.T, held_out.T, strict=True)])
    n_added = (flagged & (y == 0)).sum()
    return {
        "logistic": {"test F1": f1_score(split.y_test, predicted), **split.rankings(held_out)},
        "cleanlab": {
            **split.rankings(np.where(y == 1, quality, 1 - quality)),
            "completed F1": f1_score(split.truth, y ^ flagged),
            "rate error": abs(n_added / (n_added + y.sum()) - split.rate),
        },
        "as given": {"completed F1": f1_score(split.truth, y), "rate": split.rate},
    }


def find_issues(labels, probabilities):
    if labels.sum() < 2:
        return np.zeros(len(labels), dtype=bool)
    return find_label_issues(labels, np.column_stack([1 - probabilities, probabilities]), n_jobs=1)


def report(title, rows):
    table = pd.DataFrame(rows).groupby(["case", "set"], sort=False).mean()
    show(title, table)
    show(f"{title}: mean over the sets", table.groupby("case", sort=False).mean())


def targets(seeds, draws):
    rows = []
    for name, seed in product(NATURAL, seeds):
        split = Split(name, seed)
        review = Review(split.X, split.y, random_state=seed, cache=split.cache)
        alone = split.measures(review) | split.rankings(review.scores_)
        found = [
            *baselines(split).items(),
            ("no answers", alone | {"test F1": split.test_f1()}),
        ]
        for aim, draw in [*product(["both", "measure"], range(draws)), ("fix", 0)]:
            told = split.answered(review, aim, 300, draw)
            test = {"test F1": split.test_f1(told.answers_)} if (aim, draw) == ("both", 0) else {}
            found.append((f"300, {aim}", split.measures(told) | test))
        rows += [{"case": case, "set": name, **values} for case, values in found]
    report("Natural tags", rows)


def curve(seeds, draws):
    rows = []
    for name, seed in product(NATURAL, seeds):
        split = Split(name, seed)
        review = Review(split.X, split.y, random_state=seed, cache=split.cache)
        for n_answers, slips in [
            (0, 0),
            (30, 0),
            (99, 0),
            (300, 0),
            (999, 0),
            (300, 0.1),
            (999, 0.1),
        ]:
            for draw in range(draws if n_answers else 1):
                told = (
                    split.answered(review, "both", n_answers, draw, slips) if n_answers else review
                )
                test = {} if draw else {"test F1": split.test_f1(told.answers_)}
                case = f"{n_answers} answers, {slips:.0%} wrong"
                rows.append({"case": case, "set": name, **split.measures(told), **test})
    report("More answers", rows)


def empty_rows(seeds, draws):
    rows = []
    for seed in seeds:
        scene, birds, yeast = load("scene"), load("birds"), Split("yeast-go", seed)
        is_untagged = np.random.default_rng(seed).random(len(scene.y)) < 0.5
        labels = Review(scene.X, scene.y * ~is_untagged[:, None], random_state=seed).labels_
        from_birds = Review(birds.X, birds.y, random_state=seed).labels_
        from_yeast = Review(yeast.X, yeast.y, random_state=seed).labels_
        rows.append(
            {
                "scene, untagged rows": f1_score(scene.y[is_untagged], labels[is_untagged]),
                "scene, tagged rows": f1_score(scene.y[~is_untagged], labels[~is_untagged]),
                "birds": f1_score(birds.y, from_birds),
                "yeast-go": f1_score(yeast.truth, from_yeast),
                "yeast-go as given": f1_score(yeast.truth, yeast.y),
            }
        )
    show("Micro-F1 of the completed labels", pd.DataFrame(rows).mean().to_frame("F1"))


PARTS = {"targets": targets, "curve": curve, "empty_rows": empty_rows}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=REPORT_SEED)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--draws", type=int, default=8, help="sets of questions for each split")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](range(arguments.seed, arguments.seed + arguments.splits), arguments.draws)
