"""Compare methods on the same splits, with the same labels hidden."""

import argparse
import glob
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .._core.choices import SCHEMES, WRONG_SCHEMES
from ..dataset import Dataset
from ..experiment import (
    CLASSIFIERS,
    METHODS,
    PAPER_MEASURES,
    TEST_SHARE,
    TEXT_FORMATS,
    compare,
    load_pooled,
    load_tags,
    load_truth,
)
from ._options import (
    add_column_options,
    add_file_options,
    add_format_options,
    add_scaling_option,
    add_seed_option,
    comma_list,
    file_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="tables, ARFF, LibSVM or MATLAB files")
    add("--pool", action="store_true", help="join NAME-train and NAME-test into one data set")
    add(
        "--methods",
        type=comma_list,
        metavar="A,B",
        help=f"methods to run, of {', '.join(METHODS)} (default: all)",
    )
    add(
        "--classifiers",
        type=comma_list,
        default="mlknn",
        metavar="A,B",
        help=f"base classifiers, of {', '.join(CLASSIFIERS)} (default: %(default)s)",
    )
    add(
        "--scheme",
        choices=[*SCHEMES, "none"],
        default="cap",
        help="how labels are hidden; none is for files with unknown ones (default: %(default)s)",
    )
    add(
        "--rates",
        type=_shares,
        metavar="A,B",
        help="shares to hide, except under the cap (default: 0.5)",
    )
    add("--max-labels", type=int, metavar="N", help="the cap (default: half the cardinality)")
    add(
        "--wrong-rate",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="add so many wrong tags for each true one in the training rows",
    )
    add(
        "--wrong-scheme",
        choices=WRONG_SCHEMES,
        default="uniform",
        help="which wrong tags (default: %(default)s)",
    )
    add("--truth", metavar="COLUMN", help="score against these fuller tags, with no cap or hiding")
    add(
        "--answers-budget",
        type=int,
        metavar="N",
        help="also run the methods that can use answers with N of them, given by the truth",
    )
    add("--repeats", type=int, default=10, metavar="N", help="random splits (default: %(default)s)")
    add(
        "--test-share",
        type=float,
        default=TEST_SHARE,
        metavar="SHARE",
        help="the share of the rows that test (default: %(default)s)",
    )
    add(
        "--measures",
        type=comma_list,
        default=",".join(PAPER_MEASURES),
        metavar="A,B",
        help="measures to show; all are stored (default: %(default)s)",
    )
    add_scaling_option(parser)
    add_seed_option(parser)
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="save runs and a report here, and resume or add to it",
    )
    add(
        "--format",
        choices=TEXT_FORMATS,
        default="text",
        help="the markup of the printed tables",
    )
    add("--jobs", type=int, metavar="N", help="runs at once, -1 for every core (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--quiet", action="store_true", help="show no progress bar")
    add("--labels-in", choices=["rows", "columns"], help="where a MATLAB file has each label")
    add_column_options(parser)
    add_format_options(parser)
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> int:
    sets, truth = _read(load_tags, arguments), None
    if arguments.truth is not None:
        truth = {data.name: data for data in _read(load_truth, arguments)}
    comparison = compare(
        sets,
        arguments.methods,
        arguments.classifiers,
        scheme=arguments.scheme,
        wrong_rate=arguments.wrong_rate,
        wrong_scheme=arguments.wrong_scheme,
        truth=truth,
        answers_budget=arguments.answers_budget,
        rates=arguments.rates,
        max_labels=arguments.max_labels,
        repeats=arguments.repeats,
        test_share=arguments.test_share,
        measures=arguments.measures,
        scaling=arguments.scaling,
        random_state=arguments.seed,
        out=arguments.out,
        n_jobs=arguments.jobs,
        scheduler=arguments.scheduler,
        verbose=not arguments.quiet,
    )
    print(comparison.overview(format=arguments.format))
    if arguments.out is not None:
        print(f"Wrote {arguments.out / 'results.csv'} and report.html beside it", file=sys.stderr)
    return 1 if len(comparison.failures) else 0


def _read(load: Callable[..., Dataset], arguments: argparse.Namespace) -> list[Dataset]:
    read = partial(load, truth=arguments.truth, **file_options(arguments))
    files = [file for name in arguments.files for file in _matching(name)]
    return load_pooled(files, read) if arguments.pool else list(map(read, files))


def _matching(name: str) -> list[str]:
    """Expand a pattern, which the shells of Windows leave to the program."""
    if Path(name).exists():
        return [name]
    return sorted(glob.glob(name)) or [name]


def _shares(text: str) -> list[float]:
    try:
        return [float(item) for item in comma_list(text)]
    except ValueError:
        raise argparse.ArgumentTypeError("expected numbers, as in 0.2,0.5") from None
