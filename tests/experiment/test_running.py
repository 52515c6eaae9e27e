"""Comparisons in parallel, on a cluster, killed and resumed, and read back."""

import json
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from skml_weaklabel import MCWD
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, make_digit_mosaics, save_arff
from skml_weaklabel.experiment import Comparison, compare
from skml_weaklabel.experiment._settings import fingerprint

from ..conftest import tasks_run

pytestmark = pytest.mark.slow

OPTIONS = ["--methods", "complete,mcwd,well,fasttag,propensity", "--classifiers", "mlknn,rakel"]
OPTIONS += ["--repeats", "2", "--measures", "micro_f1", "--quiet"]


def command(folder, out):
    return ["compare", str(folder / "digits.arff"), *OPTIONS, "--out", str(folder / out)]


def scores(folder):
    return [(folder / name).read_bytes() for name in ("results.csv", "recovery.csv")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    data = make_digit_mosaics(150, random_state=0)
    save_arff(Dataset(data.X[:, ::4], data.y), folder / "digits.arff")
    assert main(command(folder, "serial")) == 0
    return folder


def test_two_jobs_give_the_same_scores(folder):
    assert main([*command(folder, "jobs"), "--jobs", "2"]) == 0
    assert scores(folder / "jobs") == scores(folder / "serial")


def test_a_killed_run_resumes_to_the_same_scores(folder):
    program = "import sys; from skml_weaklabel.cli import main; main(sys.argv[1:])"
    with subprocess.Popen([sys.executable, "-c", program, *command(folder, "killed")]) as process:
        while len(list(folder.glob("killed/runs/*.json"))) < 4 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    saved = {path: path.read_bytes() for path in folder.glob("killed/runs/*.json")}
    assert 4 <= len(saved) < 10
    assert len(Comparison.load(folder / "killed").times) >= 7
    assert main(command(folder, "killed")) == 0
    assert scores(folder / "killed") == scores(folder / "serial")
    # Each holds its fit time, so a run done twice would differ.
    assert all(path.read_bytes() == content for path, content in saved.items())


def test_a_dask_cluster_gives_the_same_scores(folder, cluster):
    before = tasks_run(cluster)
    assert main([*command(folder, "dask"), "--scheduler", cluster.scheduler.address]) == 0
    assert scores(folder / "dask") == scores(folder / "serial")
    assert all(count > before[worker] for worker, count in tasks_run(cluster).items())


def test_other_settings_data_or_files_are_refused(complete, tmp_path):
    X, y = complete
    usual = {
        "datasets": {"toy": (X, y)},
        "methods": [MCWD()],
        "repeats": 1,
        "out": tmp_path / "out",
    }
    first = compare(**usual)
    for change, cause in [
        ({"random_state": 1}, "differ: seed"),
        ({"methods": [MCWD(k=3)]}, "differ: methods"),
        ({"datasets": {"toy": (X[::-1], y)}}, "differ: datasets"),
        ({"out": tmp_path}, "holds other files"),
    ]:
        with pytest.raises((ValueError, FileExistsError), match=cause):
            compare(**usual | change)
    again = compare(**usual | {"methods": [MCWD(n_jobs=2)], "measures": ["coverage"]})
    pd.testing.assert_frame_equal(again.times, first.times)

    (run,) = tmp_path.glob("out/runs/*")
    run.write_text("{")
    pd.testing.assert_frame_equal(compare(**usual).results, first.results)

    settings = json.loads((tmp_path / "out/settings.json").read_text())
    (tmp_path / "out/settings.json").write_text(json.dumps(settings | {"format_version": 4}))
    with pytest.raises(ValueError, match="Upgrade"):
        compare(**usual)


def test_fingerprints_tell_functions_apart_by_what_they_do():
    def scaling(factor):
        return MCWD(update_rule=lambda votes: factor * votes)

    assert fingerprint(scaling(1)) == fingerprint(scaling(1)) != fingerprint(scaling(0.5))
    assert fingerprint(lambda *, n=1: n) != fingerprint(lambda *, n=2: n)
    assert len({fingerprint(eval("lambda: n", {"n": n})) for n in (1, 2)}) == 2
    assert fingerprint(lambda votes: votes) != fingerprint(lambda votes: -votes)


def test_a_folder_of_format_1_still_opens(tmp_path):
    stored = shutil.copytree(Path(__file__).parents[1] / "stored/comparison-1", tmp_path / "stored")
    comparison = Comparison.load(stored)
    pd.testing.assert_frame_equal(comparison.results, pd.read_csv(stored / "results.csv"))
    assert "mcwd + mlknn" in comparison.table()


def test_a_comparison_that_the_first_release_pickled_still_speaks():
    comparison = Comparison.load(Path(__file__).parents[1] / "stored/comparison-1")
    words = comparison.in_words()
    del comparison._mixed_versions
    assert pickle.loads(pickle.dumps(comparison)).in_words() == words
