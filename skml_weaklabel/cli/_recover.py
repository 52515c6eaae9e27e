"""The ``recover`` command."""

import argparse
import sys

from .. import workflows
from .._core.choices import RECOVERERS
from .._core.messages import printable
from . import _flags as flags
from ._printing import print_learned, print_reading

SUMMARY = "Write a copy of a data file with its missing labels filled in."

_MOST_LABELS_LISTED = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_output_flags(parser, "the file to write, in the input's format")
    add = parser.add_argument
    add("--added-column", metavar="NAME", help="put the recovered tags in a column of their own")
    add(
        "--method",
        choices=RECOVERERS,
        help="propensity adds far fewer false labels; mcwd is the paper's, and faster "
        "(default: propensity, or mcwd with -k or --scaling)",
    )
    add(
        "--threshold",
        type=float,
        metavar="P",
        help="propensity adds a label above this probability (default: 1/3)",
    )
    add("-k", type=int, help="MCWD's neighbours in the first round (default: 10)")
    flags.add_scaling_flag(
        parser, None, "how MCWD's features are scaled (default: minmax; tables need none)"
    )
    flags.add_settings(parser)
    flags.add_load_flags(parser)


def run(options: flags.Options) -> None:
    result = workflows.recover(**options, verbose=sys.stderr.isatty(), on_load=print_reading)
    print_learned(result, options)
    counts = result.counts
    if len(counts) > _MOST_LABELS_LISTED:
        print(f"The {_MOST_LABELS_LISTED} of {len(counts)} labels that were added most often:")
        counts = counts.nlargest(_MOST_LABELS_LISTED, "added")
    print(counts.rename(index=printable).to_string())
    if "removed" in counts and (n_removed := result.counts["removed"].sum()):
        print(f"Removed {n_removed} recorded tag(s) to which the answer was no")
    if result.n_rewritten:
        print(f"Rewrote {result.n_rewritten} alias(es) as the guide's tags")
    print(f"Added {result.counts['added'].sum()} labels in all, and wrote {options['output']}")
