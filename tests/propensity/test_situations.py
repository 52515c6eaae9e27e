"""Ordinary situations in which a method that acts on its guesses goes badly wrong."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.dataset import make_digit_mosaics

from .. import situations as ways
from ..real_data import load_table

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Some answers look picked")]


@cache
def table(name):
    if name == "mosaics":
        data = make_digit_mosaics(800, random_state=0)
        return data.X, data.y
    return load_table(name, "tags")


@pytest.fixture(params=["mosaics", "nlupp-banking"])
def start(request):
    return lambda n_rows=500, n_labels=None, seed=0: ways.Situation.of(
        *table(request.param), n_rows, seed, n_labels
    )


@pytest.mark.parametrize("answer", [ways.reported, ways.mended])
def test_corrections_do_not_harm_the_tagger(start, answer):
    case = ways.lose(start(), 0.1)
    assert answer(case, 40).outcome()["test F1"] > case.outcome()["test F1"] - 0.02


def test_mending_predicted_rows_does_not_harm_the_tagger(start):
    case = start()
    tagger = PropensityClassifier(sparse_output=False, random_state=0).fit(
        case.X[:440], case.y[:440]
    )
    y = np.vstack([case.y[:440], tagger.predict(case.X[440:])])
    mended = replace(case, y=y, answers=case.truth - y)
    assert mended.outcome()["test F1"] > case.outcome()["test F1"] - 0.02


def test_a_new_tag_is_learned_from_answers(start):
    case = start(n_labels=4)
    assert ways.new_tag(case).outcome()["test F1"] > case.outcome()["test F1"] - 0.02


@pytest.mark.parametrize("answer", [ways.questioned, ways.checked])
def test_a_few_answers_leave_a_complete_table_complete(start, answer):
    assert answer(start(), 10).outcome()["false added"] < 0.03


def test_features_that_say_nothing_add_nothing(start):
    assert ways.blind(start(300, 6)).outcome()["false added"] < 0.03


def test_small_complete_tables_stay_complete(start):
    assert np.mean([start(30, 6, seed).outcome()["false added"] for seed in range(5)]) < 0.03


@pytest.mark.parametrize("copies", [(1, 2, True), (0.2, 1, False)], ids=["exact", "near"])
def test_copies_do_not_stop_recovery(start, copies):
    case = ways.lose(start(), 0.4)
    gain = case.outcome()["labels' gain"]
    assert ways.with_copies(case, *copies).outcome()["labels' gain"] > 0.7 * gain > 0.02


@pytest.mark.parametrize("habit", [ways.careless_tagger, ways.backlog])
def test_a_marker_column_stops_neither_recovery_nor_tagging(start, habit):
    case, marks = habit(start())
    plain, marked = case.outcome(), ways.with_column(case, marks).outcome()
    assert marked["labels' gain"] > max(0.9 * plain["labels' gain"], 0.03)
    assert marked["test F1"] > plain["test F1"] - 0.02


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_tells_nothing_changes_nothing(start, seed):
    case, marks = ways.equal_taggers(ways.lose(start(600, 3, seed), 0.5))
    assert ways.with_column(case, marks).outcome()["test F1"] > case.outcome()["test F1"] - 0.04
