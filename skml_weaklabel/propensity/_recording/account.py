"""Saying in words what the model of recording took for granted."""

import numpy as np

from ..._core.arrays import Array
from ..._core.messages import Message, first_few, with_options
from ..._labels.space import LabelSpace
from .recording import Recording

#: Where this share of the rows has no tag and no explanation, it matters what such a row means.
MANY_UNTAGGED = 1 / 3
_ACTED_ON = 1 / 3
_WORTH_SAYING = 0.05
_IF_NO_MARKER = with_options(
    " If such rows truly have fewer tags, a checked sample will show it, or pass `missing_rate=0`."
)


def assumptions(
    recording: Recording, interval: tuple[float, float] | None, are_markers_refuted: bool
) -> list[Message]:
    """Return a sentence or two for each thing that was found or assumed."""
    said = []
    if (originals := recording.training.originals) is not None:
        n_copies = len(originals) - originals.max() - 1
        said.append(Message(f"Copies or near copies of other rows, which count once: {n_copies}."))
        is_filled = (recording.labels.counts == 0) & (recording.training.known.counts > 0)
        if (np.bincount(originals)[originals[is_filled]] > 1).any():
            said.append(Message("An untagged copy of a tagged text is taken to lack its tags."))
    for column in recording.counters:
        said.append(Message(f"The column {column!r} counts the recorded tags, and is no feature."))
    for column in [] if are_markers_refuted else recording.markers:
        found = Message(
            f"The column {column!r} tells how many tags a row shows, but not which. It is taken to "
            "tell how the row was tagged, and is no feature."
        )
        said.append(found if interval else found + _IF_NO_MARKER)
    if (cap := recording.story.cap) is not None and recording.stated.cap is None:
        said.append(
            Message(
                f"The rows seem limited to {cap} tag(s), so those that show {cap} may lack more."
            )
        )
    if recording.stated.n_missing is not None:
        stated = recording.missing_per_recorded / (1 + recording.missing_per_recorded)
        if interval and not interval[0] <= stated <= interval[1]:
            said.append(Message(f"The sample overrules the stated share of {stated:.0%}."))
    elif not interval and not recording.labels.is_complete:
        said += [_of_missing_tags(recording), *_of_untagged_rows(recording)]
    return said


def of_unmeasured_tags(space: LabelSpace, labels: Array) -> list[Message]:
    if not len(labels):
        return []
    names = _named(space, labels)
    said = f"The interval leaves out the tags that may be newer than the sample: {names}."
    return [Message(f"{said} To measure them, check some more rows.")]


def of_unguessed_tags(space: LabelSpace, only_suggested: Array) -> list[Message]:
    said = []
    if len(only_suggested):
        names = _named(space, only_suggested)
        said.append(f"Tags on no row are only suggested, until a person gives them: {names}.")
    if space.barred is not None:
        names = _named(space, space.barred)
        said.append(f"Never guessed, and so no part of a tagger's figures: {names}.")
    return list(map(Message, said))


def _named(space: LabelSpace, labels: Array) -> str:
    return first_few(list(map(repr, space.names_or_numbers[labels].tolist())), 5)


def _of_missing_tags(recording: Recording) -> Message:
    story = recording.story
    if not recording.positives_only:
        return Message("The unknown cells are taken to be like the known ones.")
    if story.belief >= _ACTED_ON:
        return Message(
            "Even the likeliest tags are often absent, so all are taken to go missing that often."
        )
    if not story.has_skill:
        return Message(
            "The rows are too few, or their features say too little, to show that any tag is "
            "missing. So none is guessed."
        )
    return Message(
        "The tags look complete, so next to none is guessed. They look so too where people record "
        "the obvious tags and skip the others."
    )


def _of_untagged_rows(recording: Recording) -> list[Message]:
    if (meaning := recording.stated.untagged) is not None:
        return [Message(f"That leaves out the rows without tags, which are {meaning}, as stated.")]
    if recording.skipped.mean() > _WORTH_SAYING:
        return [Message("Rows without tags that resemble tagged ones are taken to lack theirs.")]
    if recording.unexplained_share > _WORTH_SAYING:
        return [
            with_options(
                "Most rows without tags are taken to need none. If they were only skipped, pass "
                "`untagged='skipped'`."
            )
        ]
    return []
