"""What a fitted classifier says of its own quality and precision, against fresh rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.metrics import f1_score, precision_score, recall_score

RNG = np.random.default_rng(0)
X = RNG.normal(size=(4600, 6))
TRUTH = RNG.random((4600, 6)) < expit(2.5 * X - 1)
HALF = TRUTH[:600] * (RNG.random((600, 6)) < 0.5)
NEW = slice(600, None)


def fitted(y, n_checked=0, **settings):
    answers = np.where(np.arange(600)[:, None] < n_checked, 2 * TRUTH[:600] - 1, 0)
    return PropensityClassifier(random_state=0, **settings).fit(X[:600], y * 1.0, answers=answers)


@pytest.fixture(scope="module")
def models():
    hidden = np.where(RNG.random((600, 6)) < 0.4, np.nan, TRUTH[:600])
    return {
        "complete": fitted(TRUTH[:600]),
        "missing": fitted(HALF),
        "checked": fitted(HALF, 250),
        "unknown cells": fitted(hidden, label_encoding="nan"),
    }


def as_matrix(tags):
    return np.array([np.isin(np.arange(6), row) for row in tags])


@pytest.mark.parametrize(
    ("case", "against", "n_rows"),
    [("complete", "recorded", 600), ("checked", "checked", 250), ("unknown cells", "known", None)],
)
def test_the_reported_quality_is_that_on_new_rows(models, case, against, n_rows):
    quality, predicted = models[case].quality_, models[case].predict(X[NEW])
    assert quality.against == against and n_rows in (None, quality.n_rows)
    for name, measure in {
        "precision": precision_score,
        "recall": recall_score,
        "f1": f1_score,
    }.items():
        low, high = quality.overall[[f"{name}_low", f"{name}_high"]]
        assert low - 0.01 < measure(TRUTH[NEW], predicted) < high + 0.01 < low + 0.13


def test_precision_against_recorded_tags_reads_too_low_as_it_says(models):
    quality = models["missing"].quality_
    assert "recorded tags of 600 rows" in str(quality) and "precision reads too low" in str(quality)
    real = precision_score(TRUTH[NEW], models["missing"].predict(X[NEW]))
    assert quality.overall["precision_high"] < real - 0.2


def test_rows_that_were_skipped_are_not_measured():
    y = TRUTH[:600] * (np.arange(600) < 300)[:, None]
    quality = fitted(y, untagged="skipped").quality_
    assert quality.n_rows == y.any(axis=1).sum() and quality.overall["precision"] > 0.65
    assert "if some need none, precision reads too high" in str(quality)


@pytest.mark.slow
@pytest.mark.parametrize("gaps", ["skipped rows", "unknown cells"])
def test_checked_rows_keep_a_precision_where_much_is_unknown(gaps):
    is_hidden = np.random.default_rng(2).random((600, 1 if gaps == "skipped rows" else 6)) < 0.5
    if gaps == "skipped rows":
        y, settings = TRUTH[:600] * ~is_hidden, {"untagged": "skipped"}
        with pytest.raises(ValueError, match="check about 100 rows"):
            fitted(y, **settings).predict_tags(X[NEW], precision=0.85)
    else:
        y, settings = np.where(is_hidden, np.nan, TRUTH[:600]), {"label_encoding": "nan"}
    sure = as_matrix(fitted(y, 250, **settings).predict_tags(X[NEW], precision=0.85))
    assert 0.83 < precision_score(TRUTH[NEW], sure) < 0.93


def test_a_checked_row_does_not_vouch_for_itself():
    """The tags are noise, and each is so rare that a model could learn the answers by heart."""
    rng = np.random.default_rng(1)
    truth = rng.random((200, 60)) < 0.1
    answers = np.where(np.arange(200)[:, None] < 150, 2 * truth - 1, 0)
    y = truth * (rng.random(truth.shape) < 0.3)
    model = PropensityClassifier(random_state=0).fit(X[:200], y * 1.0, answers=answers)
    assert model.quality_.against == "checked"
    assert model.quality_.overall["precision_low"] < 0.1


@pytest.mark.parametrize("case", ["complete", "checked", "unknown cells"])
@pytest.mark.parametrize("precision", [0.8, 0.9])
def test_a_precision_is_kept_on_new_rows(models, case, precision):
    sure = as_matrix(models[case].predict_tags(X[NEW], precision=precision))
    assert precision - 0.02 <= precision_score(TRUTH[NEW], sure) < precision + 0.08
    assert recall_score(TRUTH[NEW], sure) > 0.1
    assert (sure <= models[case].predict(X[NEW]).toarray()).all()


def test_a_precision_that_is_kept_anyway_changes_nothing(models):
    model = models["complete"]
    assert model.predict_tags(X[NEW], precision=0.3) == model.predict_tags(X[NEW])


@pytest.mark.parametrize(
    ("case", "precision", "message"),
    [
        (
            "missing",
            0.9,
            r"not support a precision of 0\.9\. The most.* is 0\.[3-6].*check about 100",
        ),
        ("checked", 0.9999, "not support a precision of 0.9999"),
        ("complete", 90, "a share between 0 and 1"),
        ("complete", True, "a share between 0 and 1"),
    ],
)
def test_a_precision_without_evidence_is_refused(models, case, precision, message):
    with pytest.raises(ValueError, match=message):
        models[case].predict_tags(X[NEW], precision=precision)


def test_a_tag_is_explained_by_the_feature_that_causes_it(models):
    rows = X[NEW][:20]
    explained = models["complete"].explain(rows)
    assert [list(row) for row in explained] == models["complete"].predict_tags(rows)
    clear = [
        (tag, own)
        for row, why in zip(rows, explained, strict=True)
        for tag, own in why.items()
        if row[tag] > 1
    ]
    assert len(clear) > 10 and all(own[0] == f"x{tag}" for tag, own in clear)


@pytest.mark.parametrize("n_other_words", [4, 60], ids=["short", "long"])
def test_a_tag_is_explained_by_its_word_or_its_column(n_other_words):
    rng = np.random.default_rng(0)
    filling = ["".join(rng.choice([*"bcdfghjklm"], 5)) for _ in range(200)]
    is_wet, queue = rng.random(300) < 0.4, rng.choice(["Billing", "Sales"], 300)
    texts = [
        " ".join(rng.permutation([*rng.choice(filling, n_other_words), *["WATER"] * int(wet)]))
        for wet in is_wet
    ]
    table = pd.DataFrame({"text": texts, "queue": queue, "size": rng.random(300)})
    y = pd.DataFrame({"leak": is_wet, "money": queue == "Billing", "other": rng.random(300) < 0.3})
    model = PropensityClassifier(missing_rate=0, random_state=0).fit(table[:280], y[:280])
    explained = model.explain(table[280:])
    assert {row["leak"][0] for row in explained if "leak" in row} == {"water"}
    assert {row["money"][0] for row in explained if "money" in row} == {"queue = Billing"}
