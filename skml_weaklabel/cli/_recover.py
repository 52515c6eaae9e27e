"""Write a copy of a data file with its missing labels filled in."""

import argparse
import sys
from pathlib import Path

from ..experiment._recover import recover_file
from ..recovery import MCWDRecoverer
from ._files import add_file_options, add_seed_option, encoding_line, limits, load, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a Mulan or MEKA ARFF file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the ARFF file to write")
    parser.add_argument(
        "--force", "--overwrite", action="store_true", help="replace existing files"
    )
    parser.add_argument("-k", type=int, help="MCWD's neighbours in the first round (default: 10)")
    add_seed_option(parser)
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> None:
    data = load(arguments.file, arguments)
    recoverer = MCWDRecoverer(random_state=arguments.seed, verbose=sys.stderr.isatty())
    if arguments.k is not None:
        recoverer.set_params(k=arguments.k)
    counts = recover_file(
        data, arguments.file, arguments.output, recoverer, arguments.force, limits(arguments)
    )
    print(encoding_line(data))
    print(counts.rename(index=printable).to_string())
    print(f"Added {counts['added'].sum()} labels in all, and wrote {arguments.output}")
