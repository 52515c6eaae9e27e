"""The commands of a review: ``suggest`` asks the questions, and ``audit`` reports."""

import argparse
import sys

from .._io.writing import csv_text, printable
from ..review import Review
from ..workflows import audit, suggest
from . import _options as options
from ._printing import print_file, print_reading

_HOW_TO_MEASURE = (
    "Answers to these mend tags, but say little about how much is missing. For questions that "
    "measure it, pass --aim both or --aim measure."
)


def add_suggest_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--top", type=int, default=100, metavar="N", help="most suggestions (default: %(default)s)")
    add("--min-probability", type=float, default=0, metavar="P", help="leave out less likely ones")
    add(
        "--aim",
        choices=["both", "fix", "measure"],
        help="ask where a mistake is likeliest, draw a sample that measures what is missing, or "
        "both (default: both for .html and .xlsx, otherwise a ranked list of missing tags)",
    )
    options.add_output_options(
        parser,
        "a CSV file or other table, or an .html page to answer on (default: standard output)",
        required=False,
    )
    options.add_learning_options(parser)
    options.add_load_options(parser)


def run_suggest(arguments: argparse.Namespace) -> None:
    result = suggest(
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        top=arguments.top,
        min_probability=arguments.min_probability,
        aim=arguments.aim,
        verbose=sys.stderr.isatty(),
        on_load=lambda data: print_reading(data, file=sys.stderr),
        **options.learning_options(arguments),
        **options.file_options(arguments),
    )
    table = result.table
    print(_summary(result.review, arguments), file=sys.stderr)
    if result.aim in (None, "fix"):
        print(_HOW_TO_MEASURE, file=sys.stderr)
    if arguments.output is not None:
        kind = "suggestions" if result.aim is None else "questions"
        print(f"Wrote {len(table)} {kind} to {arguments.output}")
        print(
            "For each, answer yes if the tag belongs on the row and no if not. Then pass the "
            "saved file as --answers to suggest, audit, recover or train.",
            file=sys.stderr,
        )
    elif sys.stdout.isatty():
        table = table.drop(columns=["answer", "row_key"])
        safe = table.map(lambda cell: printable(cell) if isinstance(cell, str) else cell)
        print(safe.to_string(index=False))
    else:
        print_file(csv_text(table))


def add_audit_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--top",
        type=int,
        default=20,
        metavar="N",
        help="missing tags to list, and doubtful ones (default: %(default)s)",
    )
    options.add_output_options(parser, "the report to write, such as audit.html", required=False)
    options.add_learning_options(parser)
    options.add_load_options(parser)


def run_audit(arguments: argparse.Namespace) -> None:
    result = audit(
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        top=arguments.top,
        verbose=sys.stderr.isatty(),
        on_load=print_reading,
        **options.learning_options(arguments),
        **options.file_options(arguments),
    )
    print(_summary(result.review, arguments))
    if arguments.output is not None:
        print(f"Wrote {arguments.output}")


def _summary(review: Review, arguments: argparse.Namespace) -> str:
    is_stated = arguments.missing_rate is not None or arguments.cardinality is not None
    if is_stated and review.missing_rate_interval_ is None:
        return f"Missing, as stated: {review.missing_rate_:.0%} of the true tags"
    return review.summary()
