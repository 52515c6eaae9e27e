"""The columns that say how a question was chosen, written so that no spreadsheet changes them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._labels.answers import SAMPLED, Answers
from .columns import CHOSEN, DRAW, ROUND, WEIGHT

# A bare 1.234 would become 1234 where the decimal mark is a comma, and 3.5 a date.
_WEIGHT = re.compile(r"x([0-9]{1,15}(?:[.,][0-9]+)?(?:e[-+][0-9]{1,2})?)")
_DRAW = re.compile(r"([0-9]{1,12}) of ([0-9]{1,12}) from ([0-9]{1,12}) rows")
_ROUND = re.compile(r"([1-9][0-9]{0,5})(?:[.,]0+)?")


class Draw(NamedTuple):
    """A line's place in its sample, which outlasts sorting and shows if lines were deleted."""

    place: int
    size: int
    #: Of the table, when the sample was drawn.
    n_rows: int

    def __str__(self) -> str:
        return f"{self.place} of {self.size} from {self.n_rows} rows"


def choosing_columns(asked: Answers) -> dict[str, list[Any]]:
    """Return the columns for some questions, without those that would be empty."""
    is_drawn = asked.chosen == SAMPLED
    columns = {CHOSEN: asked.chosen.tolist(), ROUND: asked.round.tolist()}
    if is_drawn.any():
        size, places = is_drawn.sum(), is_drawn.cumsum() * is_drawn
        columns[DRAW] = [str(Draw(at, size, asked.shape[0])) if at else "" for at in places]
    if asked.weight.any():
        columns[WEIGHT] = [f"x{weight:.7g}" if weight else "" for weight in asked.weight]
    return columns


def read_round(cells: Mapping[str, str], place: str) -> int:
    return int(_match(_ROUND, ROUND, cells, place)[1])


def read_weight(cells: Mapping[str, str], place: str) -> float:
    if weight := float(_match(_WEIGHT, WEIGHT, cells, place)[1].replace(",", ".")):
        return weight
    raise damaged(WEIGHT, cells, place)


def read_draw(cells: Mapping[str, str], place: str) -> Draw:
    draw = Draw(*map(int, _match(_DRAW, DRAW, cells, place).groups()))
    if not 0 < draw.place <= draw.size or not draw.n_rows:
        raise damaged(DRAW, cells, place)
    return draw


def damaged(name: str, cells: Mapping[str, str], place: str) -> ValueError:
    return ValueError(
        f"{place}: the column {name!r} holds {cells[name]!r}, which is not what suggest wrote. "
        f"Copy it from the questions. If you added this line, empty its cell {CHOSEN!r}."
    )


def _match(pattern: re.Pattern[str], name: str, cells: Mapping[str, str], place: str) -> Any:
    if match := pattern.fullmatch(" ".join(cells[name].lower().removeprefix("'").split())):
        return match
    raise damaged(name, cells, place)
