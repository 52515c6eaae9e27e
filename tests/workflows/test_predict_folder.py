"""``predict`` on a folder: in this process, in several, and on a cluster."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from joblib import parallel_config

from skml_weaklabel import PropensityClassifier, WeakLabelWarning
from skml_weaklabel.cli import main
from skml_weaklabel.workflows import _file_tagger, _folder_run, _folder_workers, predict, save_model

from ..conftest import tasks_run
from ..examples import ROOT

NAMES = ["a.csv", "b.jsonl", "c.xlsx", "year=2024/a.csv.gz", "year=2024/d.parquet"]


@pytest.fixture(autouse=True)
def rows(trained, tmp_path, monkeypatch):
    """Work beside model.skml and a folder ``in`` that holds ``NAMES``."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(trained[0] / "tagger.skml", "model.skml")
    rows = pd.read_csv(trained[0] / "tickets.csv").drop(columns="tags")
    Path("in/year=2024").mkdir(parents=True)
    rows[:10].to_csv("in/a.csv", index=False)
    rows[10:30].to_json("in/b.jsonl", orient="records", lines=True)
    rows[30:60].to_excel("in/c.xlsx", index=False)
    rows[60:100].to_csv("in/year=2024/a.csv.gz", index=False)
    rows[100:].to_parquet("in/year=2024/d.parquet")
    return rows


def contents(folder):
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_each_file_is_tagged_as_it_is_alone():
    options = {"explain": True, "top_k": 2}
    result = predict("model.skml", "in", "out", **options)
    Path("alone/year=2024").mkdir(parents=True)
    alone = [predict("model.skml", f"in/{name}", f"alone/{name}", **options) for name in NAMES]
    assert contents("out") == contents("alone")
    assert result.written == tuple(Path("out", name) for name in NAMES) and result.rows == 125
    assert result.counts.equals(sum(each.counts for each in alone))


def test_only_what_may_have_been_meant_as_data_is_warned_of():
    for name in (
        ".a.csv",
        "~$c.xlsx",
        "_SUCCESS",
        ".git/a.csv",
        "_temporary/a.csv",
        "README.md",
        "_a.csv",
    ):
        Path("in", name).parent.mkdir(exist_ok=True)
        Path("in", name).write_text("no data")
    Path("in/loop").symlink_to(".")
    shutil.move("model.skml", "in")
    with pytest.warns(WeakLabelWarning, match=r"in: 'README.md', '_a.csv', 'loop'\. ") as caught:
        predict("in/model.skml", "in", "out")
    assert list(contents("out")) == NAMES and len(caught) == 1


def test_a_label_file_belongs_to_its_arff_file():
    Path("in/e.arff").write_text("@relation e\n@attribute text string\n@data\ntap\n")
    Path("in/e.xml").write_text("<labels/>")
    Path("in/f.xml").write_text("<labels/>")
    with pytest.warns(match=r"in: 'f.xml'\. "), pytest.raises(ValueError, match="trained on table"):
        predict("model.skml", "in", "out")


