"""The examples of the README and the manual run, and their commands parse."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import skml_weaklabel
from skml_weaklabel.cli import build_parser, main
from skml_weaklabel.workflows import suggest

from .file_tagging import answer_truthfully
from .real_data import data_file

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", "").splitlines()
    found = (re.fullmatch(r"(?:\$ )?skml-weaklabel (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def pages_with(find, language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if find(p, language)], ids=lambda p: p.name
    )


@pytest.fixture
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "docs")


def fetch_if_used(text):
    if "emotions" in text:
        folder = data_file("emotions/emotions").parent
        for name in ("emotions-train.arff", "emotions-test.arff", "emotions.xml"):
            shutil.copy(folder / name, name)


@pages_with(blocks, "python")
def test_python_examples_run(page, working_folder, monkeypatch):
    import skmultilearn.problem_transform as host

    # One page registers our names with the host, which other tests must not inherit.
    monkeypatch.setattr(host, "__all__", list(host.__all__))
    for name in ("MCWD", "WeakLabelClassifier"):
        monkeypatch.setattr(host, name, getattr(skml_weaklabel, name), raising=False)
    program = "".join(blocks(page, "python"))
    fetch_if_used(program)
    exec(compile(program, page.name, "exec"), {"__name__": "example"})


@pages_with(commands, "sh")
def test_shell_examples_run(page, working_folder):
    for command in commands(page, "sh"):
        fetch_if_used(" ".join(command))
        assert main(command) == 0
        if command[:2] == ["suggest", "tickets.csv"] and command[-1].endswith(".html"):
            questions = suggest("tickets.csv", aim="both").table
            answer_truthfully(questions).to_csv("answers.csv", index=False)


@pages_with(commands, "console")
def test_long_commands_parse(page):
    for command in commands(page, "console"):
        assert build_parser().parse_args(command).files
