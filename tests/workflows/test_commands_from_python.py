import numpy as np
import pandas as pd
import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, load_arff, save_arff
from skml_weaklabel.recovery import MCWDRecoverer
from skml_weaklabel.workflows import demo, describe, recover, suggest

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def path(tmp_path, weak):
    save_arff(Dataset(*weak), tmp_path / "tags.arff")
    return str(tmp_path / "tags.arff")


def test_describe_follows_the_file_options(path, weak):
    result = describe(path, label_count=2, label_encoding="nan")
    assert result.statistics["cardinality"] == weak[1][:, -2:].sum() / len(weak[1])
    assert result.data.label_encoding == "nan"


def test_recover_returns_what_it_and_the_command_write(path, weak, tmp_path, capsys):
    ours, theirs = tmp_path / "ours.arff", tmp_path / "theirs.arff"
    result = recover(path, str(ours), k=4, seed=3, scaling="none")
    assert capsys.readouterr() == ("", "")
    expected = MCWDRecoverer(k=4, random_state=3).fit_recover(*weak)
    np.testing.assert_array_equal(result.labels, expected)
    np.testing.assert_array_equal(load_arff(ours).y, expected)
    np.testing.assert_array_equal(result.counts["added"], (expected - weak[1]).sum(axis=0))
    flags = ["-k", "4", "--seed", "3", "--scaling", "none"]
    assert main(["recover", path, "-o", str(theirs), *flags]) == 0
    assert ours.read_bytes() == theirs.read_bytes()


def test_suggest_returns_what_it_writes(path, tmp_path):
    output, loaded = tmp_path / "review.csv", []
    result = suggest(path, str(output), top=5, missing_rate=0.4, on_load=loaded.append)
    assert len(result.table) == 5 and loaded == [result.data]
    assert pd.read_csv(output, keep_default_na=False).to_dict("list") == result.table.to_dict(
        "list"
    )
    with pytest.raises(FileExistsError, match="overwrite=True"):
        suggest(path, output)


def test_a_misspelt_argument_is_refused(path, tmp_path):
    with pytest.raises(ValueError, match="propensity"):
        recover(path, tmp_path / "out.arff", method="propensty")
    for file in (path, None):
        with pytest.raises(TypeError, match="sede"):
            demo(file, sede=1)
