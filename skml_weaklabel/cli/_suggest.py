"""List the labels that a data file most likely lacks, as CSV, for a person to review."""

import argparse
import sys
from pathlib import Path

from .._core.output import csv_text, printable, require_folder_of, write_text
from ..experiment._suggest import suggestions_for
from ._files import add_file_options, add_seed_option, encoding_line, load
from ._missing import add_missing_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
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


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    if output is not None:
        require_folder_of(output)
        if output.exists() and output.samefile(arguments.file):
            raise ValueError(
                f"{output} is the data file. Give the suggestions a file of their own."
            )
        if output.exists() and not arguments.force:
            raise FileExistsError(f"{output} exists. Choose another name, or pass --force.")
    data = load(arguments.file, arguments)
    print(encoding_line(data), file=sys.stderr)
    table = suggestions_for(
        data,
        top=arguments.top,
        min_probability=arguments.min_probability,
        missing_rate=arguments.missing_rate,
        cardinality=arguments.cardinality,
        max_labels=arguments.max_labels,
        random_state=arguments.seed,
        verbose=sys.stderr.isatty(),
    )
    if output is not None:
        write_text(output, csv_text(table))
        print(f"Wrote {len(table)} suggestions to {output}")
    elif sys.stdout.isatty():
        print(
            table.map(lambda cell: printable(cell) if isinstance(cell, str) else cell).to_string(
                index=False
            )
        )
    else:
        print(csv_text(table), end="")
