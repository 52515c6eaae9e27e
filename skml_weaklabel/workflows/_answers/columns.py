"""The columns of a file of answers."""

from collections.abc import Iterable

from ..._labels.tags import tag_key

#: Which row a line is about: its position, its key, and a checksum if the key is an identifier.
ROW, KEY, CHECK = "row", "row_key", "row_check"
#: A question about one cell.
LABEL, PROBABILITY, REASON, ANSWER = "label", "probability", "reason", "answer"
#: A question about a whole row. Both kinds have ``recorded``.
RECORDED, SUGGESTED, TAGS = "recorded", "suggested", "tags"
#: A checksum of the tags that the data had when a row was shown, and then the new ones on offer.
TAG_SET = "tag_set"
#: Those of a line's tags that the data lacks, and a reviewer made on purpose.
NEW_TAGS = "new_tags"
#: The files of answers that were known when the question was chosen.
FOLLOWS = "follows"
#: How the question was chosen.
CHOSEN, ROUND, DRAW, WEIGHT = "chosen", "round", "draw", "weight"
#: These a person may add.
REVIEWER, TIME = "reviewer", "time"

#: What a person must leave alone, and need not see.
BOOKKEEPING = (KEY, CHECK, TAG_SET, CHOSEN, ROUND, DRAW, WEIGHT, FOLLOWS)
OURS = (
    *(ROW, LABEL, PROBABILITY, REASON, ANSWER, RECORDED, SUGGESTED, TAGS, NEW_TAGS, REVIEWER, TIME),
    *BOOKKEEPING,
)
#: Stands before a column of the data that has the name of one of ours.
OF_THE_DATA = "id:"


def column(columns: Iterable[str], *names: str) -> str | None:
    """Return the spelling among ``columns`` of the first of ``names`` that is there."""
    columns = list(columns)
    spellings = {_key(own): own for own in columns}
    found = (name if name in columns else spellings.get(_key(name)) for name in names)
    return next(filter(None, found), None)


def _key(name: str) -> str:
    return "_".join(tag_key(name).replace("_", " ").split())
