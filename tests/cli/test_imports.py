"""A command loads only what it uses, and its help no numerical library."""

import re
import subprocess
import sys

import pytest

import skml_weaklabel
from skml_weaklabel import experiment, workflows
from skml_weaklabel.cli import build_parser

NUMERICAL = {"numpy", "scipy", "pandas", "sklearn", "numba"}
PROGRAM = """
import contextlib, io, sys
from skml_weaklabel.cli import main

for command in sys.argv[1:]:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            assert main(command.split()) == 0
    except SystemExit as stop:
        assert stop.code == 0
print(*sys.modules)
"""


def printed_by(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return set(subprocess.check_output(command, text=True).split())


def test_help_loads_no_numerical_library():
    commands = re.findall(r"^ {4}(\w+)", build_parser().format_help(), re.MULTILINE)
    assert {"demo", "compare"} < set(commands)
    loaded = printed_by(PROGRAM, "--help", "--version", *(f"{name} --help" for name in commands))
    assert "skml_weaklabel.cli" in loaded and not loaded & NUMERICAL


@pytest.mark.slow
def test_example_and_describe_load_no_model_and_no_page(tmp_path):
    loaded = printed_by(PROGRAM, f"example {tmp_path}", f"describe {tmp_path}/tickets.csv")
    assert "pandas" in loaded and not loaded & {"numba", "skmultilearn", "jinja2"}


@pytest.mark.slow
def test_predict_loads_no_comparison_and_no_page(trained, tmp_path):
    folder, _ = trained
    command = f"predict {folder}/tagger.skml {folder}/new.csv -o {tmp_path}/tagged.csv"
    loaded = printed_by(PROGRAM, command)
    assert "sklearn" in loaded and not loaded & {"skml_weaklabel.experiment", "jinja2"}


@pytest.mark.slow
def test_no_public_name_loads_an_extra():
    stars = (f"from skml_weaklabel{part} import *" for part in ("", ".workflows", ".experiment"))
    loaded = printed_by("; ".join([*stars, "import sys; print(*sys.modules)"]))
    assert "sklearn" in loaded and not loaded & {"matplotlib", "distributed", "dask", "faiss"}


def test_subpackages_are_attributes_before_they_are_imported():
    program = "import skml_weaklabel as s; print(*dir(s), s.workflows.Settings.__name__)"
    assert printed_by(program) >= {"dataset", "metrics", "Settings", *skml_weaklabel.__all__}


@pytest.mark.parametrize("package", [skml_weaklabel, workflows, experiment])
def test_a_lazy_package_has_the_names_that_it_lists_and_no_others(package):
    assert set(package.__all__) <= set(dir(package))
    assert all(hasattr(package, name) for name in dir(package))
    with pytest.raises(AttributeError, match="has no attribute 'lod'"):
        package.lod()
