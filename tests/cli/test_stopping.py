"""A command that cannot finish says why, and leaves no part of its output."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from skml_weaklabel._io.writing import write_text
from skml_weaklabel.cli import main

from ..examples import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and devices")

IN_MID_WRITE = """
import os, resource, signal, sys
from skml_weaklabel.cli import main
{}
sys.exit(main(["example"]))
"""


def run_example(folder, disturbance):
    command = [sys.executable, "-B", "-c", IN_MID_WRITE.format(disturbance)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_temporary_file(tmp_path, name):
    handled = f"signal.signal(signal.{name}, signal.SIG_DFL)"
    sent = f"os.fsync = lambda _: signal.raise_signal(signal.{name})"
    result = run_example(tmp_path, f"{handled}; {sent}")
    assert (result.returncode, list(tmp_path.iterdir())) == (128 + signal.Signals[name], [])
    assert result.stderr == "skml-weaklabel: stopped: terminated\n"


@pytest.mark.slow
def test_a_failed_write_names_its_file(tmp_path):
    result = run_example(tmp_path, "resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))")
    assert "tickets.csv: File too large" in result.stderr and not list(tmp_path.iterdir())


def test_a_full_device_is_named():
    with pytest.raises(OSError, match=r"No space left.*/dev/full"):
        write_text(Path("/dev/full"), "text")


def test_a_command_puts_the_handlers_back(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    assert main(["describe", str(tmp_path / "absent.csv")]) == 1
    assert signal.getsignal(signal.SIGTERM) == before
