"""Whether the samples in some files still measure the data, and in which order answers came."""

from collections import defaultdict
from collections.abc import Sequence

from ..._core.notices import Notify, warn
from ..._labels.answers import PRESUMED, SAMPLED, VOLUNTEERED, Line
from .sheet import AnswerFile, Entry

# So much of a sample may be deleted or copied into the data, and so much may a table grow.
_SLACK = 0.1
_MOST_GARBLED = 0.03


def lines_of_files(files: Sequence[AnswerFile], n_rows: int, notify: Notify = warn) -> list[Line]:
    """Return each sample as blank lines in the order of its draws, and then all the answers."""
    # A sample may have been shared out among several people's files.
    samples: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    paths: dict[tuple[object, ...], dict[str, None]] = defaultdict(dict)
    for path, entries in files:
        for entry in entries:
            if (question := entry.question).chosen in (SAMPLED, PRESUMED):
                key: tuple[object, ...] = (
                    question.round,
                    question.weight > 0,
                    entry.draw and entry.draw[1:],
                )
                samples[key].append(entry)
                paths[key][str(path)] = None
    drawn = []
    for key, sample in samples.items():
        _judge(sample, " and ".join(paths[key]), n_rows, notify)
        sample.sort(key=lambda entry: entry.draw or ())
        drawn += [entry.question for entry in sample if entry.has_row and entry.has_label]
    drawn = [line for line in drawn if line.chosen != VOLUNTEERED]
    rounds = {line[:2]: line.round for line in sorted(drawn, key=lambda line: line.round)}
    for _, entries in files:
        _give_rounds(entries, rounds)
    answered = [entry for _, entries in files for entry in entries if entry.lines]
    return drawn + [line for entry in _by_time(answered) for line in entry.lines]


def _judge(sample: list[Entry], name: str, n_rows: int, notify: Notify) -> None:
    """Change how a sample's lines were chosen, as far as edits to it or to the data require."""
    answered = [entry for entry in sample if entry.is_answered and entry.has_row]
    if not answered:
        return
    if fault := _fault(sample):
        notify(f"{name}: {fault} The answers stand, but do not measure what is missing.")
        _change(sample, chosen=VOLUNTEERED, weight=0.0)
        return
    if (draw := sample[0].draw) and n_rows > (1 + _SLACK) * draw.n_rows:
        notify(
            f"{name}: the sample was drawn from {draw.n_rows} rows, and the data now has {n_rows}. "
            "The estimate holds only if the new rows were tagged like the old. To be sure, check "
            "a new sample without this one."
        )
        if not sample[0].question.weight:
            _change(sample, chosen=PRESUMED)
    # A draw of a tag that is gone found nothing. Left out, it would make the others count more.
    if (kept := sum(entry.has_label for entry in answered) / len(answered)) and kept < 1:
        for entry in sample:
            _change([entry], weight=entry.question.weight * kept)


def _fault(sample: list[Entry]) -> str | None:
    if places := {entry.draw.place for entry in sample if entry.draw}:
        span = max(places) - min(places) + 1
        if span - len(places) > max(_SLACK * span, 1):
            return (
                f"{span - len(places)} lines of the sample were deleted, so the rest may be unlike "
                "the other rows. To measure, give all its lines, also those left blank."
            )
    garbled = [entry for entry in sample if entry.is_garbled]
    if len(garbled) > _MOST_GARBLED * sum(entry.is_answered for entry in sample):
        return (
            f"{len(garbled)} line(s) hold tags that could not be read, such as "
            f"{garbled[0].unknown[0]!r}, so too few would be counted. Spell them as the data does, "
            "with | between them, and begin with ok| to add to the recorded ones."
        )
    finds = {(e.question.row, label): now for e in sample for label, now in e.finds.items()}
    # The estimate falls short by the share of the finds that were copied into the data.
    if (n_copied := sum(finds.values())) > max(_SLACK * len(finds), 1):
        return (
            f"{n_copied} of the {len(finds)} missing tags that the sample found are now in the "
            "data, so its rows may be unlike the others. To measure, use the data as it was, or "
            "check a new sample."
        )
    return None


def _change(entries: list[Entry], **fields: object) -> None:
    for entry in entries:
        entry.question = entry.question._replace(**fields)  # type: ignore[arg-type]
        entry.lines = [line._replace(**fields) for line in entry.lines]  # type: ignore[arg-type]


def _give_rounds(entries: list[Entry], rounds: dict[tuple[int, int], int]) -> None:
    """Give a round to a file's lines that have none, whatever the order of the files.

    No sample draws what has an answer. So a file that answers a draw came after it, and must not
    take it out of its sample. Any other file can count as known from the start.
    """
    undated = [e for e in entries if not e.question.round and e.question.chosen != PRESUMED]
    after = max((rounds.get(line[:2], -1) for e in undated for line in e.lines), default=-1)
    _change(undated, round=after + 1)


def _by_time(entries: list[Entry]) -> list[Entry]:
    """Put each row's timed answers in order, so an older save never overrules a newer one."""
    timed = defaultdict(list)
    for place, entry in enumerate(entries):
        if moment := entry.moment:
            timed[entry.question.row].append((moment, place))
    ordered = list(entries)
    for pairs in timed.values():
        for (_, place), (_, source) in zip(pairs, sorted(pairs), strict=True):
            ordered[place] = entries[source]
    return ordered
