"""The options that state how much is missing."""

import argparse

from ..recovery import PropensityRecoverer


def add_missing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--missing-rate",
        type=float,
        metavar="SHARE",
        help="share of the true positives that is missing (default: estimated)",
    )
    parser.add_argument(
        "--cardinality",
        type=float,
        metavar="MEAN",
        help="or the true mean number of labels per row",
    )
    parser.add_argument(
        "--max-labels",
        type=int,
        metavar="N",
        help="a limit on the labels recorded per row (default: detected)",
    )


def missing_line(recoverer: PropensityRecoverer) -> str:
    is_stated = recoverer.missing_rate is not None or recoverer.cardinality is not None
    return (
        f"Missing, as {'stated' if is_stated else 'estimated'}: {recoverer.missing_rate_:.0%} of "
        f"the positives, so a row has {recoverer.cardinality_:.2f} labels on average"
    )
