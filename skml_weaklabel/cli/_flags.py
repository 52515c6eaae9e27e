"""The flags that several commands share."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from .._core.choices import ENCODINGS, SCALINGS
from .._io.limits import FileLimits
from ..workflows import Settings

#: The arguments of a command that have a value, under the names that its workflow gives them.
Options = dict[str, Any]


SETTING_FLAGS = [field.name for field in fields(Settings) if field.metadata]


def options_of(arguments: argparse.Namespace) -> Options:
    options = {name: value for name, value in vars(arguments).items() if value is not None}
    del options["run"]
    if options.get("label_location") == "end":  # The default, which only ARFF files would take.
        del options["label_location"]
    if "limit" in options:
        options["limits"] = FileLimits(**dict(options.pop("limit")))
    return options


def add_settings(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add the flags of these fields of ``Settings``, or by default of all that have one."""
    for field in fields(Settings):
        if field.metadata and (field.name in names or not names):
            flag = "--" + field.name.replace("_", "-")
            parser.add_argument(flag, default=field.default, **field.metadata)


def add_guide_check_flag(parser: argparse.ArgumentParser) -> None:
    """Add ``--guide`` to a command that uses a model file, which has its own."""
    help = "refuse a model that did not learn with this guide (default: use the model's own)"
    parser.add_argument("--guide", type=Path, metavar="FILE", help=help)


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of an ARFF file, which every command that reads labels takes."""
    group = parser.add_argument_group("reading the file")
    group.add_argument("--xml", help="Mulan label file, if it is not beside the ARFF")
    group.add_argument("--label-count", type=int, metavar="N", help="number of label attributes")
    group.add_argument(
        "--label-location",
        choices=["start", "end"],
        help="where those N attributes stand (default: end)",
    )
    group.add_argument(
        "--label-encoding",
        choices=list(ENCODINGS),
        help="what the label values mean; by default zeros are known negatives only in a file "
        "that also marks unknown cells or declares -1",
    )
    add_columns_flag(group, "--id-columns", "columns that identify a row")
    add_limit_flag(group)


def add_columns_flag(group: Any, flag: str, what: str) -> None:
    """Add a flag that names columns, with commas between them or by being repeated."""
    group.add_argument(flag, type=comma_list, action="extend", metavar="A,B", help=what)


def add_limit_flag(group: Any) -> None:
    group.add_argument(
        "--limit",
        type=_limit,
        action="append",
        metavar="NAME=N",
        help="change a limit of the reader: " + ", ".join(f.name for f in fields(FileLimits)),
    )


def add_column_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the columns of a table")
    add = group.add_argument
    add_columns_flag(
        group,
        "--labels",
        "columns of tags, or a 0/1 column for each label (default: the column tags or labels)",
    )
    add_columns_flag(group, "--text", "columns to read as text")
    add_columns_flag(group, "--ignore", "columns not to learn from")
    add(
        "--tag-separator",
        metavar="SIGN",
        help="what stands between the tags in a cell (default: detected)",
    )
    add(
        "--row-per-tag",
        action=argparse.BooleanOptionalAction,
        help="whether an item has a row for each of its tags (default: detected)",
    )
    add(
        "--label-threshold",
        type=float,
        metavar="VALUE",
        help="the least share or count of votes at which a label holds",
    )
    add("--sparse-labels", action="store_true", default=None, help="keep even few labels sparse")


def add_format_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how the file was saved (default: detected)").add_argument
    add(
        "--file-format",
        metavar="SUFFIX",
        help="the format, such as csv, if the file's name misleads",
    )
    add("--encoding", metavar="NAME", help="the text encoding, such as cp1252")
    add(
        "--separator",
        type=_separator,
        metavar="SIGN",
        help="what stands between the cells; write tab for a tab",
    )
    add("--decimal", choices=[".", ","], metavar="SIGN", help="the decimal mark: . or ,")
    add("--date-order", choices=["day-first", "month-first"], help="how to read 01/02/2024")
    add("--header-row", type=int, metavar="N", help="the line of the column names; 0 for none")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--odd-rows", choices=["keep", "skip"], help="rows that look like notes, units or halves")
    add("--unreadable", choices=["empty"], help="words among numbers or dates; uncomputed formulas")
    add("--first-index", type=int, metavar="N", help="the index of a LibSVM file's first feature")
    add(
        "--features-in",
        choices=["rows", "columns"],
        help="whether each feature of a MATLAB file is a row or a column",
    )


def add_load_flags(parser: argparse.ArgumentParser) -> None:
    """Add the file, and a flag for each argument of ``dataset.load``."""
    parser.add_argument(
        "file", type=Path, help="CSV, TSV, JSON, Parquet, xlsx, fastText, ARFF, LibSVM or MATLAB"
    )
    add_column_flags(parser)
    parser.add_argument(
        "--labels-in",
        choices=["rows", "columns"],
        help="whether each label of a MATLAB file is a row or a column (default: from the shapes)",
    )
    add_format_flags(parser)
    add_file_flags(parser)


def add_output_flags(parser: argparse.ArgumentParser, what: str, required: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, help=what)
    add_force_flag(parser)


def add_report_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="a table to write: the figures of every tag"
    )


def add_force_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        "--overwrite",
        dest="overwrite",
        action="store_true",
        help="replace existing files",
    )


def add_scaling_flag(
    parser: argparse.ArgumentParser,
    default: str | None = "minmax",
    what: str = "how the features are scaled (default: %(default)s)",
) -> None:
    parser.add_argument("--scaling", choices=list(SCALINGS), default=default, help=what)


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def _limit(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    if name not in [field.name for field in fields(FileLimits)] or not value.isdecimal():
        raise argparse.ArgumentTypeError("expected a limit and a number, as in xml_depth=200")
    return name, int(value)
