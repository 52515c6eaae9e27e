import pytest

from skml_weaklabel.cli import main

from ..real_data import data_file


def micro_f1(printed, row):
    return float(next(line for line in printed.splitlines() if line.startswith(row)).split()[-4])


@pytest.mark.slow
def test_the_demo_shows_recovery_on_mosaics(capsys):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    ignored = micro_f1(printed, "missing labels ignored")
    assert ignored + 0.2 < micro_f1(printed, "MCWD") < micro_f1(printed, "complete labels")
    assert micro_f1(printed, "MCWD") < micro_f1(printed, "propensity recovery")
    assert micro_f1(printed, "propensity recovery") < micro_f1(printed, "propensity classifier")


@pytest.mark.slow
def test_the_demo_takes_a_mulan_file(capsys):
    assert main(["demo", str(data_file("yeast/yeast"))]) == 0
    printed = capsys.readouterr().out
    assert "2417 rows" in printed
    assert micro_f1(printed, "MCWD") > micro_f1(printed, "missing labels ignored") + 0.1


def test_a_missing_file_is_one_line(capsys, tmp_path):
    assert main(["demo", str(tmp_path / "absent.arff")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "absent.arff: No such file" in line
