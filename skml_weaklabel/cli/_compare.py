"""Compare methods on the same splits, with the same labels hidden."""

import argparse
import sys
from pathlib import Path

from ..dataset import Dataset
from ..dataset._hide import SCHEMES
from ..experiment import Comparison, compare
from ..experiment._datasets import pool_name, pooled
from ..experiment._digest import bases_shown, dataset_table, friedman_line, problem_table
from ..experiment._methods import CLASSIFIERS, METHODS
from ..experiment._protocol import TEST_SHARE
from ..experiment._scaling import SCALINGS
from ..experiment._settings import PAPER_MEASURES
from ._options import add_file_options, add_seed_option, comma_list, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="Mulan or MEKA ARFF files")
    add("--pool", action="store_true", help="join NAME-train and NAME-test into one data set")
    add("--methods", type=comma_list, metavar="A,B", help=f"of {', '.join(METHODS)} (default: all)")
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
    add("--repeats", type=int, default=10, metavar="N", help="random splits (default: %(default)s)")
    add(
        "--test-share",
        type=float,
        default=TEST_SHARE,
        metavar="SHARE",
        help="of the rows (default: %(default)s)",
    )
    add(
        "--measures",
        type=comma_list,
        default=",".join(PAPER_MEASURES),
        metavar="A,B",
        help="measures to show; all are stored (default: %(default)s)",
    )
    add(
        "--scaling",
        choices=list(SCALINGS),
        default="minmax",
        help="of the features (default: %(default)s)",
    )
    add_seed_option(parser)
    add("--out", type=Path, metavar="DIR", help="save runs and a report here, and resume from it")
    add(
        "--format",
        choices=["text", "markdown", "latex"],
        default="text",
        help="of the printed tables",
    )
    add("--jobs", type=int, metavar="N", help="runs at once, -1 for every core (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--quiet", action="store_true", help="show no progress bar")
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> int:
    comparison = compare(
        _datasets(arguments),
        arguments.methods,
        arguments.classifiers,
        scheme=arguments.scheme,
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
    _show(comparison, arguments.format)
    if arguments.out is not None:
        print(f"Wrote {arguments.out / 'results.csv'} and report.html beside it", file=sys.stderr)
    return 1 if len(comparison.failures) else 0


def _datasets(arguments: argparse.Namespace) -> list[Dataset]:
    sets: list[Dataset] = []
    for path in arguments.files:
        data = load(path, arguments)
        whole = pool_name(data.name)
        partners = [
            place
            for place, other in enumerate(sets)
            if other.name != data.name and pool_name(other.name) == whole
        ]
        if not arguments.pool or whole == data.name or not partners:
            sets.append(data)
            continue
        first = sets[partners[0]]
        if first.name == whole:
            raise ValueError(f"{path} is a part of {whole}, which is given whole. Leave one out.")
        sets[partners[0]] = pooled(first, load(path, arguments, like=first))
    return sets


def _show(comparison: Comparison, format: str) -> None:
    comment = "% " if format == "latex" else ""
    parts = [dataset_table(comparison).render(format)]
    for classifier in bases_shown(comparison):
        for measure in comparison.settings["measures"]:
            scores = comparison._scores(measure, classifier)
            parts += [scores.table().render(format), comment + friedman_line(scores)]
    if len(comparison.recovery):
        parts += [
            comparison.table(f"recovery_{name}", format=format) for name in ("accuracy", "micro_f1")
        ]
    if len(comparison.failures):
        parts.append(problem_table(comparison.failures, "Failures").render(format))
    print("\n\n".join(parts))


def _shares(text: str) -> list[float]:
    try:
        return [float(item) for item in comma_list(text)]
    except ValueError:
        raise argparse.ArgumentTypeError("expected numbers, as in 0.2,0.5") from None
