"""Dates as Weka reads them: by Java's ``SimpleDateFormat``, strict, in English and in UTC.

``strptime`` has other defaults, two-digit years, fractions, zone names and calendar, so the
pattern's letters are followed here. A date becomes seconds since 1970.
"""

import re
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from ..._io.errors import FileError, shown

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_PART = re.compile(r"([A-Za-z])\1*|''|'(?:[^']|'')++'|.", re.DOTALL)
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
#: The words of each letter that has some. They count from 1.
_WORDS = {"M": _MONTHS, "E": _WEEKDAYS, "a": ("AM", "PM"), "G": ("BC", "AD")}
_BC, _PM = 1, 2
_NUMBER_LETTERS, _ZONE_LETTERS = "yMdDuHkKhmsS", "zZX"
_ZONES_BY_HOURS = {
    -10: ("HST",),
    -9: ("AKST",),
    -8: ("PST", "AKDT", "Pacific Standard Time"),
    -7: ("MST", "PDT", "Mountain Standard Time", "Pacific Daylight Time"),
    -6: ("CST", "MDT", "Central Standard Time", "Mountain Daylight Time"),
    -5: ("EST", "CDT", "Eastern Standard Time", "Central Daylight Time"),
    -4: ("EDT", "AST", "Eastern Daylight Time"),
    -3: ("ADT",),
    0: ("Z", "UTC", "GMT", "WET", "Coordinated Universal Time", "Greenwich Mean Time"),
    1: ("CET", "BST", "WEST", "WAT", "Central European Standard Time", "British Summer Time"),
    2: ("CEST", "EET", "SAST", "CAT", "Central European Summer Time"),
    3: ("EEST", "EAT"),
    8: ("HKT", "SGT", "AWST"),
    9: ("JST", "KST", "Japan Standard Time"),
    9.5: ("ACST",),
    10: ("AEST",),
    11: ("AEDT",),
    12: ("NZST",),
    13: ("NZDT",),
}
_ZONES = {name.lower(): hours for hours, names in _ZONES_BY_HOURS.items() for name in names}
_OFFSET = r"(?:GMT|UTC)?[+-](?:2[0-3]|[01]?\d)(?::?[0-5]\d)?"

_EPOCH = date(1970, 1, 1).toordinal()
# Java's calendar is the Julian one before this day.
_FIRST_GREGORIAN = (1582, 10, 15)
_DAYS_IN_FOUR_YEARS = 1461
_DAY_MS = 86_400_000


class _Part(NamedTuple):
    """A run of one pattern letter, or literal text if ``letter`` is empty."""

    letter: str
    text: str

    @property
    def is_number(self) -> bool:
        is_month_name = self.letter == "M" and len(self.text) > 2
        return bool(self.letter) and self.letter in _NUMBER_LETTERS and not is_month_name


@lru_cache(maxsize=256)
def read_pattern(pattern: str) -> tuple[tuple[_Part, ...], re.Pattern[str]]:
    """Return a pattern's parts, and an expression with a group for each."""
    parts = []
    for match in _PART.finditer(pattern):
        text, letter = match.group(), (match.group(1) or "").replace("L", "M")
        if text == "'":
            raise FileError(f"a quote in the date pattern {shown(pattern)} is never closed")
        if letter and letter not in (*_NUMBER_LETTERS, *_ZONE_LETTERS, *_WORDS):
            raise FileError(
                f"the date pattern {shown(pattern)} uses {letter!r}, which is not supported; "
                "write yyyy for the year, or declare the attribute as a string"
            )
        if text.startswith("'"):
            text = text[1:-1].replace("''", "'") or "'"
        parts.append(_Part(letter, text))
    groups = map("({})".format, (_expression(*pair) for pair in zip_longest(parts, parts[1:])))
    return tuple(parts), re.compile("".join(groups), re.ASCII | re.IGNORECASE)


def _expression(part: _Part, following: _Part | None) -> str:
    if not part.letter:
        return re.escape(part.text)
    if part.is_number:
        # A width counts only where nothing else parts two numbers.
        is_fixed = following is not None and following.is_number
        choices = [rf"\d{{{len(part.text)}}}" if is_fixed else r"\d{1,9}"]
    elif part.letter in _WORDS:
        choices = [*_WORDS[part.letter], *(word[:3] for word in _WORDS[part.letter])]
    else:
        choices = [_OFFSET, *sorted(_ZONES, key=len, reverse=True)]
    return rf"[ \t]*+(?>{'|'.join(choices)})"


