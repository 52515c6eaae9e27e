"""The blurry record of training rows."""

import hashlib
import struct

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel.workflows._seen_rows import SeenRows, row_hashes


def texts(start, stop):
    return pd.DataFrame({"text": [f"row number {row}" for row in range(start, stop)]})


def digest(content):
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "little")


def test_the_hash_and_its_bit_are_those_that_stored_models_have():
    frame = pd.DataFrame(
        {"text": ["Hot  tap"], "cost": [1.5], "day": pd.to_datetime(["1970-01-02"]), "no": [np.nan]}
    )
    expected = digest(struct.pack("<ff", 1.5, np.inf) + b"hot tap\n86400")
    assert row_hashes(frame).tolist() == [expected]
    assert row_hashes(np.array([[0, 2.5]])).tolist() == [digest(struct.pack("<qf", 1, 2.5))]
    only_that_bit = SeenRows((1 << expected % 128).to_bytes(16, "little"))
    assert only_that_bit.matches(row_hashes(frame)).all()


def test_what_saving_changes_does_not_count():
    one = pd.DataFrame({"a": ["=x y", None], "b": pd.Categorical(["12", "True"]), "c": [0.1, 0.0]})
    other = pd.DataFrame(
        {"a": ["'=x\r\ny", ""], "b": ["12.0", "TRUE"], "c": np.float32([0.1, -0.0])}
    )
    np.testing.assert_array_equal(row_hashes(one), row_hashes(other))
    X = np.random.default_rng(0).integers(3, size=(2500, 30))
    np.testing.assert_array_equal(row_hashes(X), row_hashes(sparse.csr_matrix(X)))
    assert len(set(row_hashes(X))) == 2500


@pytest.mark.parametrize("n_copies", [1, 50])
def test_every_seen_row_matches_and_a_quarter_of_the_others(n_copies):
    batches = [texts(0, 600), texts(600, 1000)] * n_copies
    seen = SeenRows.restored(SeenRows.of(iter(batches), 1000 * n_copies).stored())
    assert seen.matches(row_hashes(texts(0, 1000))).all()
    assert seen.matches(row_hashes(texts(1000, 21_000))).mean() == pytest.approx(0.25, abs=0.02)


def test_new_rows_seldom_raise_an_alarm_and_a_third_of_old_ones_does():
    seen = SeenRows.of([texts(0, 1000)], 1000)
    files = row_hashes(texts(1000, 51_000)).reshape(500, 100)
    assert sum(map(seen.are_too_many, files)) <= 10
    # Copies of one row that matches by chance are no evidence.
    assert not seen.are_too_many(files[0][seen.matches(files[0])][:1].repeat(100))
    files = files.copy()
    files[:, :33] = row_hashes(texts(0, 33))
    assert sum(map(seen.are_too_many, files)) >= 490
    assert sum(seen.most_seen(each) >= 0.33 for each in files) >= 475


def test_a_row_is_the_same_in_either_form_of_unicode():
    first, second = row_hashes(pd.DataFrame({"text": ["caf\u00e9", "cafe\u0301"]}))
    assert first == second
