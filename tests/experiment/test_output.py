"""A comparison's statistics, tables and report."""

import base64
import csv
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from defusedxml import ElementTree
from scipy import stats

from skml_weaklabel.dataset import Dataset
from skml_weaklabel.experiment import Comparison, _report, compare
from skml_weaklabel.experiment._formats import render
from skml_weaklabel.experiment._printed import PrintedTable
from skml_weaklabel.experiment._settings import run_keys
from skml_weaklabel.experiment._significance import corrected_t_test
from skml_weaklabel.experiment._statistics import critical_difference, holm

from .invented import invent, made_up

pytestmark = pytest.mark.slow

MEANS = {
    "complete": [0.9] * 6,
    "a": [0.61, 0.72, 0.83, 0.54, 0.65, 0.56],
    "b": [0.5, 0.6, 0.7, 0.4, 0.5, 0.4],
    "c": [0.61, 0.3, 0.8, 0.2, 0.7, 0.1],
}


@pytest.fixture
def invented():
    settings = {
        "scheme": "positives", "rates": [0.5], "repeats": 2, "test_share": 0.3, "seed": 0,
        "scaling": "none", "measures": ["micro_f1"], "classifiers": {"mlknn": ""},
        "datasets": {str(index): {"rows": 9} for index in range(6)},
        "methods": {name: {"needs_base": True} for name in MEANS},
    }  # fmt: skip
    runs = []
    for key in run_keys(settings):
        value = MEANS[key["method"]][int(key["dataset"])] + (0.01, -0.01)[key["repeat"]]
        outcome = {"fit_seconds": 1, "error": None, "warnings": []}
        outcome["measures"] = {"micro_f1": value, "one_error": value}
        runs.append({"key": key, "recovery": {}, "outcomes": {"mlknn": outcome}})
    return Comparison(settings, runs)


def test_ranks_and_wins_by_hand_leave_the_oracle_out(invented):
    ranks = invented.ranks(classifier="mlknn").to_dict()
    assert ranks == pytest.approx({"a": 7.5 / 6, "b": 15 / 6, "c": 13.5 / 6})
    assert invented.wins(classifier="mlknn").to_dict() == {"a": 5, "b": 0, "c": 2}
    assert invented.wins("one_error", classifier="mlknn").to_dict() == {"a": 0, "b": 3, "c": 3}
    np.testing.assert_allclose(invented.summary()["std"], 0.01 * np.sqrt(2))


def test_the_tests_equal_scipys_and_cases_by_hand(invented):
    expected = stats.friedmanchisquare(MEANS["a"], MEANS["b"], MEANS["c"])
    assert invented.friedman() == pytest.approx(tuple(expected))
    pairs = invented.wilcoxon(classifier="mlknn").set_index(["first", "second"])
    assert pairs.loc["a", "b"].tolist() == pytest.approx([6, 0, 2 / 64, 6 / 64])
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    # Two methods: the normal quantile over the root of the number of sets.
    assert critical_difference(9, 2) == pytest.approx(1.96 / 3, abs=1e-3)


@pytest.mark.parametrize(
    "format, row",
    [
        ("text", "1 *0.720 ± 0.014 0.600 ± 0.014 0.300 ± 0.014 | 0.900 ± 0.014"),
        ("markdown", "| 1 | **0.720 ± 0.014** | 0.600 ± 0.014 |"),
        ("latex", r"1 & \textbf{0.720$\pm$0.014} & 0.600$\pm$0.014 &"),
    ],
)
def test_tables_mark_the_best_and_name_the_scaling(invented, format, row):
    table = re.sub(" +", " ", invented.table(classifier="mlknn", format=format))
    assert row in table and "unscaled features" in table and "(oracle)" in table


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "html"])
def test_cells_that_look_like_numbers_are_written_as_given(format):
    table = PrintedTable("caption", ["name", "value"], [["007", "0.500"], ["1e3", "1,200"]])
    assert {"007", "0.500", "1e3", "1,200"} <= set(re.findall(r"[\w.,]+", render(table, format)))


