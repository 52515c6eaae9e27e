"""The ``train`` command."""

import argparse
import sys

from .. import workflows
from . import _flags as flags
from ._printing import print_findings, print_learned, print_reading

SUMMARY = "Learn a tagger from a file whose tags are incomplete, and write it to a model file."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_output_flags(parser, "the model file to write, such as tagger.skml")
    flags.add_report_flag(parser)
    flags.add_settings(parser)
    flags.add_load_flags(parser)


def run(options: flags.Options) -> None:
    result = workflows.train(**options, verbose=sys.stderr.isatty(), on_load=print_reading)
    rows, labels = result.data.y.shape
    print_learned(result, options)
    print_findings(result.model.quality_.summary(), options)
    rows += result.n_other_rows
    written = " and ".join(str(options[name]) for name in ("output", "report") if name in options)
    print(f"Learned {labels} labels from {rows} rows, and wrote {written}")
