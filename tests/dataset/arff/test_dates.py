"""Java's date rules. The expected values are worked by hand, and Weka confirms them."""

import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skml_weaklabel.dataset import FileError, load_arff
from skml_weaklabel.dataset._arff.dates import _ZONES, format_date, parse_date

from .test_reading import arff, read
from .test_writing import WEKA


def utc(*fields):
    return datetime(*fields, tzinfo=UTC).timestamp()


DATES = [
    ("HH:mm", "12:30", 45000),
    ("MM-dd", "02-01", 31 * 86400),
    ("ss.S", "01.5", 1.005),
    ("ss.SSS", "01.50", 1.05),
    ("h:mm a", "12:30 AM", 1800),
    ("h:mm a", "12:30 pm", 45000),
    ("hh:mm", "12:30", 1800),
    ("K:mm a", "0:30 PM", 45000),
    ("kk:mm", "24:30", 1800),
    ("HHmmss", "01023", 3723),
    ("yy-MM-dd", "68-01-01", utc(1968, 1, 1)),
    ("y-M-d", "24-2-29", utc(2024, 2, 29)),
    ("yy-MM-dd", "2024-02-29", utc(2024, 2, 29)),
    ("yyyy-MM-dd", "24-01-03", utc(24, 1, 1)),
    ("yyyy-MM-dd", "1582-10-04", utc(1582, 10, 14)),
    ("yyyy-MM-dd G", "1-12-31 BC", utc(1, 1, 1) - 3 * 86400),
    ("yyyy-DDD", "2024-060", utc(2024, 2, 29)),
    ("d MMM yyyy", " 2 february  1970", 32 * 86400),
    ("MMMM yyyy", "Feb 1970", 31 * 86400),
    ("EEE", "Monday", 4 * 86400),
    ("u yyyy-MM-dd", "5 1970-01-02", 86400),
    ("h 'o''clock' a", "1 o'clock PM", 46800),
    ("''yy 'GMT' H", "'70 GMT 1", 3600),
    ("EEE MMM dd HH:mm:ss zzz yyyy", "Mon Jul 01 12:00:00 CEST 2024", utc(2024, 7, 1, 10)),
    ("yyyy HH z", "2024 12 PST", utc(2024, 1, 1, 20)),
    ("yyyy HH zzzz", "2024 12 Eastern Daylight Time", utc(2024, 1, 1, 16)),
    ("HH:mm z", "12:00 GMT+5:30", 23400),
    ("HH:mm Z", "12:00 -0130", 48600),
    ("HHXXX", "12+01:00", 39600),
    ("HHX", "12Z", 43200),
]


@pytest.mark.parametrize(("pattern", "text", "seconds"), DATES)
def test_dates_are_read_and_written_by_javas_rules(pattern, text, seconds):
    assert read([f't date "{pattern}"'], [f'1,"{text}"']).X.tolist() == [[seconds]]
    assert parse_date(format_date(seconds, pattern), pattern) == seconds


@pytest.mark.parametrize(
    ("pattern", "text", "cause"),
    [
        ("yyyy-MM-dd", "2023-02-29", "not a date"),
        ("yyyy-MM-dd", "1582-10-10", "not a date"),
        ("yyyy-MM-dd", "2023-02-01 12:00", "not a date"),
        ("HH:mm", "24:00", "not a date"),
        ("h a", "0 AM", "not a date"),
        ("HH a", "01 PM", "not a date"),
        ("ss.S", "01.1000", "not a date"),
        ("EEE yyyy-MM-dd", "Mon 1970-01-01", "not a date"),
        ("HH z", "12 IST", "ambiguous name"),
        ("YYYY-MM-dd", "2024-01-01", "write yyyy"),
        ("HH 'h", "12 h", "never closed"),
    ],
)
def test_impossible_and_ambiguous_dates_are_refused(pattern, text, cause):
    with pytest.raises(FileError, match=cause):
        read([f't date "{pattern}"'], [f'1,"{text}"'])


@given(st.integers(-(10**14), 10**14))
def test_any_moment_survives(milliseconds):
    pattern = "G yyyy MMMM d EEE hh:mm:ss.S a z"
    assert parse_date(format_date(milliseconds / 1000, pattern), pattern) == milliseconds / 1000


@pytest.mark.slow
@pytest.mark.skipif(not (WEKA.exists() and shutil.which("javac")), reason="needs Weka and a JDK")
def test_weka_agrees_on_dates_zones_and_escapes(tmp_path):
    cases = [(pattern, text) for pattern, text, _ in DATES]
    cases += [("yyyy z", f"2024 {zone.upper()}") for zone in _ZONES if zone != "z"]
    attributes = [f't{i} date "{pattern}"' for i, (pattern, _) in enumerate(cases)]
    row = ",".join(["1", *(f'"{text}"' for _, text in cases), r"'\a\b\f\v\101\q'"])
    (tmp_path / "in.arff").write_text(arff(["y {0,1}", *attributes, "s string"], [row]))
    (tmp_path / "Show.java").write_text(
        """class Show { public static void main(String[] a) throws Exception {
        var row = new weka.core.Instances(new java.io.FileReader("in.arff")).instance(0);
        int last = row.numAttributes() - 1;
        for (int i = 1; i < last; i++) System.out.println(row.value(i) / 1000);
        System.out.print(row.stringValue(last)); } }"""
    )
    java = ["java", "-Duser.timezone=UTC", "-Duser.language=en", "-cp", WEKA, "Show.java"]
    printed = subprocess.run(java, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    *seconds, text = printed.split("\n")
    data = load_arff(tmp_path / "in.arff")
    assert list(zip(cases, data.X[0], strict=True)) == list(
        zip(cases, map(float, seconds), strict=True)
    )
    assert data.identifiers["s"] == [text]
