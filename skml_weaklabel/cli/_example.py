"""The ``example`` command."""

import argparse

from .. import workflows
from . import _flags as flags

SUMMARY = "Write a small table of tagged text, to try the other commands on."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", help="where to write (default: here)")
    flags.add_force_flag(parser)


def run(options: flags.Options) -> None:
    tickets, new = workflows.example(**options)
    print(f"Wrote {tickets}: invented, model-labelled tickets with every third tag removed")
    print(f"Wrote {new}: tickets to tag")