def test_a_folder_without_data_is_refused_and_a_stated_format_is_the_way_out(rows):
    Path("other").mkdir()
    with pytest.raises(ValueError, match="other holds no data file"):
        predict("model.skml", "other", "out")
    rows.to_csv("other/part-0", index=False)
    with pytest.raises(ValueError, match=r"only 'part-0'.*file_format="):
        predict("model.skml", "other", "out")
    assert not Path("out").exists()
    assert predict("model.skml", "other", "out", file_format="csv").written == (Path("out/part-0"),)


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("in", {"overwrite": True}, "is or lies in"),
        ("in/tagged", {}, "is or lies in"),
        ("link/tagged", {}, "is or lies in"),
        ("model.skml", {}, "model.skml is a file"),
        ("absent/out", {}, "does not exist"),
        ("used", {}, "d.parquet exists.*skip_existing"),
        ("blocked", {}, "year=2024 is a file"),
        ("twin", {"overwrite": True}, "is the input"),
        ("out", {"output_format": "doc"}, "suffix of a format"),
        ("out", {"output_format": "fasttext", "explain": True}, "'why'.*output_format="),
        ("out", {"label_count": 2}, "a.csv: CSV files take no"),
        ("out", {"overwrite": True, "skip_existing": True}, "only one of"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(output, options, message):
    Path("link").symlink_to("in")
    for name in ("used/year=2024/d.parquet", "blocked/year=2024"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("mine")
    Path("twin").mkdir()
    os.link("in/a.csv", "twin/c.xlsx")
    before = contents("."), sorted(Path().rglob("*"))
    with pytest.raises((ValueError, OSError), match=message):
        predict("model.skml", "in", output, **options)
    assert (contents("."), sorted(Path().rglob("*"))) == before


def test_outputs_may_have_another_format_but_not_one_name(rows):
    predict("model.skml", "in", "out", output_format="tsv")
    assert list(contents("out")) == [name.partition(".")[0] + ".tsv" for name in NAMES]
    rows.to_parquet("in/a.parquet")
    with pytest.raises(ValueError, match=r"a\.csv and .*a\.parquet would both"):
        predict("model.skml", "in", "other", output_format="tsv")


@pytest.mark.parametrize("jobs", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_a_bad_file_is_named_and_only_it_is_done_again(rows, capsys, jobs):
    Path("in/bad.csv").write_text("id,subject\n1,tap\n")
    command = ["predict", "model.skml", "in", "-o", "out", "--jobs", jobs]
    assert main(command) == 1
    assert capsys.readouterr().err.startswith(
        "skml-weaklabel: error: Not tagged: in/bad.csv. 5 of 6 files were written to out. Mend or "
        "remove the others, and run it again with --skip-existing. in/bad.csv: there is no column"
    )
    assert list(contents("out")) == NAMES
    rows[:3].to_csv("in/bad.csv", index=False)
    Path("out/a.csv").write_text("kept")
    assert main([*command, "--skip-existing"]) == 0
    printed = capsys.readouterr().out
    assert "for 3 rows" in printed and "wrote 1 file to out; skipped 5 that" in printed
    assert Path("out/a.csv").read_text() == "kept"


def test_an_interruption_tells_how_far_it_got(monkeypatch):
    publish = _folder_run._publish

    def publish_two(draft, output):
        if len([name for name in contents("out") if not name.startswith(".")]) == 2:
            raise KeyboardInterrupt
        publish(draft, output)

    monkeypatch.setattr(_folder_run, "_publish", publish_two)
    with pytest.warns(match="2 of 5 files were written"), pytest.raises(KeyboardInterrupt):
        predict("model.skml", "in", "out")
    assert len(contents("out")) == 2


@pytest.mark.parametrize("flag", ["--jobs 2", "--scheduler nowhere", "--skip-existing"])
def test_one_file_takes_no_flag_of_a_folder(capsys, flag):
    assert main(f"predict model.skml in/a.csv -o out.csv {flag}".split()) == 1
    assert f"{flag.split()[0]} is for a folder" in capsys.readouterr().err


def test_a_worker_loads_the_model_once_a_run(monkeypatch):
    loaded, load_model = [], _file_tagger.load_model
    monkeypatch.setattr(
        _file_tagger, "load_model", lambda *a, **k: loaded.append(a) or load_model(*a, **k)
    )
    monkeypatch.setattr(_folder_workers, "_loaded", {})
    with parallel_config("threading"):
        predict("model.skml", "in", "out", n_jobs=2)
        assert len(loaded) == 2  # Once for the checks, and once for all five files.
        predict("model.skml", "in", "again", n_jobs=2)
    assert len(loaded) == 4


@pytest.mark.slow
def test_processes_and_a_cluster_write_the_same_bytes(cluster):
    options = {"explain": True, "top_k": 3}
    serial = predict("model.skml", "in", "serial", **options)
    before = sum(tasks_run(cluster).values())
    for name, where in [("n_jobs", 2), ("scheduler", cluster.scheduler.address)]:
        assert predict("model.skml", "in", name, **options, **{name: where}).counts.equals(
            serial.counts
        )
        assert contents(name) == contents("serial")
    assert sum(tasks_run(cluster).values()) == before + len(NAMES)


@pytest.mark.slow
def test_the_warnings_of_workers_arrive_with_their_files(cluster):
    X = np.random.default_rng(0).normal(size=(60, 3))
    save_model(PropensityClassifier().fit(X, X[:, :2] > 0), "matrix.skml")
    Path("numbers").mkdir()
    for name in "ab":
        pd.DataFrame(X[:, :2], columns=["x", "y"]).assign(n=range(60)).to_csv(
            f"numbers/{name}.csv", index=False
        )
    for name, where in [("n_jobs", 2), ("scheduler", cluster.scheduler.address)]:
        with pytest.warns(WeakLabelWarning, match="^numbers/a.csv, numbers/b.csv: .*identifier"):
            predict("matrix.skml", "numbers", name, **{name: where})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("disturb", "message"),
    [
        (Path.unlink, "cannot see .*model.skml.*same paths"),
        (lambda model: model.write_text("another"), "sees another file at .*model.skml"),
    ],
)
def test_a_worker_has_to_see_the_same_files(cluster, monkeypatch, disturb, message):
    cluster_results = _folder_workers.cluster_results

    def disturbed(*arguments):
        disturb(Path("model.skml"))
        return cluster_results(*arguments)

    monkeypatch.setattr(_folder_workers, "cluster_results", disturbed)
    with pytest.raises((OSError, ValueError), match=message):
        predict("model.skml", "in", "out", scheduler=cluster.scheduler.address)
    assert not Path("out").exists()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_the_command(rows, name):
    for big in ("big1", "big2"):
        pd.concat([rows] * 1000).to_csv(f"in/{big}.csv", index=False)
    arguments = "-m skml_weaklabel predict model.skml in -o out --explain --jobs 2"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, *arguments.split()], env=environment) as command:
        try:
            wait_until(lambda: len(list(Path().glob("out/.tagging-*/*.tmp"))) == 2)
            workers = psutil.Process(command.pid).children()
        finally:
            command.send_signal(signal.Signals[name])
    assert len(workers) >= 2
    wait_until(lambda: not any(map(is_alive, workers)))
    left = [path.name[:9] for path in Path().glob("out/*")]
    assert left == ([".tagging-"] if name == "SIGKILL" else [])