def parse_date(text: str, pattern: str) -> float:
    parts, expression = read_pattern(pattern)
    if match := expression.fullmatch(text):
        stated, offset = {}, 0.0
        for part, written in zip(parts, map(str.strip, match.groups()), strict=True):
            if part.is_number or part.letter in _WORDS:
                stated[part.letter] = _field(part, written)
            elif part.letter:
                offset = _zone_seconds(written)
        try:
            milliseconds = _milliseconds(stated)
            # This refuses 30 February, 25 o'clock and a wrong weekday alike.
            if stated.items() <= _fields(milliseconds).items():
                return (milliseconds - 1000 * offset) / 1000
        except (ValueError, OverflowError):
            pass
    has_zone = any(part.letter in ("z", "Z") for part in parts)
    advice = "; if its zone is a rare or ambiguous name, write it as +0530" if has_zone else ""
    raise FileError(f"{shown(text)} is not a date of the form {shown(pattern)}{advice}")


def format_date(seconds: float, pattern: str) -> str:
    fields, texts = _fields(round(seconds * 1000)), []
    for part in read_pattern(pattern)[0]:
        letter, width = part.letter, len(part.text)
        if part.is_number:
            number = fields[letter] % 100 if part.text == "yy" else fields[letter]
            # Three digits mean the same to Java and to readers that see a fraction.
            texts.append(str(number).zfill(max(width, 3) if letter == "S" else width))
        elif letter in _WORDS:
            texts.append(_WORDS[letter][fields[letter] - 1][: None if width > 3 else 3])
        else:
            texts.append({"": part.text, "X": "Z"}.get(letter, "+0000"))
    return "".join(texts)


def _field(part: _Part, written: str) -> int:
    if not part.is_number:
        return [word[:3].lower() for word in _WORDS[part.letter]].index(written[:3].lower()) + 1
    if part.text in ("y", "yy") and len(written) == 2:
        earliest = datetime.now(UTC).year - 80
        return earliest + (int(written) - earliest) % 100
    return int(written)


def _zone_seconds(written: str) -> float:
    if written.lower() in _ZONES:
        return _ZONES[written.lower()] * 3600
    digits = re.sub(r"\D", "", written)
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return (hours * 3600 + minutes * 60) * (-1 if "-" in written else 1)


def _milliseconds(stated: dict[str, int]) -> int:
    """What is not stated comes from midnight on 1 January 1970."""
    get = stated.get
    year = 1 - get("y", 1970) if get("G") == _BC else get("y", 1970)
    day = _day_number(year, get("M", 1), get("d", 1))
    if "D" in stated:
        day = _day_number(year, 1, 1) + stated["D"] - 1
    elif "d" not in stated and (weekday := get("E", get("u"))) is not None:
        day += (weekday - day) % 7
    on_the_clock = get("h", get("K", 0)) % 12 + 12 * (get("a") == _PM)
    hour = get("H", get("k", on_the_clock)) % 24
    seconds = (hour * 60 + get("m", 0)) * 60 + get("s", 0)
    return (day - _EPOCH) * _DAY_MS + seconds * 1000 + get("S", 0)


def _fields(milliseconds: int) -> dict[str, int]:
    """Return the value of every pattern letter at a moment."""
    days, rest = divmod(milliseconds, _DAY_MS)
    number = days + _EPOCH
    year, month, day = _calendar_day(number)
    hour, weekday = rest // 3_600_000, (number - 1) % 7 + 1
    return {
        "G": 1 + (year > 0), "y": year if year > 0 else 1 - year, "M": month, "d": day,
        "D": number - _day_number(year, 1, 1) + 1, "E": weekday, "u": weekday,
        "a": 1 + hour // 12, "H": hour, "k": hour or 24, "K": hour % 12, "h": hour % 12 or 12,
        "m": rest // 60_000 % 60, "s": rest // 1000 % 60, "S": rest % 1000,
    }  # fmt: skip


# The Julian calendar repeats every four years, and its years 1 to 4 are Python's, two days early.
def _day_number(year: int, month: int, day: int) -> int:
    if (year, month, day) >= _FIRST_GREGORIAN:
        return date(year, month, day).toordinal()
    cycles, year_in_cycle = divmod(year - 1, 4)
    return cycles * _DAYS_IN_FOUR_YEARS + date(year_in_cycle + 1, month, day).toordinal() - 2


def _calendar_day(number: int) -> tuple[int, int, int]:
    cycles = 0
    if number < date(*_FIRST_GREGORIAN).toordinal():
        cycles, days_before = divmod(number + 1, _DAYS_IN_FOUR_YEARS)
        number = days_before + 1
    day = date.fromordinal(number)
    return 4 * cycles + day.year, day.month, day.day
