"""The options that several commands share."""

import argparse
from dataclasses import fields
from typing import Any

from .._core.labels import ENCODINGS
from ..dataset import ArffLimits, Dataset, load_arff


def add_file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument("--xml", help="Mulan label file, if it is not beside the ARFF")
    group.add_argument("--label-count", type=int, metavar="N", help="number of label attributes")
    group.add_argument(
        "--label-location",
        choices=["start", "end"],
        default="end",
        help="where those N attributes stand (default: %(default)s)",
    )
    group.add_argument(
        "--label-encoding",
        choices=list(ENCODINGS),
        help="what the label values mean; by default zeros are known negatives only in a file "
        "that also marks unknown cells or declares -1",
    )
    group.add_argument(
        "--id-columns", type=comma_list, metavar="A,B", help="attributes that are not features"
    )
    group.add_argument(
        "--limit",
        type=_limit,
        action="append",
        metavar="NAME=N",
        help="change a limit of the reader: " + ", ".join(f.name for f in fields(ArffLimits)),
    )


def add_seed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="random seed (default: %(default)s)")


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


def file_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the flags of ``add_file_options`` as keyword arguments of the loader."""
    return {
        "xml": arguments.xml,
        "label_count": arguments.label_count,
        "label_location": arguments.label_location,
        "id_columns": arguments.id_columns,
        "label_encoding": arguments.label_encoding,
        "limits": ArffLimits(**dict(arguments.limit or [])),
    }


def load(path: str, arguments: argparse.Namespace, like: Dataset | None = None) -> Dataset:
    return load_arff(path, like=like, **file_options(arguments))


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _limit(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    if name not in [field.name for field in fields(ArffLimits)] or not value.isdecimal():
        raise argparse.ArgumentTypeError("expected a limit and a number, as in xml_depth=200")
    return name, int(value)
