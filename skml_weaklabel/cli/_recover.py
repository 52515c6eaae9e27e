"""Write a copy of a data file with its missing labels filled in."""

import argparse
import sys
from pathlib import Path

from .._core.output import printable
from ..experiment._recover import recover_file
from ..recovery import MCWDRecoverer, PropensityRecoverer
from ._files import add_file_options, add_seed_option, encoding_line, limits, load
from ._missing import add_missing_options, missing_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a Mulan or MEKA ARFF file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the ARFF file to write")
    parser.add_argument(
        "--force", "--overwrite", action="store_true", help="replace existing files"
    )
    parser.add_argument(
        "--method",
        choices=["mcwd", "propensity"],
        default="mcwd",
        help="propensity adds far fewer false labels; mcwd is faster (default: %(default)s)",
    )
    add_missing_options(parser)
    parser.add_argument("-k", type=int, help="MCWD's neighbours in the first round (default: 10)")
    add_seed_option(parser)
    add_file_options(parser)


def run(arguments: argparse.Namespace) -> None:
    recoverer = _recoverer(arguments)
    data = load(arguments.file, arguments)
    counts = recover_file(
        data, arguments.file, arguments.output, recoverer, arguments.force, limits(arguments)
    )
    print(encoding_line(data))
    if arguments.method == "propensity":
        print(missing_line(recoverer))
    print(counts.rename(index=printable).to_string())
    print(f"Added {counts['added'].sum()} labels in all, and wrote {arguments.output}")


def _recoverer(arguments: argparse.Namespace) -> MCWDRecoverer | PropensityRecoverer:
    kind = MCWDRecoverer if arguments.method == "mcwd" else PropensityRecoverer
    recoverer = kind(random_state=arguments.seed, verbose=sys.stderr.isatty())
    for name, flag in [
        ("k", "-k"),
        ("missing_rate", "--missing-rate"),
        ("cardinality", "--cardinality"),
        ("max_labels", "--max-labels"),
    ]:
        if getattr(arguments, name) is not None:
            if not hasattr(recoverer, name):
                raise ValueError(f"--method {arguments.method} takes no {flag}. Change either.")
            recoverer.set_params(**{name: getattr(arguments, name)})
    return recoverer
