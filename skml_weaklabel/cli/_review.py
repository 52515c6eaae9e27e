"""The ``review`` command."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from .. import web
from ..workflows import Settings
from . import _flags as flags
from ._printing import print_reading

SUMMARY = "Check rows in your browser, to measure what is missing and to mend it."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--answers",
        type=Path,
        action="append",
        metavar="FILE",
        help="the file to write to and go on from (default: answers.csv); repeat it to name "
        "earlier files first",
    )
    add(
        "--port",
        type=int,
        default=web.REVIEW_PORT,
        help="0 for any free one (default: %(default)s)",
    )
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--reviewer", metavar="NAME", help="your name, to keep with each answer")
    flags.add_settings(parser, *(each.name for each in fields(Settings) if each.name != "answers"))
    flags.add_load_flags(parser)


def run(options: flags.Options) -> None:
    def say_ready(address: str) -> None:
        # A program that started the server waits for this line on a pipe.
        print(f"Review at {address}")
        print("Each answer is saved at once. Ctrl-C stops the review.", flush=True)

    commands = web.review(
        **options, verbose=sys.stderr.isatty(), on_load=print_reading, on_ready=say_ready
    )
    print("\nStopped. The same command goes on where you were. Or:")
    for caption, command in commands.items():
        print(f"  {caption}:\n    {command}")
