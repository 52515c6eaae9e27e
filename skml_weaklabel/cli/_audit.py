"""The ``audit`` command."""

import argparse
import sys

from .. import workflows
from . import _flags as flags
from ._printing import print_findings, print_reading

SUMMARY = "Write a report on how many tags a file lacks, and which are missing or wrong."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--top",
        type=int,
        default=20,
        metavar="N",
        help="missing tags to list, and doubtful ones (default: %(default)s)",
    )
    flags.add_output_flags(parser, "the report to write, such as audit.html", required=False)
    flags.add_settings(parser)
    flags.add_load_flags(parser)


def run(options: flags.Options) -> None:
    result = workflows.audit(**options, verbose=sys.stderr.isatty(), on_load=print_reading)
    print_findings(result.summary(), options)
    if "output" in options:
        print(f"Wrote {options['output']}")
