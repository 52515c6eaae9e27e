"""Columns of every type that pyarrow and openpyxl offer, for Hypothesis to fill."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

N_ROWS = 3
TEXTS = st.text(max_size=5) | st.sampled_from(["=A1", "+447946000010", "1.10", "007", "NA"])


def integers(bits, signed=True):
    return (
        st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        if signed
        else st.integers(0, 2**bits - 1)
    )


def decimals(digits, places):
    return st.integers(1 - 10**digits, 10**digits - 1).map(lambda n: Decimal(f"{n}e-{places}"))


def arrow_columns():
    """Return a strategy for an array of each type. Times are any that their integers allow."""
    lists = st.lists(st.none() | integers(8), max_size=3)
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
    pairs = [
        (pa.null(), st.none()),
        (pa.bool_(), st.booleans()),
        *((getattr(pa, f"int{bits}")(), integers(bits)) for bits in (8, 16, 32, 64)),
        *((getattr(pa, f"uint{bits}")(), integers(bits, False)) for bits in (8, 16, 32, 64)),
        (pa.float16(), st.floats(width=16, allow_nan=False).map(np.float16)),
        *(
            (getattr(pa, f"float{bits}")(), st.floats(width=bits, allow_nan=False))
            for bits in (32, 64)
        ),
        (pa.decimal128(20, 4), decimals(20, 4)),
        (pa.decimal256(50, 2), decimals(50, 2)),
        (pa.date32(), integers(32)),
        (pa.date64(), st.dates()),
        *((pa.time32(unit), st.integers(0, 86_399 * per_second[unit])) for unit in ("s", "ms")),
        *((pa.time64(unit), st.integers(0, 86_399 * per_second[unit])) for unit in ("us", "ns")),
        *(
            (pa.timestamp(unit, zone), integers(44 if unit == "s" else 63))
            for unit in per_second
            for zone in (None, "Europe/Berlin")
        ),
        (
            pa.timestamp("us", "Europe/Berlin"),
            st.just(datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)),
        ),
        *((pa.duration(unit), integers(63)) for unit in per_second),
        *((kind, TEXTS) for kind in (pa.string(), pa.large_string())),
        *((kind, st.binary(max_size=4)) for kind in (pa.binary(), pa.large_binary())),
        (pa.binary(2), st.binary(min_size=2, max_size=2)),
        (pa.dictionary(pa.int8(), pa.string()), TEXTS),
        *((kind(pa.int8()), lists) for kind in (pa.list_, pa.large_list)),
        (pa.list_(pa.timestamp("us", "Asia/Tokyo")), st.lists(integers(63), max_size=2)),
        (pa.struct({"a": pa.list_(pa.int8()), "b": pa.string()}), st.tuples(lists, TEXTS)),
        (pa.map_(pa.string(), pa.date32()), st.dictionaries(TEXTS, st.dates(), max_size=2)),
    ]
    # These came with later releases of pyarrow than the oldest that is supported.
    if hasattr(pa, "decimal32"):
        pairs += [(pa.decimal32(7, 2), decimals(7, 2)), (pa.decimal64(15, 3), decimals(15, 3))]
        pairs += [
            (pa.uuid(), st.binary(min_size=16, max_size=16)),
            (pa.json_(), lists.map(json.dumps)),
        ]
    if int(pa.__version__.partition(".")[0]) >= 21:
        pairs += [(pa.string_view(), TEXTS), (pa.binary_view(), st.binary(max_size=20))]
    columns = [_arrays(kind, st.none() | values) for kind, values in pairs]
    return [
        *columns,
        _arrays(pa.list_(pa.int8(), 2), st.lists(integers(8), min_size=2, max_size=2)),
    ]


def _arrays(kind, values):
    return st.lists(values, min_size=N_ROWS, max_size=N_ROWS).map(
        lambda cells: pa.array(cells, kind)
    )


SHEET_CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(10**15), 10**15),
    st.floats(allow_nan=False, allow_infinity=False),
    decimals(10, 3),
    st.text(st.characters(min_codepoint=32, max_codepoint=0xD7FF), max_size=5).filter(
        lambda t: t[:1] != "="
    ),
    st.sampled_from(["#N/A", "#DIV/0!", "=1+1", "+447946000010", "1.10", "a\nb", "_x000D_"]),
    st.dates(date(1901, 1, 1)),
    st.datetimes(datetime(1901, 1, 1), datetime(9999, 1, 1)),
    st.times(),
    st.timedeltas(timedelta(0), timedelta(10_000)),
)

JSON_TEXTS = st.one_of(
    st.sampled_from(
        ["9007199254740993", "1.10", "1E+2", "-0.0", "0.1234567890123456789", '"\\u00e9"']
    ),
    st.recursive(
        st.none() | st.booleans() | st.integers() | TEXTS,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
        max_leaves=4,
    ).map(json.dumps),
)
