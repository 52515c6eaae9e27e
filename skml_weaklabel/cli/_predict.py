"""The ``predict`` command."""

import argparse
import sys
from pathlib import Path

from .. import workflows
from . import _flags as flags

SUMMARY = "Tag the rows of a file, or of a folder of files, with a model file."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="a model file that train or save_model wrote")
    add("file", type=Path, help="the rows to tag, with the model's feature columns; or a folder")
    flags.add_output_flags(
        parser, "the file or folder to write: those rows, and a column predicted"
    )
    add(
        "--precision",
        type=float,
        metavar="SHARE",
        help="predict only the tags that keep this precision, and put the others in to_check",
    )
    add("--explain", action="store_true", help="add a column why, with the reasons for each tag")
    add("--top-k", type=int, metavar="K", help="also give the K likeliest tags, with probabilities")
    add("--embed", metavar="MODEL", help="the embedding model, if train was given one")
    flags.add_guide_check_flag(parser)
    add(
        "--chunk-rows",
        type=int,
        default=2000,
        metavar="N",
        help="rows in memory at once (default: %(default)s)",
    )
    flags.add_limit_flag(parser)
    _add_folder_flags(parser)
    _add_column_flags(parser)
    flags.add_format_flags(parser)


def _add_folder_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("tagging a folder").add_argument
    add("--jobs", type=int, metavar="N", help="files at once, -1 for every core (default: 1)")
    add(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which sees the same paths"
    )
    add("--output-format", metavar="SUFFIX", help="such as csv (default: that of each file)")
    add("--skip-existing", action="store_true", help="tag only the files that have no output yet")


def _add_column_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("finding the features of a model that has no column names")
    flags.add_columns_flag(group, "--labels", "columns that hold labels")
    flags.add_columns_flag(group, "--id-columns", "columns that identify a row")
    flags.add_columns_flag(
        group, "--ignore", "other columns to pass over; for any model, variables of a MATLAB file"
    )
    add = group.add_argument
    add("--text", metavar="COLUMN", help="the column to tag, if the model was fitted on texts")
    add("--xml", help="Mulan label file, if it is not beside the ARFF")
    add("--label-count", type=int, metavar="N", help="number of label attributes")
    add("--label-location", choices=["start", "end"], help="where they stand (default: end)")


def run(options: flags.Options) -> None:
    n_jobs = options.pop("jobs", None)
    result = workflows.predict(**options, n_jobs=n_jobs, verbose=sys.stderr.isatty())
    line = f"Predicted {result.counts.sum()} tags for {result.rows} rows "
    line += f"({result.untagged_rows} got none), "
    if result.to_check is not None:
        line += f"left {result.to_check.sum()} to check, "
    written = options["output"]
    if options["file"].expanduser().is_dir():
        written = (
            f"{len(result.written)} file{'' if len(result.written) == 1 else 's'} to {written}"
        )
    line += f"and wrote {written}"
    if result.skipped:
        line += f"; skipped {len(result.skipped)} that had an output"
    print(line)
