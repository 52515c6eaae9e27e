"""Print the statistics of a data file."""

import argparse

from .._core.output import printable
from ..dataset import describe
from ._files import add_file_options, encoding_line, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a Mulan or MEKA ARFF file")
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> None:
    data = load(arguments.file, arguments)
    for name, value in describe(data).items():
        print(f"{name.replace('_', ' '):<21}{_shown(value)}")
    print(encoding_line(data))


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value)} ({', '.join(map(printable, value))})" if value else "0"
    return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)
