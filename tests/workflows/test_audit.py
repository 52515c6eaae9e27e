"""The audit and its report."""

import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Sample, load
from skml_weaklabel.workflows import _audit, audit, example, suggest
from skml_weaklabel.workflows._audit import calibration_groups, percent, report
from skml_weaklabel.workflows._session import Session

from ..browser import AWKWARD_TEXTS, scrolls_sideways, visit, watched_profile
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


def commands(path, way):
    part = re.search(f'id="{way}".*?(<details|</section)', path.read_text("utf-8"), re.DOTALL)[0]
    return [Markup(code).striptags() for code in re.findall('"><code>(.*?)</code>', part)]


def changed_report(path, tickets, result, texts=None, **fields):
    data = load(tickets)
    if texts is not None:
        column = np.resize(np.array(texts, dtype=object), len(data.X))
        fields["data"] = replace(data, X=data.X.assign(text=column))
    session = Session("<script>.csv", {"ignore": "a long name " * 12})
    session._loaded = Sample.of_all(data)
    path.write_text(report(session, replace(result, **fields), path, 20), encoding="utf-8")
    return path


def many_labels(result, n):
    rows = result.by_label.iloc[np.zeros(n, dtype=int)]
    return rows.assign(label=[f"tag{i:04}" for i in range(n)], recorded=3, missing=2.0)


def test_without_a_sample_no_rate_is_stated(unanswered):
    result, path = unanswered
    assert "not measured" in section(path, "rate")
    assert not re.search(r"\d missing|% of the true|interval", section(path, "rate"))
    assert result.review.assumptions_[0] in section(path, "rate")
    assert re.findall(r"[\d%]+", section(path, "labels")) == ["23", "21", "20", "18", "17", "15"]
    assert "tickets.csv --aim rows --top 100 -o rows" in section(path, "next")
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


