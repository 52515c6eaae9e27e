"""Finding the examples of the README, the manual and the docstrings, and running them."""

import doctest
import re
import shlex
from pathlib import Path
from unittest import mock

import pandas as pd

from skml_weaklabel.cli import main
from skml_weaklabel.workflows import suggest

from .public_estimators import PUBLIC
from .workflows.answering import check_truthfully
from .workflows.reviewing import check_rows, settled

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINES = r"(?:(?!```).*\n)*"
EXAMPLE = re.compile(
    rf"^(?P<source>```(?P<language>python|sh)\n(?P<code>{LINES})```\n)"
    rf"(?:\n```text\n(?P<shown>{LINES})```\n)?",
    re.MULTILINE,
)
#: These take too long to run, so they are only parsed.
LONG_COMMANDS = re.compile(rf"^```console\n({LINES})```", re.MULTILINE)


def all_examples():
    """Return the language and the code of each example, by page or by documented name."""
    found = {}
    for page in PAGES:
        text = page.read_text("utf-8")
        found[page.name] = [[one["language"], one["code"]] for one in EXAMPLE.finditer(text)]
        found[page.name] += [["console", code] for code in LONG_COMMANDS.findall(text)]
    for name, thing in PUBLIC.items():
        for test in doctest.DocTestFinder().find(thing, name) if callable(thing) else []:
            code = "".join(example.source for example in test.examples)
            if code and [["python", code]] not in found.values():
                found[test.name] = [["python", code]]
    return {name: examples for name, examples in found.items() if examples}


def commands(code):
    lines = code.replace("\\\n", "").splitlines()
    found = (re.fullmatch(r"(?:\$ )?skml-weaklabel (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def check_some_rows(desk):
    """Here the reader checks rows in the browser, and presses Ctrl-C."""
    check_rows(desk, 40)
    settled(desk)
    raise KeyboardInterrupt


def run_commands(code):
    for command in commands(code):
        with mock.patch("skml_weaklabel.web._reviewing.routes.app_of", check_some_rows):
            assert main([*command, "--port", "0"] if command[0] == "review" else command) == 0
        if command[:2] == ["suggest", "tickets.csv"] and "rows" in command:
            # Here the reader fills in each row's right tags.
            check_truthfully(pd.read_csv(command[-1])).to_csv(command[-1], index=False)
        if command[:2] == ["suggest", "tickets.csv"] and command[-1].endswith(".html"):
            # Here the reader opens the page, answers it and saves the answers.
            rows = suggest("tickets.csv", aim="rows").table
            check_truthfully(rows).to_csv("answers.csv", index=False)
