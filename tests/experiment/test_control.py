"""One method against each of the others."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import make_digit_mosaics, save_arff

from .invented import invent, made_up

SETS = [f"set{index}" for index in range(8)]
NOISE = np.random.default_rng(0).normal(scale=0.01, size=(3, 8, 5))
#: Each rival's gap to "mine" on each set, far beyond the noise or far within it.
GAPS = {
    "mine": np.zeros(8),
    "weak": -np.linspace(0.1, 0.3, 8),
    "mixed": np.array([-0.2, -0.15, -0.1, 0, 0, 0, 0.12, 0.3]),
}
VALUES = {name: 0.5 + GAPS[name][:, None] + NOISE[i] for i, name in enumerate(GAPS)}


def invented(**options):
    def score(key):
        if key["method"] == "complete":
            return 0.9
        return VALUES[key["method"]][SETS.index(key["dataset"]), key["repeat"]]

    return invent([*GAPS, "complete"], score, **{"sets": SETS, "repeats": 5, **options})


def squeezed(text):
    return re.sub(" +", " ", text)


def test_each_data_set_gets_scipys_paired_t_test_widened_for_overlap():
    tests = invented().against("mine", classifier="mlknn", by_dataset=True)
    for rival in ("weak", "mixed"):
        plain = stats.ttest_rel(VALUES["mine"], VALUES[rival], axis=1).statistic
        expected = 2 * stats.t.sf(abs(plain) / np.sqrt(1 + 5 * 0.3 / 0.7), 4)
        found = tests[tests["rival"] == rival]
        np.testing.assert_allclose(found["pvalue"], expected, rtol=1e-6)
        np.testing.assert_allclose(found["difference"], (VALUES["mine"] - VALUES[rival]).mean(1))
    assert list(found["outcome"]) == ["win"] * 3 + ["tie"] * 3 + ["loss"] * 2


def test_wilcoxons_test_is_corrected_over_the_controls_comparisons_only():
    table = invented().against("mine", classifier="mlknn")
    assert table[["wins", "ties", "losses", "untested"]].T.to_dict("list") == {
        "weak": [8, 0, 0, 0],
        "mixed": [3, 3, 2, 0],
    }
    mixed = stats.wilcoxon(VALUES["mine"].mean(1), VALUES["mixed"].mean(1)).pvalue
    assert list(table["pvalue"]) == pytest.approx([2 / 256, mixed])
    assert list(table["holm_pvalue"]) == pytest.approx([2 * 2 / 256, mixed])
    assert list(table["verdict"]) == ["control better", "not significant"]
    alone = invented().against("mine", methods=["mine", "weak"])
    assert list(alone["holm_pvalue"]) == pytest.approx([2 / 256])


def test_a_lower_score_wins_where_lower_is_better():
    table = invented(measure="one_error").against("mine", "one_error", classifier="mlknn")
    assert list(table["losses"]) == [8, 3] and table.loc["weak", "behind"] == 8
    assert table.loc["weak", "verdict"] == "control worse"


def test_a_table_marks_each_cell_and_ends_with_the_counts():
    table = invented().table(classifier="mlknn", control="mine")
    _, header, *rows = squeezed(table).splitlines()
    assert header == "dataset mine (control) weak mixed | complete (oracle)"
    marks = ["".join(re.findall("[●○≈?†]", row)) for row in rows[:8]]
    assert marks == ["●●"] * 3 + ["●≈"] * 3 + ["●○"] * 2
    assert rows[-2].startswith("Holm's p 0.016 ") and rows[-1] == "win/tie/loss 8/0/0 3/3/2 |"
    assert "†" not in invented().table(control="mine", readable=True)


def test_each_rate_has_its_own_marks():
    noise = iter(np.random.default_rng(0).normal(scale=1e-3, size=16))

    def score(key):
        return next(noise) + (0.5 if key["method"] == "a" else key["rate"])

    table = squeezed(invent("ab", score, rates=[0.2, 0.8]).table(control="a", digits=1))
    assert "0.2 ± 0.0 ●" in table and "0.8 ± 0.0 ○" in table and table.endswith("1/0/1")


@pytest.mark.parametrize(
    "options, reason",
    [({"repeats": 2}, "too few splits"), ({"fixed_splits": True}, "may not be random")],
)
def test_what_cannot_be_tested_is_no_tie(options, reason):
    comparison = invented(**options)
    with pytest.warns(UserWarning, match=reason):
        counts = comparison.against("mine")
    assert counts[["wins", "ties", "losses"]].isna().all(axis=None)
    assert list(counts["untested"]) == [8, 8] and counts["verdict"].iloc[0] == "control better"
    table = squeezed(comparison.table(classifier="mlknn", control="mine"))
    assert reason in table and "win/tie/loss not tested not tested" in table and "≈" not in table


def test_a_constant_gap_is_no_tie_and_enough_splits_make_it_a_win():
    means = {"a": 0.6, "b": 0.5, "same": 0.6}
    for repeats, outcome in [(5, "untested"), (6, "win")]:
        tests = made_up(means, noise=0, repeats=repeats).against("a", by_dataset=True)
        assert list(tests["outcome"]) == [outcome, "tie"]
    assert "0.500 ± 0.000 ?" in made_up(means, noise=0).table(control="a")


def test_too_few_data_sets_are_said_to_be_so():
    six, seven = invented(sets=SETS[:6]), invented(sets=SETS[:7])
    assert set(six.against("mine")["verdict"]) == {"too few data sets"}
    assert "takes 7, not 6" in six.table(control="mine")
    assert "Holm's p" not in six.table(control="mine")
    assert seven.against("mine")["verdict"].iloc[0] == "control better"


def test_a_failure_is_neither_a_win_nor_a_tie():
    def score(key):
        is_failing = (key["method"], key["dataset"], key["repeat"]) == ("weak", "set0", 1)
        row = SETS.index(key["dataset"])
        return None if is_failing else VALUES[key["method"]][row, key["repeat"]]

    comparison = invent(GAPS, score, SETS, repeats=5)
    weak = comparison.against("mine").iloc[0]
    assert list(weak[["wins", "ties", "untested", "verdict"]]) == [7, 0, 1, "results missing"]
    assert pd.isna(weak["pvalue"]) and "7/0/0 (1 untested)" in comparison.table(control="mine")
    assert set(comparison.against("weak")["verdict"]) == {"results missing"}


def test_a_control_with_several_bases_is_named_in_full_or_by_table():
    comparison = invented(classifiers={"mlknn": "", "br": ""})
    with pytest.raises(
        ValueError, match=r"several bases. Choose from 'mine \+ mlknn', 'mine \+ br'"
    ):
        comparison.against("mine")
    assert len(comparison.against("mine + br")) == 5
    assert comparison.overview(control="mine").count("mine (control)") == 2
    assert comparison.overview(control="mine + br").count("mine + br (control)") == 1


@pytest.mark.parametrize(
    "control, methods, message",
    [
        ("nine", None, "'nine' is not compared. Choose from 'mine', 'weak', 'mixed'."),
        ("complete", None, "is an oracle"),
        ("mine", ["weak", "mixed"], "is not compared"),
        ("mine", ["mine", "complete"], "needs a rival"),
    ],
)
def test_a_bad_control_is_refused(control, methods, message):
    for call in (invented().against, invented().table, invented().overview):
        with pytest.raises(ValueError, match=message):
            call(control=control, methods=methods)


@pytest.mark.slow
def test_the_command_checks_the_control_before_any_run(tmp_path, capsys):
    save_arff(make_digit_mosaics(80, random_state=0), tmp_path / "toy.arff")
    out = tmp_path / "out"
    command = ["compare", str(tmp_path / "toy.arff"), "--repeats=3", "--quiet", f"--out={out}"]
    assert main([*command, "--methods=ignore,mcwd", "--control=well"]) != 0
    assert (
        "--control 'well' is not compared. Choose from 'ignore', 'mcwd'" in capsys.readouterr().err
    )
    assert not out.exists()

    assert main([*command, "--methods=ignore,mcwd", "--control=mcwd"]) == 0
    assert capsys.readouterr().out.count("win/tie/loss") == 5
    # The folder's methods count too, as do those that a budget adds.
    assert main([*command, "--methods=ignore", "--control=mcwd"]) == 0
    budget = ["--methods=mcwd", "--rows-budget=5", "--control=mcwd with 5 checked rows"]
    assert main([*command, *budget]) == 0
    assert "mcwd with 5 checked rows (control)" in capsys.readouterr().out
