"""Hide some labels, and show what recovering them wins back."""

import argparse

from ..dataset import make_digit_mosaics
from ..experiment._demo import run_demo
from ._files import add_file_options, add_seed_option, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", help="a fully labelled ARFF file (default: mosaics of digits)"
    )
    add_seed_option(parser)
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.file is None:
        data = make_digit_mosaics(random_state=arguments.seed)
    else:
        data = load(arguments.file, arguments)
    demo = run_demo(data, arguments.seed)
    print(f"{data.name}: {len(data.y)} rows, {data.X.shape[1]} features, {data.y.shape[1]} labels")
    print(f"The labels are taken as complete; {demo.n_train} rows train and {demo.n_test} test.")
    print(f"Hidden: {demo.hiding}.\n")
    print(demo.table.to_string(float_format="{:.3f}".format))
    print("\nOne split. Higher F1 and lower one-error are better.")
    print("The last row has its own learner; the others use ML-kNN on unscaled features.")
