"""The commands that run a workflow: the flags of each, and how its result is printed."""

import argparse
import sys
from pathlib import Path

from .._core.choices import SCALINGS
from .._io.writing import printable
from ..recovery import PropensityRecoverer
from ..workflows import demo, describe, example, predict, recover, train
from . import _options as options
from ._printing import first_few, missing_line, print_reading, shown

_MOST_LABELS_LISTED = 1000
_ADVICE_AGAINST_MCWD = (
    "Used MCWD, the default for ARFF files. We recommend --method propensity: where people left "
    "tags out, MCWD made the labels worse than they were."
)


def add_demo_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", help="a fully labelled ARFF file (default: mosaics of digits)"
    )
    options.add_scaling_option(parser)
    options.add_seed_option(parser)
    options.add_file_options(parser)


def run_demo(arguments: argparse.Namespace) -> None:
    reading = {} if arguments.file is None else options.file_options(arguments)
    result = demo(arguments.file, seed=arguments.seed, scaling=arguments.scaling, **reading)
    data = result.data
    print(f"{data.name}: {len(data.y)} rows, {data.X.shape[1]} features, {data.y.shape[1]} labels")
    print(
        f"The labels are taken as complete; {result.n_train} rows train and {result.n_test} test."
    )
    print(f"Hidden: {result.hiding}.\n")
    print(result.table.to_string(float_format="{:.3f}".format))
    print("\nOne split. Higher F1 and lower one-error are better.")
    features = f"{SCALINGS[arguments.scaling]} features"
    print(f"The last row has its own learner; the others use ML-kNN on {features}.")


def add_example_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", help="where to write (default: here)")
    options.add_force_option(parser)


def run_example(arguments: argparse.Namespace) -> None:
    tickets, new = example(arguments.folder, overwrite=arguments.force)
    print(f"Wrote {tickets}: invented, model-labelled tickets with every third tag removed")
    print(f"Wrote {new}: tickets to tag")


def add_describe_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_load_options(parser)


def run_describe(arguments: argparse.Namespace) -> None:
    result = describe(arguments.file, **options.file_options(arguments))
    for name, value in result.statistics.items():
        print(f"{name.replace('_', ' '):<21}{shown(value)}")
    print_reading(result.data, every_column=True)
    print(f"Labels: {first_few(list(map(printable, result.data.label_names)))}")


def add_recover_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_output_options(parser, "the file to write, in the input's format")
    add = parser.add_argument
    add("--added-column", metavar="NAME", help="put the recovered tags in a column of their own")
    add(
        "--method",
        choices=["mcwd", "propensity"],
        help="propensity adds far fewer false labels; mcwd is faster "
        "(default: mcwd for ARFF, otherwise propensity)",
    )
    add(
        "--threshold",
        type=float,
        metavar="P",
        help="propensity adds a label above this probability (default: 1/3)",
    )
    add("-k", type=int, help="MCWD's neighbours in the first round (default: 10)")
    options.add_scaling_option(
        parser, None, "how MCWD's features are scaled (default: minmax; tables need none)"
    )
    options.add_learning_options(parser)
    options.add_load_options(parser)


def run_recover(arguments: argparse.Namespace) -> None:
    result = recover(
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        added_column=arguments.added_column,
        method=arguments.method,
        k=arguments.k,
        scaling=arguments.scaling,
        threshold=arguments.threshold,
        verbose=sys.stderr.isatty(),
        on_load=print_reading,
        **options.learning_options(arguments),
        **options.file_options(arguments),
    )
    _print_answers(result.n_answers)
    if isinstance(result.recoverer, PropensityRecoverer):
        print(missing_line(result.recoverer))
    elif arguments.method is None:
        print(_ADVICE_AGAINST_MCWD)
    counts = result.counts
    if len(counts) > _MOST_LABELS_LISTED:
        print(f"The {_MOST_LABELS_LISTED} of {len(counts)} labels that were added most often:")
        counts = counts.nlargest(_MOST_LABELS_LISTED, "added")
    print(counts.rename(index=printable).to_string())
    if "removed" in counts and (n_removed := result.counts["removed"].sum()):
        print(f"Removed {n_removed} recorded tag(s) to which the answer was no")
    print(f"Added {result.counts['added'].sum()} labels in all, and wrote {arguments.output}")


def add_train_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_output_options(parser, "the model file to write, such as tagger.skml")
    options.add_learning_options(parser)
    options.add_load_options(parser)


def run_train(arguments: argparse.Namespace) -> None:
    result = train(
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        verbose=sys.stderr.isatty(),
        on_load=print_reading,
        **options.learning_options(arguments),
        **options.file_options(arguments),
    )
    rows, labels = result.data.y.shape
    _print_answers(result.n_answers)
    print(missing_line(result.model))
    print(f"Learned {labels} labels from {rows} rows, and wrote {arguments.output}")


def add_predict_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="a model file that train wrote")
    add("file", type=Path, help="the rows to tag, with the training file's feature columns")
    options.add_output_options(parser, "the file to write: those rows, and a column predicted")
    add("--top-k", type=int, metavar="K", help="also give the K likeliest tags, with probabilities")
    add("--embed", metavar="MODEL", help="the embedding model, if train was given one")
    add(
        "--chunk-rows",
        type=int,
        default=2000,
        metavar="N",
        help="rows in memory at once (default: %(default)s)",
    )
    options.add_limit_option(parser)
    options.add_format_options(parser)


def run_predict(arguments: argparse.Namespace) -> None:
    result = predict(
        arguments.model,
        arguments.file,
        arguments.output,
        overwrite=arguments.force,
        top_k=arguments.top_k,
        embed=arguments.embed,
        chunk_rows=arguments.chunk_rows,
        verbose=sys.stderr.isatty(),
        **options.file_options(arguments),
    )
    print(
        f"Predicted {result.counts.sum()} tags for {result.rows} rows "
        f"({result.untagged_rows} got none), and wrote {arguments.output}"
    )


def _print_answers(count: int) -> None:
    if count:
        print(f"Answers used: {count}")
