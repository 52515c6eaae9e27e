"""The child process in which a Dask worker does its runs."""

import os
import subprocess
import sys

import numpy as np
import pytest

from skml_weaklabel._core.dask_child import apart_from_dask, call_in_child, stop_child

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_child_left():
    yield
    stop_child()


def test_only_a_dask_worker_needs_a_child(cluster):
    assert apart_from_dask("a", os.getpid) == os.getpid()
    parent = cluster.submit(apart_from_dask, "a", os.getppid).result()
    assert parent in cluster.run(os.getpid).values()


def test_a_child_serves_one_owner_and_the_next_sees_newer_code(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def version():
        return __import__("uploaded").VERSION

    (tmp_path / "uploaded.py").write_text("VERSION = 1")
    assert call_in_child("a", version) == 1
    (tmp_path / "uploaded.py").write_text("VERSION = 22")
    assert call_in_child("a", version) == 1
    assert call_in_child("b", version) == 22


def test_printing_errors_and_large_arrays_leave_the_child_usable(tmp_path, monkeypatch, capfd):
    (tmp_path / "sitecustomize.py").write_text("print('welcome', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert call_in_child("a", print, "chatter") is None
    assert "chatter" in capfd.readouterr().err
    with pytest.raises(ValueError, match="invalid literal"):
        call_in_child("a", int, "x")
    values = np.arange(1_000_000)
    np.testing.assert_array_equal(call_in_child("a", np.negative, values), -values)


def test_a_crash_is_reported_and_the_next_call_works():
    with pytest.raises(ChildProcessError, match="ended during a run, with code 3"):
        call_in_child("a", os._exit, 3)
    assert call_in_child("a", abs, -2) == 2


def test_a_busy_child_ends_with_its_worker():
    program = (
        "import sys, time; from skml_weaklabel._core.dask_child import call_in_child; "
        "call_in_child('a', lambda: (print('busy', flush=True), time.sleep(600)))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as worker:
        assert b"busy\n" in worker.stderr
        worker.kill()
        # The child shares the pipe, so this waits for both.
        worker.communicate(timeout=60)