def test_the_overview_holds_each_chosen_table_and_its_test(complete):
    comparison = compare({"toy": complete}, ["ignore"], repeats=1, measures="macro_f1")
    datasets, table, test, *_ = comparison.overview(format="latex").split("\n\n")
    assert "cardinality" in datasets and test.startswith("% Friedman's test")
    assert table == comparison.table("macro_f1", classifier="mlknn", format="latex")
    with pytest.raises(ValueError, match="format"):
        comparison.overview(format="html")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.sources = set(), "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_every_output(complete, tmp_path):
    formula, markup, specials = "=1+1", "<script>x</script>|*a*", r"_50% & $\bad{x}$ #^~"
    data = Dataset(*complete, label_names=[formula, markup, specials, "d", "e", "f"])
    methods = {formula: "ignore", markup: "mcwd", specials: "chung"}
    sets = dict.fromkeys([formula, markup, specials, "two\nlines\x1b"], data)
    comparison = compare(sets, methods, repeats=1, measures="micro_f1", out=tmp_path)

    with open(tmp_path / "results.csv", newline="", encoding="utf-8") as file:
        assert {row["dataset"] for row in csv.DictReader(file)} == set(sets) - {formula} | {"'=1+1"}
    assert list(Comparison.load(tmp_path).results["dataset"].unique()) == list(sets)
    assert "\x1b" not in comparison.table()
    markdown = re.sub(" +", " ", comparison.table(format="markdown"))
    assert r"| &lt;script&gt;x&lt;/script&gt;\|\*a\* |" in markdown
    latex = r"\_50\% \& \$\textbackslash{}bad\{x\}\$ \#\textasciicircum{}\textasciitilde{} &"
    assert latex in comparison.table(format="latex")

    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags and markup in page.text and len(page.sources) == 3
    for source in page.sources:
        image = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
        drawn = "".join(ElementTree.fromstring(image).itertext())
        assert markup in drawn and specials in drawn


def test_without_matplotlib_the_report_keeps_its_tables(complete, tmp_path, monkeypatch):
    monkeypatch.setattr(_report, "find_spec", lambda name: None)
    with pytest.warns(UserWarning, match="tables only"):
        compare({"toy": complete}, ["ignore"], repeats=1, out=tmp_path)
    page = Page(tmp_path / "report.html")
    assert "table" in page.tags and not page.sources


def marked(comparison, row, measure="micro_f1"):
    lines = comparison.table(measure, format="markdown", readable=True).splitlines()
    cells = next(line for line in lines if line.startswith(f"| {row} ")).split("|")[2:-1]
    return ["†" in cell for cell in cells]


RIVALS = {"mcwd": 0.6, "well": 0.6, "ignore": 0.3, "complete": 0.9}


def test_the_corrected_t_test_widens_the_plain_one():
    differences = np.array([0.02, 0.05, 0.01, 0.04, 0.03])
    widened = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 5 * 0.2 / 0.8)
    assert corrected_t_test(differences, 0.2) == pytest.approx(2 * stats.t.sf(widened, 4))
    assert corrected_t_test(np.full(3, 0.1), 0.2) == 0.25
    assert corrected_t_test(np.zeros(3), 0.2) == 1


def test_only_clear_losers_are_marked_and_only_with_enough_evidence():
    seven, six = made_up(RIVALS, n_sets=7), made_up(RIVALS, n_sets=6, repeats=2)
    assert marked(seven, "set0") == marked(seven, "mean") == [False, False, True, False]
    assert "significant over Missing labels ignored (by Wilcoxon" in seven.in_words()
    assert "†" not in seven.table() + six.table(readable=True)
    assert "3 methods take at least 7" in six.in_words() and "too few splits" in six.in_words()
    assert not any(marked(made_up(RIVALS, fixed_splits=True), "set0"))


def test_the_summary_names_the_leader_the_yardsticks_and_the_gaps():
    means = {**RIVALS, "propensity with 50 answers": 0.7, "well": None}
    words = made_up(means).in_words()
    assert "Micro-F1 with ML-kNN: Propensity recoverer with 50 answers does best, at 0.700" in words
    assert "Next comes MCWD, at 0.600. Ignoring the missing labels gives 0.300" in words
    assert "complete labels gives 0.900" in words and "lack of a result: WELL" in words
    assert "none can be called the best" in made_up({"mcwd": None}).in_words()
    assert "none can be called the best" in made_up({"complete": 0.9}).in_words()


