"""A person's word that a row has just these tags, as lines of answers."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from .._core.arrays import stored_in
from .answers import NO, WHOLE_ROW, YES, Line
from .known import Labels
from .tags import tag_key

LIKENESS_OF_A_SLIP = 0.75


def lines_of_row(
    line: Line, tags: Iterable[int], unknown: Iterable[str], known: Labels
) -> list[Line]:
    """Return a no to the row of ``line``, and a yes to each of ``tags`` and their ancestors.

    ``unknown`` are the names that the person gave and no label has. One of them may be a recorded
    tag misspelt, so a recorded tag that resembles one stays.
    """
    space, right = known.space, set(tags)
    for name in unknown:
        recorded = {
            tag_key(str(space.names_or_numbers[tag])): tag
            for tag in stored_in(known.positives, line.row)
        }
        right.update(
            map(
                recorded.__getitem__,
                get_close_matches(tag_key(name), recorded, 1, LIKENESS_OF_A_SLIP),
            )
        )
    if space.ancestors is not None:
        right.update(space.ancestors[sorted(right)].indices)
    whole = line._replace(label=WHOLE_ROW, verdict=NO)
    return [whole, *(whole._replace(label=int(tag), verdict=YES) for tag in sorted(right))]


def overruled_noes(lines: Sequence[Line], names: Sequence[str]) -> set[int]:
    """Return the positions of the noes to a cell that has a yes under another of its tag's names.

    Whoever is asked about two spellings of a tag may well deny one of them.
    """
    cells = [(line.row, line.label) for line in lines]
    latest = {(cells[at], tag_key(name)): lines[at].verdict for at, name in enumerate(names)}
    agreed: dict[tuple[int, int], set[str]] = {}
    for (cell, key), verdict in latest.items():
        if verdict == YES:
            agreed.setdefault(cell, set()).add(key)
    return {
        at
        for at, name in enumerate(names)
        if lines[at].verdict == NO and agreed.get(cells[at], set()) - {tag_key(name)}
    }
