"""The ``predict`` command."""

import argparse
import sys
from pathlib import Path

from .. import workflows
from . import _flags as flags

SUMMARY = "Tag the rows of a file with a model file."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="a model file that train wrote")
    add("file", type=Path, help="the rows to tag, with the training file's feature columns")
    flags.add_output_flags(parser, "the file to write: those rows, and a column predicted")
    add("--top-k", type=int, metavar="K", help="also give the K likeliest tags, with probabilities")
    add("--embed", metavar="MODEL", help="the embedding model, if train was given one")
    add(
        "--chunk-rows",
        type=int,
        default=2000,
        metavar="N",
        help="rows in memory at once (default: %(default)s)",
    )
    flags.add_columns_flag(parser, "--ignore", "variables of a MATLAB file not to tag")
    flags.add_limit_flag(parser)
    flags.add_format_flags(parser)


def run(options: flags.Options) -> None:
    result = workflows.predict(**options, verbose=sys.stderr.isatty())
    print(
        f"Predicted {result.counts.sum()} tags for {result.rows} rows "
        f"({result.untagged_rows} got none), and wrote {options['output']}"
    )
