"""The ``describe`` command."""

import argparse

from .. import workflows
from .._core.messages import first_few, printable
from . import _flags as flags
from ._printing import MOST_NAMES, print_reading

SUMMARY = "Print the statistics of a data file, and the role of each column."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, "guide")
    flags.add_load_flags(parser)


def run(options: flags.Options) -> None:
    result = workflows.describe(**options)
    for name, value in result.statistics.items():
        print(f"{name.replace('_', ' '):<21}{_shown(value)}")
    print_reading(result.data, every_column=True)
    print(f"Labels: {first_few(list(map(printable, result.data.label_names)), MOST_NAMES)}")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value)} ({', '.join(map(printable, value))})" if value else "0"
    return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)
