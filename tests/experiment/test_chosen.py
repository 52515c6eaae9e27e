"""What a comparison shows of tuning, and of the runs that it reused."""

import csv
import pickle
import re

import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import make_digit_mosaics, save_arff
from skml_weaklabel.experiment import Comparison, _report

from .invented import made_up


def choices(key):
    if key["method"] == "ignore":
        return {}
    return {"k": 5 if key["repeat"] == 0 else 20, "share": -0.5, "depth": None}


@pytest.fixture
def tuned():
    return made_up({"mcwd": 0.6, "ignore": 0.3}, chosen=choices)


def test_chosen_values_keep_their_types_and_are_counted(tuned):
    assert list(tuned.chosen)[-3:] == ["classifier", "parameter", "value"]
    assert list(map(repr, tuned.chosen["value"][:4])) == ["5", "-0.5", "None", "20"]
    row = "set0 mcwd + mlknn k: 20 (3), 5 (1); share: -0.5 (4); depth: None (4)"
    assert row in re.sub(" +", " ", tuned.overview())
    assert "chosen" not in made_up({"mcwd": 0.6}).overview()


def test_each_rate_has_its_own_chosen_values():
    comparison = made_up({"mcwd": 0.6}, rates=[0.2, 0.4], chosen=lambda key: {"k": key["rate"]})
    assert "set0 0.4 mcwd + mlknn k: 0.4 (4)" in re.sub(" +", " ", comparison.overview())


@pytest.mark.slow
def test_chosen_values_are_in_the_folder_and_the_report(tuned, tmp_path):
    _report.write_outputs(tuned, tmp_path)
    with open(tmp_path / "chosen.csv", newline="", encoding="utf-8") as file:
        assert [row["value"] for row in csv.DictReader(file)][:4] == ["5", "-0.5", "None", "20"]
    assert "k: 20 (3), 5 (1)" in (tmp_path / "report.html").read_text(encoding="utf-8")
    _report.write_outputs(made_up({"mine": 0.5}, chosen=lambda key: {"C": [1, 10]}), tmp_path)
    assert 'C,"[1, 10]"' in (tmp_path / "chosen.csv").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_command_tunes_and_counts_the_runs_that_it_reuses(tmp_path, capsys):
    save_arff(make_digit_mosaics(80, random_state=0), tmp_path / "toy.arff")
    flags = ["--methods=ignore", "--repeats=2", "--tune", "--tune-for=lee_liu", "--quiet"]
    for n_reused in (0, 2):
        assert main(["compare", str(tmp_path / "toy.arff"), *flags, f"--out={tmp_path}/out"]) == 0
        out, err = capsys.readouterr()
        assert f"Reused {n_reused} stored run(s)." in err and "classifier__k: " in out
    assert Comparison.load(tmp_path / "out").settings["tuning"]["measure"] == "lee_liu"


def test_an_older_pickle_has_chosen_nothing(tuned):
    columns = list(tuned.chosen)
    del tuned.chosen, tuned.n_reused
    loaded = pickle.loads(pickle.dumps(tuned))
    assert loaded.chosen.empty and list(loaded.chosen) == columns and loaded.n_reused == 0


def test_reused_runs_are_mentioned_only_if_there_are_any(tuned):
    assert "Reused" not in repr(tuned)
    assert repr(Comparison(tuned.settings, [], n_reused=3)).endswith("Reused 3 stored run(s).")