@pytest.mark.slow
def test_pasted_commands_read_the_data_as_the_report_did(tickets, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my data").mkdir()
    pd.read_csv(tickets).assign(leak=lambda table: table["tags"]).to_csv(
        "my data/t.csv", index=False
    )
    Path("my data/rows.csv").write_text("id,label,answer\nT010,heating,yes\n")
    given = "'my data/t.csv' --ignore leak --untagged empty --answers 'my data/rows.csv'"
    assert main(shlex.split(f"audit {given} --top 3 -o audit.html")) == 0
    page = Path("audit.html")
    assert commands(page, "browser") == [
        f"skml-weaklabel review {given} --answers answers.csv",
        f"skml-weaklabel audit {given} --answers answers.csv --top 3 -o audit-2.html",
        f"skml-weaklabel recover {given} --answers answers.csv -o t-recovered.csv",
        f"skml-weaklabel train {given} --answers answers.csv -o tagger.skml",
    ]
    assert commands(page, "as-it-is") == [
        f"skml-weaklabel recover {given} -o t-recovered.csv",
        f"skml-weaklabel train {given} -o tagger.skml",
    ]
    sample, *others = (shlex.split(line)[1:] for line in commands(page, "spreadsheet"))
    assert main(sample) == 0
    check_truthfully(pd.read_csv("rows-2.csv").head(30)).to_csv("rows-2.csv", index=False)
    for words in others:
        capsys.readouterr()
        assert main(words) == 0
        assert re.search("ignored +leak", capsys.readouterr().out)
    assert "30 checked rows" in Path("audit-2.html").read_text("utf-8")


def test_review_goes_on_in_its_own_file(tickets, tmp_path):
    own = tmp_path / "own.csv"
    own.write_text("id,label,answer,tags,new_tags\nT010,heating,yes,,\n")
    audit(tickets, path := tmp_path / "a.html", answers=own)
    assert [line.count("--answers") for line in commands(path, "browser")] == [1, 1, 1, 1]
    assert [line.count("--answers") for line in commands(path, "spreadsheet")] == [1, 2, 2, 2]


def test_the_report_says_what_no_command_can_repeat(tickets, tmp_path, unanswered):
    audit(tickets, path := tmp_path / "a.html", like=load(tickets))
    assert "no flag can state what this audit was given as like." in section(path, "next")
    assert "no flag" not in section(unanswered[1], "next")


@pytest.mark.parametrize(
    "text", ["word " * 20_000, "w" * 100_000, "w\n" * 50_000], ids=["words", "one word", "lines"]
)
def test_a_long_text_is_shown_as_an_excerpt(tickets, unanswered, tmp_path, text):
    result, plain = unanswered
    cells = result.missing.assign(reason=text)
    path = changed_report(tmp_path / "a.html", tickets, result, [text], missing=cells)
    assert path.stat().st_size < plain.stat().st_size + 40_000
    excerpts = re.findall(r'"auto">([^<]*) \[&hellip;]</p>', path.read_text("utf-8"))
    assert len(excerpts) == 14 and text.startswith(excerpts[0]) and excerpts[0].count("\n") < 20
    notice = f"An excerpt: the first {len(excerpts[0]):,} of 100,000 characters."
    assert section(path, "missing").count(notice) == 7
    assert "excerpt" not in section(plain, "missing")


def test_labels_past_the_table_are_listed_or_counted(tickets, answered, tmp_path, monkeypatch):
    monkeypatch.setattr(_audit, "_MOST_LABELS", 600)
    labels = many_labels(answered[0], 650)
    path = changed_report(tmp_path / "a.html", tickets, answered[0], by_label=labels)
    shown = section(path, "labels")
    assert re.findall(r"tag\d{4}", shown) == labels["label"].tolist()[:600]
    assert "tag0599\xa0(3,\xa02)." in shown
    assert "Not listed: 50 more labels, with 150 recorded tags and about 100 missing." in shown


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
    result = answered[0]
    cells = result.missing.head(5).assign(row=range(5), label="<b>x</b>", reason="<i>so</i>")
    labels = result.by_label.assign(label="<b>" + "x" * 200)
    path = tickets.with_name("awkward.html")
    changed_report(path, tickets, result, AWKWARD_TEXTS, missing=cells, by_label=labels)
    page = visit(phone, path)
    assert page.title() == "Audit of <script>.csv"
    texts = page.locator("#missing .text").all_text_contents()
    assert texts == [*AWKWARD_TEXTS[:-1], "w" * 1500 + " [\N{HORIZONTAL ELLIPSIS}]"]
    assert page.locator("main").locator("b, i, img, script").count() == 0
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


@pytest.mark.slow
@pytest.mark.browser
# Each way copies another command, so none passes by what the last left on the clipboard.
@pytest.mark.parametrize(("place", "way"), [(0, "button"), (1, "older button"), (2, "selection")])
def test_a_wrapped_command_is_copied_as_one_line(laptop, tickets, answered, tmp_path, place, way):
    path = changed_report(tmp_path / "a.html", tickets, answered[0])
    page = visit(laptop, path)
    box = page.locator("#browser .command").nth(place)
    assert box.locator("code").bounding_box()["height"] > 30
    if way == "selection":
        box.locator("code").select_text()
        page.keyboard.press("ControlOrMeta+c")
    else:
        if way == "older button":
            page.evaluate("delete Navigator.prototype.clipboard")
        box.get_by_role("button", name="Copy").click()
        box.get_by_role("button", name="Copied").wait_for()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    assert page.locator("textarea").input_value() == commands(path, "browser")[place]


@pytest.mark.slow
@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="There is no pdftotext on PATH.")
@pytest.mark.parametrize(("paper", "has_script"), [("A4", True), ("A4", False), ("A5", False)])
def test_on_paper_nothing_is_folded_cut_or_split(
    chromium, tickets, answered, tmp_path, paper, has_script
):
    result = answered[0]
    labels, text = many_labels(result, 520), "FIRST " + "some words " * 100 + "LAST"
    path = changed_report(tmp_path / "a.html", tickets, result, [text], by_label=labels)
    with watched_profile(chromium, color_scheme="dark", java_script_enabled=has_script) as profile:
        page = visit(profile, path)
        page.emulate_media(media="print")
        assert page.locator("body").evaluate("b => getComputedStyle(b).color") == "rgb(27, 32, 40)"
        pdf = page.pdf(format=paper)
    reader = ["pdftotext", "-layout", "-", "-"]
    printed = subprocess.run(reader, input=pdf, capture_output=True, check=True).stdout.decode()
    flowing = " ".join(printed.split())
    for way in ("browser", "spreadsheet", "as-it-is"):
        assert all(line in flowing for line in commands(path, way))
    assert "Copy" not in printed and "Show " not in printed
    assert re.findall(r"tag\d+", printed) == labels["label"].tolist()
    assert len(re.findall(r"tag\d+ +3 +2 +\d+%", printed)) == 500
    assert printed.count("LAST") == 40
    for sheet in printed.split("\f"):
        assert sheet.count("likely to apply") == sheet.count("FIRST") == sheet.count("LAST")
        assert sheet.count("interval") or not re.search(r"tag\d+ +3 ", sheet)
