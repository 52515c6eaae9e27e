"""What a file says of its rows' tags, and each model's features of those rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.arrays import Array, Sparse, ones_at
from .._core.messages import SUGGEST_ROWS, Message, Option, first_few, with_options
from .._labels.answers import BLANK, PRESUMED, SAMPLED, WHOLE_ROW, Answers
from .._labels.guide import Guide
from .._labels.hierarchy import ancestors
from .._labels.known import Labels
from .._labels.merging import Merging
from .._labels.parsing import parse_labels
from .._labels.tags import tag_key
from ..dataset import (
    Dataset,
    FileOptions,
    Layout,
    column_names,
    load_for_models,
    read_rows,
    with_guide,
)
from ..propensity import without_picked
from ._answers.standalone import CheckedRows, are_questions, read_checked_rows
from ._session import Session

_SKIPPED = Option("untagged", "'skipped'", shell="--untagged skipped")
_COMPLETE = Option("label_encoding", "'nan'", shell="--label-encoding nan")


@dataclass(frozen=True, eq=False)
class Truth:
    #: For each model, the features of every row of the file.
    features: list[Any]
    names: list[str]
    relevant: Sparse
    #: The cells that must not count. Any other that is not relevant counts as irrelevant.
    unknown: Sparse
    #: Whether the rows list their tags, so that the order of ``names`` means nothing.
    lists_tags: bool
    #: Whether a tag that is not among ``names`` is absent from the rows, and not just unknown.
    denies_other_tags: bool
    #: As in ``Quality``.
    against: str
    #: A mask of the rows that can measure.
    is_counted: Array
    weights: Array
    groups: Array | None = None
    #: A matrix with 1 at (label, ancestor).
    ancestors: Sparse | None = None
    notes: tuple[str, ...] = ()

    def noting(self, *parts: str | Option) -> Self:
        return replace(self, notes=(*self.notes, Message(*parts)))


def read_truth(session: Session, layouts: Sequence[Layout], guide: Guide) -> Truth:
    file, arguments = session.file, session.reading | {"groups": session.settings.groups}
    if are_questions(columns := column_names(file, layouts, **arguments)):
        return _of_questions(session, columns, layouts, guide)
    rows = load_for_models(file, layouts, **arguments)
    if not session.answer_files:
        merging = Merging.of(guide, rows.data.label_names, adds_tags=False)
        truth = _of_data(with_guide(rows.data, merging), rows.features, rows.lists_tags)
        return _with_untagged_rows_settled(truth, session.settings.untagged)
    # Answers name their rows as suggest read them, which no model has a say in.
    session.reading |= rows.label_arguments
    session.guide = guide
    if session.data.y.shape[0] != rows.data.y.shape[0]:
        advice = with_options("Say whether an item has a row for each tag, with `row_per_tag=`.")
        raise ValueError(f"The rows of {file} can be counted in two ways. " + advice)
    truth = _of_data(session.data, rows.features, rows.lists_tags)
    # An answer can name only the data's tags.
    truth = replace(truth, denies_other_tags=False)
    source = " and ".join(map(str, session.answer_files))
    return _of_checked_rows(truth, session.answers_in_files, session.labels, source)


def _of_data(data: Dataset, features: list[Any], lists_tags: bool) -> Truth:
    labels = parse_labels(data.y, data.label_encoding)
    weights = np.ones(labels.shape[0]) if data.sample_weight is None else data.sample_weight
    truth = Truth(
        features=features,
        names=data.label_names,
        relevant=labels.positives,
        unknown=Sparse(labels.shape),
        lists_tags=lists_tags,
        denies_other_tags=lists_tags,
        against="recorded",
        is_counted=weights > 0,
        weights=weights,
        groups=None if data.groups is None else pd.factorize(pd.Series(data.groups))[0],
        ancestors=ancestors(data.hierarchy, data.label_names, labels.shape[1]),
    )
    if data.label_encoding == "nan" and not labels.n_unknown:
        return replace(truth, against="complete")
    if labels.positives_only:
        return truth
    is_counted, unknown = truth.is_counted & labels.labelled_rows, ones_at(labels.unknown)
    truth = replace(
        truth, against="known", unknown=unknown, is_counted=is_counted, denies_other_tags=False
    )
    if labels.has_scarce_negatives():
        return truth.noting("Few cells are known to be irrelevant, so precision may read too high.")
    return truth


def _with_untagged_rows_settled(truth: Truth, untagged: str) -> Truth:
    is_untagged = truth.is_counted & (truth.relevant.getnnz(axis=1) == 0)
    if truth.against == "recorded":
        truth = truth.noting("If the file's tags are complete, say so with ", _COMPLETE, ".")
    if not (count := is_untagged.sum()) or truth.against == "known":
        return truth
    if untagged == "skipped":
        against = "tagged" if truth.against == "recorded" else truth.against
        truth = replace(truth, is_counted=truth.is_counted & ~is_untagged, against=against)
        return truth.noting(f"Left out: {count} row(s) without tags, as skipped.")
    if untagged == "auto" and truth.against == "recorded":
        return truth.noting(
            f"{count} of the {truth.is_counted.sum()} rows have no tag, so whatever they get "
            "counts as wrong. If nobody has tagged them yet, pass ",
            _SKIPPED,
            ".",
        )
    return truth


def _of_questions(
    session: Session, columns: list[str], layouts: Sequence[Layout], guide: Guide
) -> Truth:
    if session.answer_files:
        advice = with_options("Leave out `answers=`, or name the data file in its place.")
        raise ValueError(f"{session.file} is itself a file of answers. " + advice)
    tags = {tag_key(name): name for layout in layouts for name in layout["label_names"]}
    checked = read_checked_rows(session.file, columns, list(tags.values()), guide)
    spelling = session.reading.keys() & {"decimal", "date_order", "unreadable"}
    options = FileOptions(**{name: session.reading[name] for name in spelling})
    features = [_shown_features(checked, layout, options) for layout in layouts]
    name = session.settings.groups
    groups = None if name is None else checked.column_of_data(name)
    if groups and "" in groups:
        raise ValueError(f"A row of {session.file} has no {name!r}. Give every row a group.")
    data = Dataset(
        np.empty((len(checked.cells), 0)),
        checked.recorded.positives,
        label_names=checked.label_names,
        sparse_labels=True,
        groups=groups,
    )
    truth = _of_data(data, features, lists_tags=True)
    return _of_checked_rows(truth, checked.answers, checked.recorded, str(session.file))


def _shown_features(checked: CheckedRows, layout: Layout, options: FileOptions) -> Any:
    names = [name for name, *_ in layout.get("attributes", [])] or layout["feature_names"]
    # The questions have decimal points and ISO dates, however the training file spelled them.
    as_written: Layout = layout | {"conventions": {}}
    return read_rows(as_written, {name: checked.column_of_data(name) for name in names}, options)


def _of_checked_rows(truth: Truth, answers: Answers, recorded: Labels, source: str) -> Truth:
    """Keep the rows that were drawn at random and checked, with the tags that they were given."""
    controls = np.column_stack([recorded.counts, recorded.counts == 0])
    answers = without_picked(answers, recorded.positives, controls)
    is_check = (answers.label == WHOLE_ROW) & (answers.verdict != BLANK)
    is_sampled = np.zeros(len(truth.weights), bool)
    is_sampled[answers.row[is_check & np.isin(answers.chosen, [SAMPLED, PRESUMED])]] = True
    if not is_sampled.any():
        fault = f"{source} holds no fair sample of checked rows. "
        if is_check.any():
            fault += "Rows that a model or a person picked are unlike the others. "
        advice = ", from the top down, and answer those that are right too."
        raise ValueError(Message(fault, "Check rows from ", SUGGEST_ROWS, advice))
    n_others = len(answers.checked_rows) - is_sampled.sum()
    truth = replace(
        truth,
        against="checked",
        relevant=answers.yes,
        unknown=ones_at(answers.withdrawn > answers.yes + answers.no),
        is_counted=is_sampled & (truth.weights > 0),
        notes=(),
    )
    if n_others:
        truth = truth.noting(f"Left out: {n_others} checked row(s) that are no fair sample.")
    if truth.unknown.nnz:
        names = [truth.names[at] for at in np.unique(truth.unknown.indices)]
        shown = first_few(list(map(repr, names)), 10)
        truth = truth.noting(f"Not measured on rows that may be older than the tag: {shown}.")
    return truth
