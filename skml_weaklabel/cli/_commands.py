"""The commands that run a workflow: the flags of each, and how its result is printed."""

import argparse
import sys
from pathlib import Path

from .._core.output import csv_text, printable
from ..dataset import Dataset
from ..recovery import PropensityRecoverer
from ..workflows import demo, describe, recover, suggest
from ._options import add_file_options, add_missing_options, add_seed_option, file_options


def add_demo_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", help="a fully labelled ARFF file (default: mosaics of digits)"
    )
    add_seed_option(parser)
    add_file_options(parser)


def run_demo(arguments: argparse.Namespace) -> None:
    options = {} if arguments.file is None else file_options(arguments)
    result = demo(arguments.file, seed=arguments.seed, **options)
    data = result.data
    print(f"{data.name}: {len(data.y)} rows, {data.X.shape[1]} features, {data.y.shape[1]} labels")
    print(
        f"The labels are taken as complete; {result.n_train} rows train and {result.n_test} test."
    )
    print(f"Hidden: {result.hiding}.\n")
    print(result.table.to_string(float_format="{:.3f}".format))
    print("\nOne split. Higher F1 and lower one-error are better.")
    print("The last row has its own learner; the others use ML-kNN on unscaled features.")


def add_describe_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a Mulan or MEKA ARFF file")
    add_file_options(parser)


def run_describe(arguments: argparse.Namespace) -> None:
    result = describe(arguments.file, **file_options(arguments))
    for name, value in result.statistics.items():
        print(f"{name.replace('_', ' '):<21}{_shown(value)}")
    print(_encoding_line(result.data))


def add_recover_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a Mulan or MEKA ARFF file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the ARFF file to write")
    parser.add_argument(
        "--force", "--overwrite", action="store_true", help="replace existing files"
    )
    parser.add_argument(
        "--method",
        choices=["mcwd", "propensity"],
        default="mcwd",
        help="propensity adds far fewer false labels; mcwd is faster (default: %(default)s)",
    )
    add_missing_options(parser)
    parser.add_argument("-k", type=int, help="MCWD's neighbours in the first round (default: 10)")
    add_seed_option(parser)
    add_file_options(parser)


def run_recover(arguments: argparse.Namespace) -> None:
    result = recover(
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        method=arguments.method,
        k=arguments.k,
        missing_rate=arguments.missing_rate,
        cardinality=arguments.cardinality,
        max_labels=arguments.max_labels,
        seed=arguments.seed,
        verbose=sys.stderr.isatty(),
        **file_options(arguments),
    )
    print(_encoding_line(result.data))
    if isinstance(result.recoverer, PropensityRecoverer):
        print(_missing_line(result.recoverer))
    print(result.counts.rename(index=printable).to_string())
    print(f"Added {result.counts['added'].sum()} labels in all, and wrote {arguments.output}")


def add_suggest_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a Mulan or MEKA ARFF file")
    parser.add_argument(
        "--top", type=int, default=100, metavar="N", help="most suggestions (default: %(default)s)"
    )
    parser.add_argument(
        "--min-probability", type=float, default=0, metavar="P", help="leave out less likely ones"
    )
    parser.add_argument("-o", "--output", type=Path, help="the CSV file (default: standard output)")
    parser.add_argument("--force", "--overwrite", action="store_true", help="replace that file")
    add_missing_options(parser)
    add_seed_option(parser)
    add_file_options(parser)


def run_suggest(arguments: argparse.Namespace) -> None:
    table = suggest(
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        top=arguments.top,
        min_probability=arguments.min_probability,
        missing_rate=arguments.missing_rate,
        cardinality=arguments.cardinality,
        max_labels=arguments.max_labels,
        seed=arguments.seed,
        verbose=sys.stderr.isatty(),
        on_load=lambda data: print(_encoding_line(data), file=sys.stderr),
        **file_options(arguments),
    ).table
    if arguments.output is not None:
        print(f"Wrote {len(table)} suggestions to {arguments.output}")
    elif sys.stdout.isatty():
        shown = table.map(lambda cell: printable(cell) if isinstance(cell, str) else cell)
        print(shown.to_string(index=False))
    else:
        print(csv_text(table), end="")


def _encoding_line(data: Dataset) -> str:
    meaning = {
        "positive_only": "a label that is not marked relevant counts as unknown",
        "nan": "labels marked irrelevant are known negatives, and only unknown cells are open",
    }
    return f"Label encoding: {data.label_encoding} ({meaning[data.label_encoding]})"


def _missing_line(recoverer: PropensityRecoverer) -> str:
    is_stated = recoverer.missing_rate is not None or recoverer.cardinality is not None
    return (
        f"Missing, as {'stated' if is_stated else 'estimated'}: {recoverer.missing_rate_:.0%} of "
        f"the positives, so a row has {recoverer.cardinality_:.2f} labels on average"
    )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value)} ({', '.join(map(printable, value))})" if value else "0"
    return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)
