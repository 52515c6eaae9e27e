"""How much of the truth a method is told, and the names of the methods that are told some."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

_SUFFIX = re.compile(r" with (\d+ checked rows?( and \d+ answers)?|\d+ answers)\Z")


@dataclass(frozen=True, order=True)
class Budget:
    #: Random training rows that the truth checks in full.
    checked_rows: int = 0
    #: Questions about single cells that it answers after that.
    answers: int = 0

    @classmethod
    def of(cls, stored_method: dict[str, Any]) -> Self:
        return cls(stored_method.get("checked_rows", 0), stored_method.get("answers", 0))

    def __bool__(self) -> bool:
        return bool(self.checked_rows or self.answers)

    def stored(self) -> dict[str, int]:
        """Return what ``settings.json`` adds to a method with this budget."""
        return {name: count for name, count in asdict(self).items() if count}

    def name_for(self, method: str) -> str:
        rows = f"{self.checked_rows} checked row{'' if self.checked_rows == 1 else 's'}"
        parts = [rows] * bool(self.checked_rows) + [f"{self.answers} answers"] * bool(self.answers)
        return f"{method} with {' and '.join(parts)}"


def without_budget(name: str) -> str:
    return _SUFFIX.sub("", name)
