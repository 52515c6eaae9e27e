"""Readers of Java's date patterns, against Java's own. Needs a JDK; PyICU takes part if present.

Ours misreads the two-digit year that lies 80 years back, where Java changes century on today's date
and we do so on 1 January. Babel is left out, since it takes only the order of the numbers from a
pattern.
"""

import re
import subprocess
import tempfile
import warnings
from collections import Counter, defaultdict
from datetime import UTC, datetime
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from skml_weaklabel.dataset._arff.dates import parse_date

from ..measuring import REPORT_SEED, show

# Strict, as Weka sets it. A line is a pattern and a text, or a pattern, a moment and a zone.
JAVA = r"""import java.text.*; import java.util.*;
class Dates { public static void main(String[] arguments) {
    for (var lines = new Scanner(System.in); lines.hasNextLine();) {
        var cells = lines.nextLine().split("\t");
        var format = new SimpleDateFormat(cells[0], Locale.US);
        format.setLenient(false);
        format.setTimeZone(TimeZone.getTimeZone(cells.length > 2 ? cells[2] : "UTC"));
        try {
            System.out.println(cells.length > 2 ? format.format(new Date(Long.parseLong(cells[1])))
                : format.parse(cells[1]).getTime());
        } catch (ParseException refused) { System.out.println("refused"); }
}}}"""

PATTERNS = {
    "whole dates": [
        "yyyy-MM-dd'T'HH:mm:ss", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd", "dd/MM/yyyy", "M/d/yyyy H:mm",
        "yyyyMMdd", "yyyyMMddHHmmss", "dd-MMM-yyyy", "EEEE, MMMM d, yyyy h:mm a", "yyyy-DDD",
        "yyyy-MM-dd HH:mm:ss.SSS", "yyyy-MM-dd'T'HH:mm:ssXXX", "EEE, d MMM yyyy HH:mm:ss Z",
    ],
    "parts of dates": ["yyyy", "yyyy-MM", "MMM yyyy", "MM-dd", "HH:mm", "HH:mm:ss", "h:mm a"],
    "two-digit years": ["dd/MM/yy", "yyMMdd", "d-MMM-yy"],
    "zone names": ["EEE MMM dd HH:mm:ss zzz yyyy", "yyyy-MM-dd HH:mm z", "yyyy-MM-dd HH:mm zzzz"],
    "rare letters": [
        "yyyy-MM-dd HH:mm:ss.S", "yyyy.MM.dd G", "yyyy-MM-dd kk:mm", "yyyy-MM-dd K:mm a",
        "u yyyy-MM-dd", "YYYY-'W'ww-u", "yyyy-MM-dd'T'HH:mmX", "EEE",
    ],
}  # fmt: skip
ZONES = [
    "UTC", "America/New_York", "America/Los_Angeles", "America/Sao_Paulo", "Europe/London",
    "Europe/Berlin", "Asia/Kolkata", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney",
]  # fmt: skip
# Java's century of two-digit years begins on today's date in this year.
TURNING_YEAR = datetime.now(UTC).year - 80
ODD_VALUES = {
    "yyyy-MM-dd": [
        "2024-2-9", " 2024-02-09", "24-02-09", "1500-03-01", "1582-10-10", "2023-02-29",
        "2024-13-01", "2024/02/09", "2024-02", "2024-02-09 12:00", "12024-02-09",
    ],
    "dd/MM/yy": ["09/02/2024", "9/2/4", "02/13/24", f"01/01/{TURNING_YEAR % 100}"],
    "d MMM yyyy": ["9 FEB 2024", "9 February 2024", "9 Sept 2024"],
    "HH:mm:ss": ["24:00:00", "23:59:60", "1:2:3", "12:30"],
    "HH:mm:ss.SSS": ["12:30:01.5", "12:30:01.123456"],
    "h:mm a": ["0:30 AM", "13:30 PM", "12:30 am"],
    "EEE yyyy-MM-dd": ["Mon 2024-02-09", "Friday 2024-02-09"],
    "HH:mm Z": ["12:00 +05:30", "12:00 GMT+05:30", "12:00 PST", "12:00 Z"],
}  # fmt: skip
DIRECTIVES = {
    "yy": "%y", "y": "%Y", "Y": "%G", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j",
    "EEEE": "%A", "E": "%a", "u": "%u", "w": "%V", "a": "%p", "H": "%H", "h": "%I", "m": "%M",
    "s": "%S", "S": "%f", "z": "%Z", "Z": "%z", "X": "%z",
}  # fmt: skip


def java(lines):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "Dates.java")
        source.write_text(JAVA)
        given = "".join("\t".join(map(str, line)) + "\n" for line in lines)
        return subprocess.check_output(["java", source], input=given, text=True).splitlines()


def cases():
    """Return kinds, patterns and texts: what Java writes for moments of 1950 to 2030, and more."""
    moments = np.random.default_rng(REPORT_SEED).integers(-631 * 10**9, 1893 * 10**9, (4, 10))
    wanted = [
        (kind, pattern, moment, zone)
        for kind, patterns in PATTERNS.items()
        for pattern, row in product(patterns, moments)
        for moment, zone in zip(row, ZONES, strict=True)
    ]
    texts = java(case[1:] for case in wanted)
    written = [(*case[:2], text) for case, text in zip(wanted, texts, strict=True)]
    return written + [("odd values", p, text) for p in ODD_VALUES for text in ODD_VALUES[p]]


def translated(text, pattern):
    """Return the arguments of strptime, with Java's default year in place of Python's."""

    def directive(match):
        return match[2] or DIRECTIVES.get(match[0]) or DIRECTIVES[match[1]]

    form = re.sub(r"([A-Za-z])\1*|'([^']+)'", directive, pattern)
    has_year = re.search("%[yYG]", form)
    return (text.strip(), form) if has_year else (f"1970|{text.strip()}", f"%Y|{form}")


def by_strptime(text, pattern):
    moment = datetime.strptime(*translated(text, pattern))
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def by_pandas(text, pattern):
    text, form = translated(text, pattern)
    return pd.to_datetime(text, format=form, utc=True).timestamp()


def by_icu(text, pattern):
    import icu

    # ICU's u is a year, not a weekday.
    if "u" in pattern:
        raise ValueError("no such letter")
    reader = icu.SimpleDateFormat(pattern, icu.Locale.getUS())
    reader.setTimeZone(icu.TimeZone.getGMT())
    reader.setLenient(False)
    return reader.parse(text)


def outcome(read, pattern, text, truth):
    try:
        found = str(round(1000 * read(text, pattern)))
    except Exception:
        found = "refused"
    if found == truth:
        return "as Java"
    return "refused" if found == "refused" else "lenient" if truth == "refused" else "misread"


def main():
    warnings.simplefilter("ignore")
    readers = {"ours": parse_date, "strptime": by_strptime, "pandas": by_pandas}
    if find_spec("icu"):
        readers["ICU"] = by_icu
    every, counts, examples = cases(), defaultdict(Counter), {}
    for (kind, pattern, text), truth in zip(every, java(case[1:] for case in every), strict=True):
        for name, read in readers.items():
            result = outcome(read, pattern, text, truth)
            counts[name, result].update([kind, "all"])
            if result in ("misread", "lenient"):
                examples.setdefault((name, result, pattern), text)
    columns = product(readers, ["as Java", "refused", "misread", "lenient"])
    kinds = [*PATTERNS, "odd values", "all"]
    show("Values", {column: {kind: counts[column][kind] for kind in kinds} for column in columns})
    show("The first such value of each pattern", {"value": dict(sorted(examples.items()))})


if __name__ == "__main__":
    main()
