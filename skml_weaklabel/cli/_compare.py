"""The ``compare`` command."""

import argparse
import glob
import inspect
import sys
from pathlib import Path

from .. import experiment
from .._core.choices import SCHEMES, WRONG_SCHEMES
from ..experiment import CLASSIFIERS, METHODS, PAPER_MEASURES, TEST_SHARE, TEXT_FORMATS
from . import _flags as flags

SUMMARY = "Compare methods on the same splits, with the same labels hidden."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="tables, ARFF, LibSVM or MATLAB files")
    add("--pool", action="store_true", help="join NAME-train and NAME-test into one data set")
    add(
        "--methods",
        type=flags.comma_list,
        metavar="A,B",
        help=f"methods to run, of {', '.join(METHODS)} (default: all)",
    )
    add(
        "--classifiers",
        type=flags.comma_list,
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
        "--rows-budget",
        type=int,
        metavar="N",
        help="also run the methods that can use answers with N random rows, checked by the truth",
    )
    add(
        "--answers-budget",
        type=int,
        metavar="N",
        help="also run them with N answers about single cells, after any checked rows",
    )
    add("--tune", action="store_true", help="choose each method's parameters on the weak labels")
    add(
        "--tune-for",
        metavar="MEASURE",
        help="the measure to tune for (default: micro_f1, or lee_liu if negatives are scarce)",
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
        type=flags.comma_list,
        default=",".join(PAPER_MEASURES),
        metavar="A,B",
        help="measures to show; all are stored (default: %(default)s)",
    )
    add("--control", metavar="NAME", help="test this method against each of the others")
    flags.add_scaling_flag(parser)
    flags.add_settings(parser, "seed")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="save runs and a report here, and resume or add to it",
    )
    add("--format", choices=TEXT_FORMATS, default="text", help="the markup of the printed tables")
    add("--jobs", type=int, metavar="N", help="runs at once, -1 for every core (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--quiet", action="store_true", help="show no progress bar")
    add("--labels-in", choices=["rows", "columns"], help="where a MATLAB file has each label")
    flags.add_column_flags(parser)
    flags.add_format_flags(parser)
    flags.add_file_flags(parser)


def run(options: flags.Options) -> int:
    files = [file for name in options.pop("files") for file in _matching(name)]
    pools, markup = options.pop("pool"), options.pop("format")
    column, control = options.pop("truth", None), options.pop("control", None)
    accepted = inspect.signature(experiment.compare).parameters
    settings = {name: options.pop(name) for name in accepted if name in options}
    settings["random_state"] = options.pop("seed")
    settings["n_jobs"] = options.pop("jobs", None)
    settings["verbose"] = not options.pop("quiet")
    if control is not None:
        experiment.check_control(control, settings)

    # The options that are left say how to read a file.
    sets = experiment.load_sets(files, column, pools, **options)
    if column is not None:
        settings["truth"] = {data.name: truth for data, truth in sets}
    comparison = experiment.compare([data for data, _ in sets], **settings)
    print(comparison.overview(format=markup, control=control))
    if out := settings.get("out"):
        print(f"Reused {comparison.n_reused} stored run(s).", file=sys.stderr)
        print(f"Wrote {out / 'results.csv'} and report.html beside it", file=sys.stderr)
    return 1 if len(comparison.failures) else 0


def _matching(name: str) -> list[str]:
    """Expand a pattern, which the shells of Windows leave to the program."""
    if Path(name).exists():
        return [name]
    return sorted(glob.glob(name)) or [name]


def _shares(text: str) -> list[float]:
    try:
        return [float(item) for item in flags.comma_list(text)]
    except ValueError:
        raise argparse.ArgumentTypeError("expected numbers, as in 0.2,0.5") from None
