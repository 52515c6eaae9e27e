"""Which columns are taken to tell how a row was tagged, and which stay content."""

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import Review

TOPICS = np.array(["invoice", "crash", "password", "refund", "delay", "export"])
FILLERS = [f"word{number}" for number in range(300)]


def tickets(n_rows, rates=0.3, seed=0):
    """Return a random generator, texts that name their topics, and those topics as labels."""
    rng = np.random.default_rng(seed)
    truth = (rng.random((n_rows, len(TOPICS))) < rates).astype(int)
    texts = [" ".join([*TOPICS[row > 0], *rng.choice(FILLERS, 6)]) for row in truth]
    return rng, pd.DataFrame({"text": texts}), truth


def markers_of(table, y, **settings):
    said = Review(table, y.astype(float), random_state=0, **settings).assumptions_
    return [name for name in table if any(f"The column {name!r}" in sentence for sentence in said)]


@pytest.mark.parametrize("if_waiting", ["", "to do"])
def test_notes_mark_the_tagged_rows_of_a_small_table(if_waiting):
    rng, table, truth = tickets(80, rates=0.15)
    is_done = rng.random(80) < 0.5
    notes = np.where(is_done, [f"seen by the desk in week {row}" for row in range(80)], if_waiting)
    assert markers_of(table.assign(notes=notes), truth * is_done[:, None]) == ["notes"]


def test_a_marker_is_found_beside_one_dominant_label():
    rng, table, truth = tickets(400, rates=[0.9, 0.04, 0.04, 0.04, 0.04, 0.04])
    is_done = rng.random(400) < 0.5
    status = np.where(is_done, "closed", "open")
    assert markers_of(table.assign(status=status), truth * is_done[:, None]) == ["status"]


def test_a_column_that_decides_the_dominant_label_is_content():
    rng, table, truth = tickets(400, rates=0.02)
    is_paid = rng.random(400) < 0.7
    truth[:, 0] = is_paid
    assert markers_of(table.assign(plan=np.where(is_paid, "paid", "free")), truth) == []


def test_free_text_is_content_even_if_it_tells_only_how_many():
    rng = np.random.default_rng(0)
    is_urgent = rng.random(400) < 0.5
    words = np.where(is_urgent[:, None], *(rng.choice(FILLERS[at::2], (400, 20)) for at in (0, 1)))
    table = pd.DataFrame({"text": map(" ".join, words), "desk": rng.choice(["a", "b"], 400)})
    truth = (rng.random((400, 3)) < np.where(is_urgent, 0.7, 0.1)[:, None]).astype(int)
    assert markers_of(table, truth) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "share_kept", "is_marker"),
    [
        pytest.param(8, lambda code: np.where(np.isin(code, [2, 5]), 0.2, 1), True, id="a code"),
        pytest.param(5000, lambda number: number < 3000, True, id="a running number"),
        pytest.param(8, lambda size: (size + 1) / 8, False, id="a small count"),
        pytest.param(5000, lambda size: size / 5000, False, id="a quantity"),
        pytest.param(2, lambda flag: 0.8 + 0.2 * flag, False, id="a mild difference"),
    ],
)
def test_numbers_mark_rows_only_by_a_large_step(values, share_kept, is_marker):
    rng, table, truth = tickets(600, rates=0.7)
    numbers = rng.integers(values, size=600)
    y = truth * (rng.random(truth.shape) < share_kept(numbers)[:, None])
    found = markers_of(table.assign(number=numbers), y, roles={"number": "number"})
    assert found == (["number"] if is_marker else [])


def test_many_columns_that_mark_the_same_rows_do_not_hide_each_other():
    rng, table, truth = tickets(400)
    is_done = rng.random(400) < 0.5
    filled = pd.DataFrame(
        {
            "status": "closed",
            "checked by": rng.choice(["early", "late", "night"], 400),
            "checked on": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(400), "D"),
            "minutes": rng.exponential(5, 400),
            "note": [" ".join(words) for words in rng.choice(FILLERS, (400, 8))],
        }
    )
    table = table.join(filled[is_done]).assign(channel=rng.choice(["mail", "chat"], 400))
    assert markers_of(table, truth * is_done[:, None]) == list(filled)


@pytest.mark.parametrize("share_kept", [0.6, 1])
def test_a_column_that_counts_the_recorded_tags_changes_nothing(share_kept):
    rng, table, truth = tickets(300)
    y = 1.0 * truth * (rng.random(truth.shape) < share_kept)
    plain, counted = (
        Review(own, y, random_state=0) for own in (table, table.assign(n_tags=y.sum(axis=1)))
    )
    np.testing.assert_array_equal(counted.labels_, plain.labels_)
    assert "'n_tags' counts the recorded tags" in counted.summary()


@pytest.mark.slow
def test_rows_that_truly_need_no_tag_give_their_column_back():
    rng, table, truth = tickets(300)
    is_spam = rng.random(300) < 0.4
    table, y = table.assign(status=np.where(is_spam, "spam", "open")), truth * ~is_spam[:, None]
    review = Review(table, y.astype(float), random_state=0)
    review.tell(review.missing(20, reasons=False).assign(answer=False))
    assert markers_of(table, y) == ["status"]
    assert markers_of(table, y, untagged="empty") == []
    assert markers_of(table, y, answers=review.answers_) == []


def test_notes_do_not_hide_that_a_waiting_row_repeats_a_tagged_one():
    _, table, truth = tickets(100)
    notes = [f"seen by the desk in week {row}" if row < 100 else "" for row in range(200)]
    table, y = pd.concat([table, table]).assign(notes=notes), np.vstack([truth, 0 * truth])
    np.testing.assert_array_equal(Review(table, 1.0 * y, random_state=0).labels_[100:], truth)


def test_notes_stay_a_marker_though_some_waiting_rows_have_tagged_twins():
    _, table, truth = tickets(600)
    rows = np.r_[300:340, :600]
    is_done = np.arange(640) >= 340
    notes = np.where(is_done, [f"seen by the desk in week {row}" for row in range(640)], "")
    table = table.iloc[rows].assign(notes=notes)
    assert markers_of(table, truth[rows] * is_done[:, None]) == ["notes"]


def test_a_grade_that_decides_the_tags_is_no_count_of_them():
    rng, table, _ = tickets(200)
    grades = rng.integers(4, size=200)
    assert markers_of(table.assign(grade=grades), grades[:, None] > np.arange(3)) == []
