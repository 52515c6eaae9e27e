"""The ``suggest`` command."""

import argparse
import io
import sys
from functools import partial

from .. import workflows
from .._core.choices import AIMS
from .._core.messages import printable
from . import _flags as flags
from ._printing import print_findings, print_reading

SUMMARY = "List the tags that a file most likely lacks, or questions for a person to answer."

_HOW_TO_GO_ON = "Then pass the saved file as --answers to suggest, audit, recover or train."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--top",
        type=int,
        default=100,
        metavar="N",
        help="most suggestions or rows (default: %(default)s)",
    )
    add("--min-probability", type=float, default=0, metavar="P", help="leave out less likely ones")
    add(
        "--aim",
        choices=[*workflows.ROW_AIMS, *AIMS],
        help="rows: a random sample of rows to check in full, which measures what is missing; "
        "fix-rows: the rows with the most likely mistakes; fix, measure or both: the same for "
        "single tags (default: rows for .html, both for .xlsx, otherwise a ranked list of "
        "missing tags)",
    )
    flags.add_output_flags(
        parser,
        "a CSV file or other table, or an .html page to answer on (default: standard output)",
        required=False,
    )
    flags.add_settings(parser)
    flags.add_load_flags(parser)


def run(options: flags.Options) -> None:
    from .._io.writing import csv_text

    on_load = partial(print_reading, file=sys.stderr)
    result = workflows.suggest(**options, verbose=sys.stderr.isatty(), on_load=on_load)
    table = result.table
    print_findings(result.review.summary(), options, sys.stderr)
    is_about_rows = result.aim in workflows.ROW_AIMS
    if is_about_rows or "output" in options:
        print(result.instructions, _HOW_TO_GO_ON, file=sys.stderr)
    if "output" in options:
        kind = "rows" if is_about_rows else "questions" if result.aim else "suggestions"
        print(f"Wrote {len(table)} {kind} to {options['output']}")
    elif sys.stdout.isatty():
        table = table.drop(columns=["answer", "tags", *workflows.BOOKKEEPING], errors="ignore")
        safe = table.map(lambda cell: printable(cell) if isinstance(cell, str) else cell)
        print(safe.to_string(index=False))
    else:
        _print_file(csv_text(workflows.for_a_spreadsheet(result.data, table)))


def _print_file(text: str) -> None:
    """Print what will be saved and read again, with the bytes that a file of ours would have."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode("utf-8"))
    else:
        sys.stdout.write(text)
    sys.stdout.flush()
