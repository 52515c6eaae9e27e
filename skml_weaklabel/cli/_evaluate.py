"""The ``evaluate`` command."""

import argparse
import sys
from pathlib import Path

from .. import workflows
from . import _flags as flags
from ._printing import print_findings

SUMMARY = "Measure a model file on tagged rows, alone or against an older model."
#: Errors exit with 1, and wrong arguments with 2.
_STATUS_IF_WORSE = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="a model file")
    add(
        "--against",
        type=Path,
        metavar="OLD",
        help=f"an older model file; the exit status is {_STATUS_IF_WORSE} if the new one's F1 is "
        "lower beyond chance",
    )
    add(
        "--max-drop",
        type=float,
        metavar="F1",
        help=f"instead, exit with {_STATUS_IF_WORSE} unless the file shows that F1 falls by at "
        "most this much, such as 0.02",
    )
    add(
        "--precision",
        type=float,
        metavar="SHARE",
        help="measure only the tags that predict keeps at this precision",
    )
    add("--all-rows", action="store_true", help="measure on rows that match training rows too")
    add(
        "--answers",
        type=Path,
        action="append",
        metavar="FILE",
        help="measure on the rows that were drawn at random and checked here; may be repeated",
    )
    add("--groups", metavar="COLUMN", help="a column that marks related rows, for the intervals")
    add("--embed", metavar="MODEL", help="the embedding model, if train was given one")
    add("--guide", type=Path, metavar="FILE", help="a guide to the tags (default: the model's own)")
    flags.add_settings(parser, "untagged", "seed")
    flags.add_report_flag(parser)
    flags.add_force_flag(parser)
    flags.add_load_flags(parser)


def run(options: flags.Options) -> int:
    result = workflows.evaluate(**options, verbose=sys.stderr.isatty())
    print_findings(result.summary(), {"label_encoding": None} | options)
    if "report" in options:
        print(f"Wrote {options['report']}")
    return 0 if result.passes else _STATUS_IF_WORSE
