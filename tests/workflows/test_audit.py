"""The audit and its report."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from skml_weaklabel.dataset import Sample, load
from skml_weaklabel.workflows import audit, example, suggest
from skml_weaklabel.workflows._audit import calibration_groups, percent, report
from skml_weaklabel.workflows._session import Session

from ..browser import AWKWARD_TEXTS, scrolls_sideways, visit
from .answering import check_truthfully


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    return example(tmp_path_factory.mktemp("audit"))[0]


@pytest.fixture(scope="module")
def unanswered(tickets):
    path = tickets.with_name("before.html")
    return audit(tickets, path, top=7), path


@pytest.fixture(scope="module")
def answered(tickets):
    answers, path = tickets.with_name("rows.csv"), tickets.with_name("after.html")
    check_truthfully(suggest(tickets, aim="rows", top=40).table).to_csv(answers, index=False)
    return audit(tickets, path, answers=answers), path


def section(path, name):
    html = path.read_text(encoding="utf-8")
    return Markup(re.search(f'<section id="{name}".*?</section>', html, re.DOTALL)[0]).striptags()


def test_without_a_sample_no_rate_is_stated(unanswered):
    result, path = unanswered
    assert "not measured" in section(path, "rate")
    assert not re.search(r"\d missing|% of the true|interval", section(path, "rate"))
    assert result.review.assumptions_[0] in section(path, "rate")
    assert re.findall(r"[\d%]+", section(path, "labels")) == ["23", "21", "20", "18", "17", "15"]
    assert "suggest tickets.csv --aim rows --top 100 -o rows" in section(path, "next")
    assert "takes answers" in section(path, "calibration")
    assert result.answers_needed == result.rows_needed == {}


def test_corrections_measure_nothing_and_a_stated_rate_is_called_so(tickets, tmp_path):
    (answers := tmp_path / "a.csv").write_text("id,label,answer\nT010,heating,yes\n")
    audit(tickets, path := tmp_path / "a.html", answers=answers)
    assert "not measured" in section(path, "rate") and "answers stand" in section(path, "rate")
    assert "114 recorded tags, 1 single answer<" in path.read_text("utf-8")
    audit(tickets, path := tmp_path / "b.html", missing_rate=0.25)
    assert "As stated, 25% of the true tags" in section(path, "rate")
    assert "Share missing" in section(path, "labels") and "interval" not in section(path, "labels")


def test_with_a_sample_the_report_states_the_reviews_figures(answered):
    result, path = answered
    low, high = result.review.missing_rate_interval_
    assert "114 recorded tags, 40 checked rows<" in path.read_text("utf-8")
    assert f"between {low:.0%} and {high:.0%}" in section(path, "rate")
    assert result.by_label["missing"].is_monotonic_decreasing
    for label in result.review.by_label().itertuples():
        figures = f"{label.missing:.0f}{percent(label.missing_rate)}"
        interval = f"{percent(label.low)}\N{EN DASH}{percent(label.high)}"
        assert f"{label.label}{label.recorded} {figures} {interval}" in section(path, "labels")
    widths, counts = zip(*result.rows_needed.items(), strict=True)
    assert max(widths) < high - low and list(counts) == sorted(counts) and result.answers_needed
    assert f"about {counts[0]:,}" in section(path, "next")
    assert f"rows.csv --aim rows --top {counts[0]} -o rows-2.csv" in section(path, "next")


@pytest.mark.parametrize(("name", "recorded"), [("missing", 0), ("suspect", 1)])
def test_the_listed_tags_come_with_their_text_and_reason(unanswered, name, recorded):
    result, path = unanswered
    table, shown = getattr(result, name), section(path, name)
    assert table["recorded"].tolist() == [recorded] * 7
    for cell in table.itertuples():
        assert f"{cell.label} {percent(cell.probability)} likely to apply {cell.text}" in shown
        assert cell.reason in shown


def test_calibration_groups_worked_by_hand():
    groups = calibration_groups(
        pd.DataFrame(
            {
                "recorded": [False] * 40 + [True] * 50,
                "probability": [0.1, 0.3] * 10 + [0.8] * 20 + [0.9] * 50,
                "answer": [True] * 5 + [False] * 25 + [True] * 60,
            }
        )
    )
    figures = [[g["recorded"], g["answers"], g["stated"], g["observed"]] for g in groups]
    assert np.allclose(figures, [[0, 20, 0.2, 0.25], [0, 20, 0.8, 0.5], [1, 50, 0.9, 1]])
    assert (groups[1]["low"], groups[1]["high"]) == pytest.approx((0.299, 0.701), abs=1e-3)


def test_cells_near_zero_drown_no_others():
    stated, answers = [0.001] * 9000 + [0.4] * 4 + [0.6] * 6, [False] * 9005 + [True] * 5
    cells = pd.DataFrame({"recorded": False, "probability": stated, "answer": answers})
    figures = [[g["answers"], g["stated"], g["observed"]] for g in calibration_groups(cells)]
    assert np.allclose(figures, [[9000, 0.001, 0], [10, 0.52, 0.5]])


def test_rounding_claims_no_certainty():
    shares = [0, 0.005, 0.37, 0.996, 1, np.nan]
    assert list(map(percent, shares)) == ["0%", "<1%", "37%", ">99%", "100%", "n/a"]


def test_a_bad_output_is_refused_before_any_work(tickets, tmp_path):
    earlier = tmp_path / "audit.html"
    earlier.write_text("earlier")
    with pytest.raises(FileExistsError, match="exists"):
        audit(tickets, earlier, on_load=pytest.fail)
    with pytest.raises(ValueError, match=r"needs the suffix \.html"):
        audit(tickets, tmp_path / "audit.csv", on_load=pytest.fail)
    with pytest.raises(ValueError, match="top"):
        audit(tickets, top=0, on_load=pytest.fail)
    assert earlier.read_text() == "earlier"


@pytest.mark.slow
@pytest.mark.browser
def test_on_a_phone_text_stays_text_and_the_plot_is_drawn_to_scale(phone, tickets, answered):
    result, data = answered[0], load(tickets)
    texts = np.resize(np.array(AWKWARD_TEXTS, dtype=object), len(data.X))
    cells = result.missing.head(5).assign(row=range(5), label="<b>x</b>", reason="<i>so</i>")
    awkward = replace(
        result,
        data=replace(data, X=data.X.assign(text=texts)),
        missing=cells,
        by_label=result.by_label.assign(label="<b>" + "x" * 200),
    )
    path = tickets.with_name("awkward.html")
    session = Session("<script>.csv", {})
    session._sample = Sample.of_all(data)
    path.write_text(report(session, awkward), encoding="utf-8")
    page = visit(phone, path)
    assert page.title() == "Audit of <script>.csv"
    assert page.locator("#missing .text").all_text_contents() == AWKWARD_TEXTS
    assert page.locator("b, i, img, script").count() == 0
    assert not scrolls_sideways(page)

    boxes = "shapes => shapes.map(s => s.getBoundingClientRect().toJSON())"
    (square,) = page.locator("#plot .ideal").evaluate_all(boxes)
    drawn = [
        [box["x"] + box["width"] / 2 - square["x"], square["bottom"] - box["y"] - box["height"] / 2]
        for box in page.locator("#plot .point").evaluate_all(boxes)
    ]
    groups = calibration_groups(result.review.calibration())
    expected = [[group["stated"], group["observed"]] for group in groups]
    assert np.allclose(np.divide(drawn, square["width"]), expected, atol=0.01)
