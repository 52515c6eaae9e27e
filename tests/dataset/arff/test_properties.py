import io
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.dataset import FileError, load_arff
from skml_weaklabel.dataset._arff.header import Attribute
from skml_weaklabel.dataset._arff.plain_rows import PlainRowReader, ShortFields
from skml_weaklabel.dataset._arff.table import RowReader

from .test_reading import CASES

pytestmark = pytest.mark.slow

NUMBERS = ["0", "1", "7", "-2.5", "+3.", ".5", "1e-3", "2E5", "?", "NaN", "0.1234567890123456789"]
SHORT_NUMBERS = ["0", "-0.123456", "12345678", "3."] * 8 + ["?"]
NOMINALS = [("0", "1"), ("1", "0"), ("nan", "a_b", "1.0"), ("a_rather_long_value", "a")]
DAMAGE = [
    *" ,?{}%'\t_-+.e01",
    "",
    ",,",
    "+nAn",
    "inf",
    "1e999",
    "é",
    "0x1",
    "\0",
    "00",
    "d0",
    "\x1c",
    "\x0c",
    "\xa0",
]


@st.composite
def plain_rows(draw):
    declared = draw(st.lists(st.sampled_from([(), *NOMINALS]), min_size=1, max_size=12))
    attributes = tuple(
        Attribute(str(i), "nominal" if values else "numeric", values)
        for i, values in enumerate(declared)
    )
    is_sparse, comma = draw(st.booleans()), draw(st.sampled_from([",", ", "]))
    numbers, lines = draw(st.sampled_from([NUMBERS, SHORT_NUMBERS])), []
    for row in range(draw(st.integers(1, 3))):
        cells = [
            draw(st.sampled_from([*values, "?"] if values else numbers)) for values in declared
        ]
        if is_sparse:
            cells = [
                f"{i} {c}" for i, c in enumerate(cells) if i == row == 0 or draw(st.booleans())
            ]
        lines.append(("{%s}" if is_sparse else "%s") % comma.join(cells))
    return attributes, lines


def assert_agrees_with_the_tokeniser(cells, attributes, lines):
    expected = RowReader(attributes).read(lines, np.arange(len(lines))).cells
    assert type(cells) is type(expected)
    np.testing.assert_array_equal(to_dense(cells), to_dense(expected), strict=True)


@settings(max_examples=200)
@given(plain_rows())
def test_the_vectorised_path_takes_plain_rows(rows):
    attributes, lines = rows
    assert_agrees_with_the_tokeniser(PlainRowReader(attributes).read(lines), attributes, lines)


@settings(max_examples=200)
@given(plain_rows(), st.integers(0, 999), st.integers(0, 2))
def test_the_vectorised_path_agrees_or_declines_on_damaged_rows(rows, place, removed):
    attributes, (first, *others) = rows
    place %= len(first) + 1
    for damage in DAMAGE:
        lines = [(first[:place] + damage + first[place + removed :]).strip(" \t") or ",", *others]
        cells = PlainRowReader(attributes).read(lines)
        if cells is not None:
            assert_agrees_with_the_tokeniser(cells, attributes, lines)


def test_short_decimals_equal_float():
    rng = np.random.default_rng(0)
    alphabet = list("0123456789" * 4 + "....--+e ?/:@>N~")
    texts = ["".join(rng.choice(alphabet, rng.integers(11))) for _ in range(30_000)]
    for text, number, valid in zip(texts, *ShortFields(texts).decimals(), strict=True):
        assert valid == bool(re.fullmatch(r"-?(?=.{1,8}$)(\d+\.?\d*|\.\d+)", text))
        assert not valid or repr(float(number)) == repr(float(text))


@pytest.mark.parametrize("seed", range(4))
def test_mutated_files_load_or_raise_arff_error(seed):
    rng, outcomes = np.random.default_rng(seed), set()
    for path in sorted(CASES.glob("*/data.arff*")) * 15:
        files = [bytearray(file.read_bytes()) for file in (path, *path.parent.glob("*.xml"))]
        victim = files[rng.integers(len(files))]
        for _ in range(rng.integers(1, 4)):
            start, origin = rng.integers(len(victim) + 1, size=2)
            choices = [rng.bytes(1), rng.choice(DAMAGE).encode(), victim[origin : origin + 9]]
            victim[start : start + rng.integers(4)] = choices[rng.integers(3)]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                data = load_arff(
                    io.BytesIO(files[0]), xml=io.BytesIO(files[1]) if files[1:] else None
                )
            assert data.X.shape[0] == len(data.y)
            outcomes.add("loaded")
        except FileError as error:
            assert len(str(error).splitlines()) == 1
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
