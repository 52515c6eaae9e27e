"""A comparison's plots."""

from itertools import combinations

import numpy as np
import pytest

from .invented import invent, made_up

Figure = pytest.importorskip("matplotlib.figure").Figure
pytestmark = pytest.mark.slow

RIVALS = {"mcwd": 0.6, "well": 0.6, "ignore": 0.3, "complete": 0.9}
METHODS, SETS, RATES = ["a", "b", "c"], ["x", "y"], [0.2, 0.4]
VALUES = np.random.default_rng(0).random((3, 2, 2, 4))


@pytest.fixture
def comparison():
    def score(key):
        place = METHODS.index(key["method"]), SETS.index(key["dataset"]), RATES.index(key["rate"])
        return VALUES[place][key["repeat"]]

    return invent(METHODS, score, SETS, rates=RATES)


def assert_error_bars(axes, values):
    """``values`` has an axis for the lines, one for their points, and one for the splits."""
    ends = np.array([bars.get_segments() for bars in axes.collections])[..., 1]
    np.testing.assert_allclose(ends.mean(axis=2), values.mean(axis=2))
    np.testing.assert_allclose(np.ptp(ends, axis=2) / 2, values.std(axis=2, ddof=1))
    assert "standard deviation\nover 4 splits" in axes.get_legend().get_title().get_text()


@pytest.mark.parametrize(
    "options, values",
    [
        ({"kind": "rates", "dataset": "y", "methods": ["c", "a"]}, VALUES[[2, 0], 1]),
        ({"kind": "rates"}, VALUES.mean(axis=1)),
        ({"kind": "rates", "rate": 0.4}, VALUES[:, :, 1]),
        ({"rate": 0.2, "dataset": ["y", "x"], "methods": "b"}, VALUES[1:2, ::-1, 0]),
        ({}, VALUES.mean(axis=2)),
    ],
)
def test_error_bars_are_the_deviation_of_what_is_drawn(comparison, options, values):
    axes = comparison.plot(classifier="mlknn", ax=Figure().subplots(), **options)
    assert_error_bars(axes, values)
    names = [text.get_text().strip() for text in axes.get_legend().get_texts()]
    assert names == list(options.get("methods", METHODS))


def test_one_split_has_no_error_bars_and_says_so():
    axes = made_up(RIVALS, repeats=1).plot(ax=Figure().subplots())
    assert not axes.collections and "no error bars" in axes.get_legend().get_title().get_text()


def test_plots_leave_the_callers_figure_its_size():
    figure = Figure(figsize=(4, 4))
    bars, ranks = figure.subplots(2)
    made_up(RIVALS).plot(ax=bars)
    heights = [bar.get_height() for bar in bars.patches]
    assert heights == pytest.approx(list(RIVALS.values()), abs=1e-3)
    made_up(RIVALS, n_sets=2).plot(kind="ranks", classifier="mlknn", ax=ranks)
    assert "Missing labels ignored (3.00)" in ranks.texts[-1].get_text()
    assert figure.get_size_inches().tolist() == [4, 4]
    with pytest.raises(ValueError, match="two data sets"):
        made_up(RIVALS).plot(kind="ranks")


def test_lines_and_bars_differ_without_their_colours():
    comparison = made_up({f"method{i}": 0.5 for i in range(20)}, rates=RATES)
    lines = comparison.plot(kind="rates", ax=Figure().subplots()).lines
    assert len({line.get_marker() for line in lines[:12]}) == 12
    assert len({(line.get_marker(), line.get_markerfacecolor() == "white") for line in lines}) == 20

    bars = comparison.plot(ax=Figure().subplots()).patches
    looks = [(bar.get_hatch(), np.dot(bar.get_facecolor(), [0.3, 0.59, 0.11, 0])) for bar in bars]
    assert len(looks) == 20
    for (hatch, grey), (other_hatch, other_grey) in combinations(looks, 2):
        assert hatch != other_hatch or abs(grey - other_grey) > 0.15
