"""A program that follows an earlier release's README, manual or docstrings still runs.

What it prints may differ, since a later release may give better numbers.
"""

import json

import pytest

from skml_weaklabel.cli import build_parser

from ..examples import commands, run_commands
from ..stored_samples import STORED

pytestmark = pytest.mark.slow
RELEASED = {
    f"{path.stem} {page}": examples
    for path in sorted(STORED.glob("examples-*.json"))
    for page, examples in json.loads(path.read_text("utf-8")).items()
}


def run(examples):
    variables = {"__name__": "example"}
    for language, code in examples:
        if language == "python":
            exec(code, variables)
        elif language == "sh":
            run_commands(code)
        else:
            assert all(build_parser().parse_args(command).files for command in commands(code))


@pytest.mark.parametrize("page", RELEASED)
def test_the_examples_of_earlier_releases_run(page, new_user):
    run(RELEASED[page])


def test_the_readme_of_the_last_release_is_among_them():
    assert "examples-0.2.0 README.md" in RELEASED


@pytest.mark.parametrize(
    ("example", "error"),
    [
        (["python", "from skml_weaklabel import Gone"], ImportError),
        (["sh", "skml-weaklabel describe absent.csv"], AssertionError),
        (["console", "$ skml-weaklabel compare a.arff --gone"], SystemExit),
    ],
)
def test_an_example_that_no_longer_works_is_found(example, error, new_user):
    with pytest.raises(error):
        run([example])
