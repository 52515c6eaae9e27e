"""Some models' tags beside a file's, in the same columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Sparse, ones_at, take_rows
from .._core.messages import first_few, with_options
from .._core.progress import ProgressBar
from .._labels.guide import Guide
from .._labels.hierarchy import ancestors, raise_parents
from .._labels.merging import Merging
from .._labels.tags import tag_key, tag_matrix
from ..dataset import Layout
from ._tagger import Tagger
from ._truth import Truth

_CHUNK_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Entrant:
    """A model that is measured."""

    path: Path
    tagger: Tagger

    @property
    def layout(self) -> Layout:
        return self.tagger._layout_for_files

    def names_in(self, truth: Truth) -> list[str]:
        """Return its labels' names, which it takes from the file if it has none."""
        own = list(map(str, self.tagger._labels))
        # Without a 0, the file may count its labels from 1.
        has_our_numbers = "0" in truth.names and set(truth.names) <= set(own)
        if hasattr(self.tagger, "label_names_in_") or has_our_numbers:
            return own
        if len(truth.names) == len(own) and not truth.lists_tags:
            return truth.names
        if len(truth.names) == len(own) and all(map(str.isdecimal, truth.names)):
            return sorted(truth.names, key=int)
        raise ValueError(
            f"{self.path} has no names for its {len(own)} labels, and the file "
            "does not tell which is which. Give a 0/1 column for each, in the model's order, "
            "or fit the model on lists of tags."
        )


@dataclass(frozen=True, eq=False)
class Contest:
    """0/1 matrices of the measured rows, without the unknown cells."""

    names: list[str]
    truth: Sparse
    #: One for each model.
    predicted: list[Sparse]
    weights: Array
    groups: Array | None
    notes: list[str]

    @classmethod
    def of(
        cls,
        entrants: Sequence[Entrant],
        truth: Truth,
        rows: Array,
        precision: float | None,
        verbose: bool,
        guide: Guide,
    ) -> Self:
        own_names = [list(map(guide.tag_of, entrant.names_in(truth))) for entrant in entrants]
        merging = Merging.of(guide, _all_names(truth.names, own_names))
        names = merging.names
        # Each has a 1 at (a label of the file or of a model, its column here).
        of_file, *of_models = (_places(own, names) for own in (truth.names, *own_names))
        relevant = raise_parents(truth.relevant[rows], truth.ancestors) @ of_file
        for entrant, places in zip(entrants, of_models, strict=True):
            if (above := entrant.tagger._ancestors) is not None:
                relevant = raise_parents(relevant, places.T @ above @ places)
        if guide:
            above = ancestors(merging.hierarchy(None), names, len(names))
            relevant = raise_parents(relevant, above)
        relevant = ones_at(relevant > 0)
        unknown = ones_at(truth.unknown[rows] @ of_file > relevant)

        n_measured = len(names) if truth.denies_other_tags else len(truth.names)
        is_barred = np.array([not guide.entry(name).guess for name in names])
        measured = np.flatnonzero(~is_barred[:n_measured])
        predicted, notes = [], []
        if is_barred.any():
            barred = first_few([repr(names[at]) for at in np.flatnonzero(is_barred)], 10)
            notes.append(f"Tags that are never to be guessed, not measured: {barred}.")
        for entrant, X, places in zip(entrants, truth.features, of_models, strict=True):
            given = _predict(entrant, X, rows, precision, verbose) @ places
            given = ones_at(ones_at(given > 0) > unknown)
            notes += _notes_on_tags(entrant.path, places, names, relevant, given, truth)
            predicted.append(given[:, measured])
        groups = None if truth.groups is None else pd.factorize(truth.groups[rows])[0]
        names, relevant = [names[at] for at in measured], relevant[:, measured]
        return cls(names, relevant, predicted, truth.weights[rows], groups, notes)


def _all_names(of_file: list[str], of_models: list[list[str]]) -> list[str]:
    taken = set(map(tag_key, of_file))
    others = {tag_key(name): name for names in reversed(of_models) for name in names}
    return [*of_file, *(name for key, name in others.items() if key not in taken)]


def _places(own: list[str], names: list[str]) -> Sparse:
    return tag_matrix(([name] for name in own), names)[0]


def _predict(
    entrant: Entrant, X: object, rows: Array, precision: float | None, verbose: bool
) -> Sparse:
    """Return the tags that ``predict`` would put in ``predicted``, in the model's columns."""
    tagger = entrant.tagger
    column_of, blocks = {label: column for column, label in enumerate(tagger._labels)}, []
    with ProgressBar(desc="Tagging", unit=" rows", total=len(rows), disable=not verbose) as bar:
        for start in range(0, len(rows), _CHUNK_ROWS):
            chunk = take_rows(X, rows[start : start + _CHUNK_ROWS])
            tags = tagger._tag_read(chunk, precision)["predicted"]
            columns = [column_of[tag] for row in tags for tag in row]
            cells = np.arange(len(tags)).repeat(list(map(len, tags))), columns
            blocks.append(Sparse((np.ones(len(columns)), cells), (len(tags), len(column_of))))
            bar.update(len(tags))
    return sparse.vstack(blocks, "csr")


def _notes_on_tags(
    model: Path, places: Sparse, names: list[str], relevant: Sparse, given: Sparse, truth: Truth
) -> list[str]:
    def listed(mask: Array) -> str:
        return first_few([repr(names[column]) for column in np.flatnonzero(mask)], 10)

    is_known, is_in_file = places.getnnz(axis=0) > 0, np.arange(len(names)) < len(truth.names)
    if not (is_known & is_in_file).any():
        advice = with_options("Name the right columns in `labels=`, or give the right model.")
        raise ValueError(
            f"{model} knows none of the file's tags: it has {listed(is_known)}, and the file "
            f"has {listed(is_in_file)}. " + advice
        )
    notes = []
    is_present = relevant.getnnz(axis=0) > 0
    is_measured = is_in_file | truth.denies_other_tags
    if missed := listed(~is_known & is_measured & is_present):
        notes.append(f"Tags that {model} does not know, which count as missed: {missed}.")
    # The file may be older than such a tag.
    if unused := listed(is_known & is_measured & ~is_present & (given.getnnz(axis=0) > 0)):
        notes.append(f"Tags that {model} gives and no row has, which count as wrong: {unused}.")
    if absent := listed(is_known & ~is_measured):
        notes.append(f"Tags of {model} that the file says nothing about, not measured: {absent}.")
    return notes
