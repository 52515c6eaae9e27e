"""The ``demo`` command."""

import argparse

from .. import workflows
from .._core.choices import SCALINGS
from . import _flags as flags

SUMMARY = "Hide some labels, and show what recovering them wins back."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", help="a fully labelled ARFF file (default: mosaics of digits)"
    )
    flags.add_scaling_flag(parser)
    flags.add_settings(parser, "seed")
    flags.add_file_flags(parser)


def run(options: flags.Options) -> None:
    if "file" in options:
        result = workflows.demo(**options)
    else:
        result = workflows.demo(seed=options["seed"], scaling=options["scaling"])
    data = result.data
    print(f"{data.name}: {len(data.y)} rows, {data.X.shape[1]} features, {data.y.shape[1]} labels")
    print(
        f"The labels are taken as complete; {result.n_train} rows train and {result.n_test} test."
    )
    print(f"Hidden: {result.hiding}.\n")
    print(result.table.to_string(float_format="{:.3f}".format))
    print("\nOne split. Higher F1 and lower one-error are better.")
    features = f"{SCALINGS[options['scaling']]} features"
    print(f"The last row has its own learner; the others use ML-kNN on {features}.")
