"""The examples of the README and the manual run, and print what the page shows.

A page's ``python`` and ``sh`` blocks run in order, in an empty folder. A ``text`` block straight
after one is its standard output; without one, the example only has to run. With
``SKML_WEAKLABEL_UPDATE_MANUAL=1``, the outputs and the examples' figures are written into the
manual instead of being compared.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from skml_weaklabel.cli import build_parser

from .examples import EXAMPLE, LONG_COMMANDS, PAGES, ROOT, commands, run_commands

pytestmark = pytest.mark.slow
IS_UPDATING = os.environ.get("SKML_WEAKLABEL_UPDATE_MANUAL") == "1"

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")


def pages_with(pattern):
    pages = [page for page in PAGES if pattern.search(page.read_text("utf-8"))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def is_close(printed, shown):
    """Allow for what another processor or another NumPy does to a fitted model."""
    if shown in {"0", "1"}:  # These may be labels, which must not change.
        return printed == shown
    slack = 0.04 if "." in shown else 5
    return float(printed) == pytest.approx(float(shown), rel=0.15, abs=slack)


def agree(printed, shown):
    """Tell whether two outputs have the same words, and nearly the same numbers."""
    if NUMBER.sub(" # ", printed).split() != NUMBER.sub(" # ", shown).split():
        return False
    return all(map(is_close, NUMBER.findall(printed), NUMBER.findall(shown)))


@pages_with(EXAMPLE)
def test_examples_print_what_the_page_shows(page, new_user, capsys):
    text = page.read_text("utf-8")
    variables = {"__name__": "example"}

    def run(example):
        if example["language"] == "python":
            exec(compile(example["code"], page.name, "exec"), variables)
        else:
            run_commands(example["code"])
        printed = re.sub(r"[ \r]+$", "", capsys.readouterr().out, flags=re.MULTILINE)
        if example["shown"] is None:
            return example["source"]
        assert IS_UPDATING or agree(printed, example["shown"]), f"It prints:\n{printed}"
        return example["source"] + (f"\n```text\n{printed}```\n" if printed else "")

    updated = EXAMPLE.sub(run, text)
    figures = sorted(path.name for path in Path().glob("*.png"))
    assert figures == sorted(re.findall(r"\(gallery/(.*?\.png)\)", text))
    if IS_UPDATING:
        page.write_text(updated, "utf-8")
        for name in figures:
            shutil.copy(name, ROOT / "docs" / "gallery")


@pages_with(LONG_COMMANDS)
def test_long_commands_parse(page):
    for command in commands("".join(LONG_COMMANDS.findall(page.read_text("utf-8")))):
        assert build_parser().parse_args(command).files


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("T010  F1: 0.52 of 101\n", True),
        ("T010 F1: 0.60 of 99", False),
        ("T010 F1: 0.50 of 120", False),
        ("T011 F1: 0.50 of 99", False),
        ("T010 F1: nan of 99", False),
        ("", False),
    ],
)
def test_only_small_changes_of_numbers_are_allowed(printed, expected):
    assert agree(printed, "T010 F1: 0.50 of 99") is expected


def test_a_printed_label_must_not_change():
    assert not agree("[1, 0]", "[1, 1]")