def test_names_that_would_read_alike_stay_as_given():
    table = made_up({"mcwd": 0.5, "MCWD": 0.4}).table(classifier="mlknn", readable=True)
    assert re.search(r"dataset +mcwd +MCWD", table)


def test_the_report_takes_a_measure_and_a_scheme_that_it_does_not_know(tmp_path):
    own = {"my_cost": {"lower_is_better": True}}
    comparison = made_up(RIVALS, measure="my_cost", own_measures=own, scheme="mine", rates=None)
    assert marked(comparison, "set0", "my_cost") == [True, True, False, False]
    pytest.importorskip("matplotlib")
    _report.write_outputs(comparison, tmp_path)
    text = Page(tmp_path / "report.html").text
    assert "scheme mine" in text
    assert "(lower is better): Missing labels ignored does best, at 0.300" in text


def test_a_table_of_many_methods_has_a_row_for_each():
    comparison = made_up({f"method{i}": 0.5 - abs(i - 7) / 100 for i in range(16)}, n_sets=2)
    assert re.search(r"\nmethod +set0 +set1 +mean", comparison.overview())
    table = comparison.table(classifier="mlknn", format="markdown", readable=True)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[4:]]
    assert [row[0] for row in rows if row[1].startswith("**")] == ["method7"]
    assert rows[0][:2] == ["method0", "0.430 ± 0.000 †"]


@pytest.mark.parametrize("rates", [[0.5], [0.2, 0.4]])
def test_a_wide_text_table_is_cut_to_fit_a_terminal_and_keeps_every_cell(rates):
    methods = [f"a_long_method_name_{i}" for i in range(17)]
    sets = [f"set{i}" for i in range(14)]

    def score(key):
        return methods.index(key["method"]) + sets.index(key["dataset"]) / 100 + key["rate"] / 1000

    comparison = invent(methods, score, sets, repeats=2, rates=rates)
    _, grids = comparison.table(classifier="mlknn", digits=4).split("\n", 1)
    assert max(map(len, grids.splitlines())) <= 100
    found = {}
    for grid in grids.split("\n\n"):
        header, *rows = (re.split(r"  +", line) for line in grid.splitlines())
        n_names = 2 if "rate" in header else 1
        for row in rows:
            for heading, cell in zip(header[n_names:], row[n_names:], strict=False):
                found[frozenset([heading, " ".join(row[:n_names])])] = cell
    for key in run_keys(comparison.settings):
        place = key["dataset"] + (f" {key['rate']}" if len(rates) > 1 else "")
        star = "*" * (key["method"] == methods[-1])
        assert found[frozenset([key["method"], place])] == f"{star}{score(key):.4f} ± 0.0000"


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "html"])
def test_every_format_takes_methods_and_digits(format):
    table = made_up(RIVALS).table(methods=["ignore", "well"], digits=1, format=format)
    assert "mcwd" not in table and "complete" not in table
    assert table.index("ignore") < table.index("well")
    assert re.findall(r"\b0\.\d+", table) == ["0.3", "0.0", "0.6", "0.0"]


def test_the_overview_takes_methods_and_digits():
    comparison = made_up(RIVALS, chosen=lambda key: {"k": 1})
    overview = comparison.overview(methods="ignore,well", digits=2)
    assert "mcwd" not in overview and "*0.60 ± 0.00" in overview


@pytest.mark.parametrize(
    "options, message",
    [
        ({"methods": ["mcdw"]}, "methods has 'mcdw'. Choose from 'mcwd'"),
        ({"methods": []}, "methods is empty"),
        ({"dataset": "yeast"}, "dataset has 'yeast'. Choose from 'set0'"),
        ({"digits": -1}, "digits"),
        ({"label": "tab:f1"}, "Only a LaTeX table"),
        ({"label": "a}b", "format": "latex"}, "A label may hold"),
    ],
)
def test_a_table_refuses_bad_choices(options, message):
    with pytest.raises(ValueError, match=message):
        made_up(RIVALS).table(**options)
