import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skml_weaklabel import load_arff
from skml_weaklabel._io.writing import csv_text, unmark_formula
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, save_arff
from skml_weaklabel.recovery import PropensityRecoverer

NAMES = ["=1+1", "a,b", 'say "x"', "d", "e", "f"]


@pytest.fixture
def path(tmp_path, weak):
    identifiers = {"label": [f"@row{row}" for row in range(90)]}
    save_arff(Dataset(*weak, label_names=NAMES, identifiers=identifiers), tmp_path / "tags.arff")
    return str(tmp_path / "tags.arff")


def test_suggestions_name_rows_and_labels_as_text(path, weak, capsys):
    assert main(["suggest", path, "--top", "1000", "--missing-rate", "0.4"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert set(table["label"]) == {"'=1+1", *NAMES[1:]}
    assert list(table["id:label"]) == [f"'@row{row}" for row in table["row"]]
    scores = PropensityRecoverer(missing_rate=0.4, random_state=0).fit(*weak).scores_
    labels = [NAMES.index(name.removeprefix("'")) for name in table["label"]]
    np.testing.assert_allclose(table["probability"], scores[table["row"], labels], atol=1e-6)


def test_no_file_is_overwritten_unasked(path, tmp_path, capsys):
    output = tmp_path / "review.csv"
    output.write_text("mine")
    assert main(["suggest", path, "-o", str(output)]) == 1
    assert main(["suggest", path, "-o", path, "--force"]) == 1
    assert output.read_text() == "mine" and "is the input" in capsys.readouterr().err
    assert main(["suggest", path, "-o", str(output), "--force", "--top", "7"]) == 0
    assert len(pd.read_csv(output)) == 7


def test_recover_uses_the_propensity_method_on_arff_too(path, weak, tmp_path, capsys):
    command = ["recover", path, "-o", str(tmp_path / "out.arff"), "--cardinality", "3"]
    assert main([*command, "--method", "mcwd"]) == 1
    assert "--method mcwd takes no --cardinality" in capsys.readouterr().err
    assert main([*command, "--method", "propensity", "-k", "3"]) == 1
    assert "--method propensity takes no -k" in capsys.readouterr().err
    assert main(command) == 0
    assert "As stated, " in capsys.readouterr().out
    expected = PropensityRecoverer(cardinality=3, random_state=0).fit_recover(*weak)
    np.testing.assert_array_equal(load_arff(tmp_path / "out.arff").y, expected)


@given(st.text("=+-@'\",\t\r\n a"))
def test_any_text_comes_back_and_is_no_formula(text):
    written = csv_text(pd.DataFrame({"name": [text], "value": [-1.5]}))
    _, (cell, value) = csv.reader(io.StringIO(written, newline=""))
    assert unmark_formula(cell) == text and value == "-1.5"
    assert not cell.lstrip().startswith(tuple("=+-@"))


def test_a_no_that_an_added_column_cannot_apply_is_not_counted(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main(["example"])
    (tmp_path / "no.csv").write_text("id,label,answer\nT010,doors,no\n")
    command = ["recover", "tickets.csv", "--answers=no.csv", "--added-column=guessed", "-oout.csv"]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "1 recorded tag(s) got a no, but stay" in printed.err and "Removed" not in printed.out
    assert pd.read_csv("out.csv")["tags"].equals(pd.read_csv("tickets.csv")["tags"])
