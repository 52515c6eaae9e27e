"""Measuring a model file on tagged rows, alone or beside an older one."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.messages import Message, Option, text_of
from .._core.parameters import BOOLEAN, NONE, number
from .._core.process import keeps_process_settings
from .._labels.guide import Guide
from .._labels.guide_table import as_guide
from ..dataset import open_guide
from ..metrics import measure_quality, paired_difference
from ._contest import Contest, Entrant
from ._evaluate_result import EvaluateResult
from ._model_file import load_models
from ._report import check_report, write_report
from ._seen_rows import SEEN_ROWS, SeenRows, row_hashes
from ._session import Session
from ._settings import Settings
from ._truth import Truth, read_truth

_SETTINGS = {"answers", "guide", "embed", "groups", "untagged", "seed", "verbose"}
_FEWEST_UNSEEN_ROWS = 20
_ALL_ROWS = Option("all_rows", "True")
_FAVOURS_CAUTION = "Missing tags also favour whichever model gives fewer tags."


@keeps_process_settings
def evaluate(
    model: str | os.PathLike[str],
    file: str | os.PathLike[str],
    *,
    against: str | os.PathLike[str] | None = None,
    max_drop: float | None = None,
    precision: float | None = None,
    all_rows: bool = False,
    report: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> EvaluateResult:
    """Measure a model's precision, recall and F1 on a file, and compare it with an older model.

    If the file holds rows that a model was trained on, only those that no model saw are measured.
    A tag that a model does not know counts as missed. The file is held in memory.

    Parameters
    ----------
    model : path
        A model file from :func:`train` or :func:`save_model`.
    file : path
        Tagged rows with the model's feature columns, or rows from :func:`suggest` with
        ``aim="rows"`` that a person has checked. The labels are by default where training had them.
    against : path, optional
        An older model file, to measure on the same rows.
    max_drop : float, optional
        Let the model pass only if the file shows that its F1 is at most this much below the older
        one's. By default it passes unless it is worse beyond chance.
    precision : float, optional
        Measure only the tags that :func:`predict` keeps at this precision.
    all_rows : bool, default=False
        Whether to measure on rows that match training rows too, as where new rows often repeat.
    report : path, optional
        A table to write, with the figures of every tag.
    overwrite : bool, default=False
        Whether ``report`` may replace an existing file. It never replaces an input.
    **options
        These fields of :class:`Settings`: ``answers``, to measure on the rows of ``file`` that
        were drawn at random and checked; ``guide``, in place of the model's own; and ``embed``,
        ``groups``, ``untagged``, ``seed`` and ``verbose``. How to read the file: the arguments of
        :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    EvaluateResult
        The figures, and whether the model ``passes``.

    See Also
    --------
    train : Make the model file, and measure it on its own rows.
    predict : Tag new rows with it.

    Notes
    -----
    Training rows are told by the blurry record that :func:`train` stores. One in 100 files of new
    rows is taken to hold some. Leaving out the matches also costs a quarter of the new rows for
    each model, and it is an error if fewer than 20 rows remain. A file is called too small to tell
    if it cannot rule out a loss of 0.05 in F1. Tags that the guide says not to guess are not
    measured.
    """
    _check_arguments(against, max_drop, all_rows, options)
    session = Session(file, options)
    settings = session.settings
    paths = [Path(path).expanduser() for path in (model, against) if path is not None]
    if report is not None:
        report = Path(report).expanduser()
        check_report(report, session, paths, overwrite)
    entrants = list(map(Entrant, paths, load_models(paths, settings.embed)))
    for entrant in entrants:
        _check_precision(entrant, precision)

    guide = _guide_for(entrants, settings.guide)
    truth = read_truth(session, [entrant.layout for entrant in entrants], guide)
    is_measured, notes_on_rows = _unseen_rows(entrants, truth, session.file, all_rows)
    rows = np.flatnonzero(is_measured)
    if not truth.relevant[rows].nnz:
        raise ValueError(f"No row of {session.file} that can be measured has a tag. Add some.")
    contest = Contest.of(entrants, truth, rows, precision, settings.verbose, guide)

    names, units = np.array(contest.names, dtype=object), (contest.weights, contest.groups)
    qualities = [
        measure_quality(contest.truth, predicted, names, truth.against, *units)
        for predicted in contest.predicted
    ]
    notes = [*truth.notes, *contest.notes, *notes_on_rows]
    if precision is not None:
        notes.append(f"Only the tags that are kept at a precision of {precision:g} are counted.")
    old_quality = difference = None
    if against is not None:
        (new, old), old_quality = contest.predicted, qualities[1]
        difference = paired_difference(contest.truth, new, old, *units, settings.seed)
        notes += [_FAVOURS_CAUTION] if truth.against in ("recorded", "tagged") else []
    n_maybe_seen = int(truth.is_counted.sum()) - len(rows)
    result = EvaluateResult(
        qualities[0], old_quality, difference, max_drop, n_maybe_seen, tuple(notes)
    )
    if report is not None:
        write_report(result.by_tag, report)
    return result


def _check_arguments(
    against: object, max_drop: float | None, all_rows: bool, options: dict[str, Any]
) -> None:
    BOOLEAN.check("all_rows", all_rows)
    (NONE | number(0, 1, "[)")).check("max_drop", max_drop)
    if max_drop is not None and against is None:
        fault = " needs an older model to compare with. Name one with "
        raise ValueError(Message(Option("max_drop", ""), fault, Option("against", ""), "."))
    for field in fields(Settings):
        if field.name in options and field.name not in _SETTINGS:
            raise ValueError(f"{field.name}= is for learning, and evaluate does none. Drop it.")


def _guide_for(entrants: Sequence[Entrant], given: object) -> Guide:
    """Return the guide that was given, or else that of the newest model that has one."""
    if given is None:
        given = next(filter(None, (each.tagger.guide for each in entrants)), None)
    names = [name for entrant in entrants for name in entrant.layout["label_names"]]
    return as_guide(open_guide(given), names)


def _check_precision(entrant: Entrant, precision: float | None) -> None:
    try:
        entrant.tagger._cut_for(precision)
    except ValueError as error:
        raise ValueError(Message(f"{entrant.path}: ", text_of(error))) from None


def _unseen_rows(
    entrants: Sequence[Entrant], truth: Truth, file: Path, all_rows: bool
) -> tuple[Array, list[str]]:
    """Return a mask of the rows to measure, and what is known of their part in training."""
    is_counted, is_unseen = truth.is_counted, truth.is_counted.copy()
    notes: list[str] = []
    trained_on_some, most_seen = [], []
    for entrant, X in zip(entrants, truth.features, strict=True):
        if SEEN_ROWS not in entrant.layout:
            notes.append(
                f"{entrant.path} has no record of its training rows, so it cannot be told whether "
                "these are among them. If they are, its figures are too high."
            )
            continue
        seen, hashes = SeenRows.restored(entrant.layout[SEEN_ROWS]), row_hashes(X)
        is_unseen &= ~seen.matches(hashes)
        most_seen.append(seen.most_seen(hashes[is_counted]))
        # A whole file shows what a small sample of its rows may not.
        if seen.are_too_many(hashes[is_counted]) or seen.are_too_many(hashes):
            trained_on_some.append(str(entrant.path))

    if not trained_on_some:
        if most_seen:
            bound = f"though a share of up to {max(most_seen):.0%} could go unnoticed"
            notes.append(f"The file shows no sign of training rows, {bound}.")
        return is_counted, notes
    fact = f"{file} holds rows that {' and '.join(trained_on_some)} learned from. "
    if all_rows:
        return is_counted, [*notes, fact + "They are measured too, so the figures may be too high."]
    n_unseen, n_rows = is_unseen.sum(), is_counted.sum()
    if n_unseen < _FEWEST_UNSEEN_ROWS:
        raise ValueError(
            Message(
                f"{fact}Only {n_unseen} of {n_rows} match no training row, which is too few. "
                "Keep some tagged rows out of training, and measure on those; train itself reports "
                "how good a model is on its own rows. If new rows do repeat old ones, pass ",
                _ALL_ROWS,
                ".",
            )
        )
    return is_unseen, [*notes, f"{fact}Only the {n_unseen} of {n_rows} that match none count."]
