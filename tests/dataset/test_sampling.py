"""Which rows of a large file make its sample, and how the others come in batches."""

import gc
import tempfile

import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel.dataset import Dataset, FileError, load, load_sample, save

from ..benchmarks.synthetic import write_short_texts
from ..sampling import BATCH_ROWS, SAMPLE_ROWS, assert_same_as_whole, lowered, orders, rows_of


@pytest.fixture(autouse=True)
def small_sizes():
    with lowered():
        yield


@pytest.fixture
def path(tmp_path):
    return tmp_path / "orders.csv"


def sampled(table, path, **options):
    table.to_csv(path, index=False)
    return load_sample(path, **options)


def test_a_small_file_is_loaded_as_ever(path):
    sample = sampled(orders(SAMPLE_ROWS), path)
    assert sample.other_rows is None
    save(sample.data, path.with_name("copy.csv"))
    assert path.with_name("copy.csv").read_bytes() == path.read_bytes()


@pytest.mark.slow
def test_the_seed_decides_the_sample_and_the_batches(path):
    def drawn(seed):
        return [rows_of(part) for part in sampled(orders(), path, seed=seed).whole_file()]

    assert drawn(1) == drawn(1) and drawn(1)[0] != drawn(2)[0]
    assert drawn(np.random.RandomState(1)) == drawn(np.random.RandomState(1))


def test_the_sample_and_each_batch_are_a_mix_of_the_whole_file(path):
    with lowered(SAMPLE_ROWS=300, BATCH_ROWS=100):  # So many batches are dealt twice.
        sample = sampled(orders(3000), path)
    parts = list(sample.whole_file())
    assert [part.y.shape[0] for part in parts] == [300] + [100] * 27
    for part in parts:
        numbers = np.array([int(name[1:]) for name in part.row_ids])
        assert np.bincount(numbers // 1000, minlength=3).min() > len(numbers) / 6
        assert part is sample.data or abs(np.corrcoef(numbers, range(100))[0, 1]) < 0.4
    assert_same_as_whole(sample, load(path))


def test_batches_can_be_read_again_and_side_by_side_without_the_file(path):
    others = sampled(orders(), path).other_rows
    path.unlink()
    pairs = list(zip(others, others, strict=True))
    assert all(rows_of(one) == rows_of(other) for one, other in pairs)
    assert sum(one.y.shape[0] for one, _ in pairs) == others.n_rows == 400 - SAMPLE_ROWS
    assert max(one.y.shape[0] for one, _ in pairs) <= BATCH_ROWS


def test_long_rows_make_the_sample_and_the_batches_shorter(path):
    table = orders(50)
    table["text"] = [f"{row:03d} " * 250 + "." for row in range(50)]
    with lowered(SAMPLE_BYTES=20_500, BATCH_BYTES=5_500):
        sample = sampled(table.assign(tags="late|damage"), path)
    assert [part.y.shape[0] for part in sample.whole_file()] == [20] + [5] * 6


def test_copies_of_a_row_are_on_one_side(path):
    table = orders()
    table["text"] = np.tile(table["text"][:100], 4)
    sample = sampled(table, path)
    assert sample.data.X["text"].value_counts().tolist() == [4] * (SAMPLE_ROWS // 4)


def test_copies_of_a_sparse_row_are_on_one_side(tmp_path):
    lines = [f"0,1 {1 + row % 10}:{1 + row % 100 // 10}\n" for row in range(400)]
    (tmp_path / "a.svm").write_text("".join(lines))
    X = load_sample(tmp_path / "a.svm").data.X.toarray()
    assert np.unique(X, axis=0, return_counts=True)[1].tolist() == [4] * (SAMPLE_ROWS // 4)


def test_a_group_is_on_one_side(path):
    sample = sampled(orders().assign(thread=np.arange(400) % 80), path, groups="thread")
    assert np.unique(sample.data.groups, return_counts=True)[1].tolist() == [5] * 12
    assert_same_as_whole(sample, load(path, groups="thread"))


def test_few_distinct_rows_leave_the_sample_its_size(path):
    sample = sampled(orders().assign(text=["it is late", "it is torn"] * 200), path)
    assert len(sample.positions) == SAMPLE_ROWS and sample.data.X["text"].nunique() == 2


def test_large_groups_are_parted_between_their_distinct_rows(path):
    table = orders().assign(shop=np.arange(400) % 2)
    table["text"] = np.tile(table["text"][:200], 2)
    data = sampled(table, path, groups="shop").data
    assert data.X["text"].value_counts().tolist() == [2] * 30 and set(data.groups) == {"0", "1"}


def test_each_tag_has_five_rows_in_the_sample_or_all_that_it_has(path):
    table = orders()
    table.loc[333, "tags"] = "once"
    table.loc[100:107, "tags"] = "seldom"
    data = sampled(table, path).data
    counts = dict(zip(data.label_names, data.y.sum(axis=0), strict=True))
    assert (counts["once"], counts["seldom"]) == (1, 5)


@pytest.mark.parametrize(("n_required", "comes_with_group"), [(2, True), (40, False)])
def test_required_rows_bring_their_groups_while_there_is_room(path, n_required, comes_with_group):
    wanted = np.arange(n_required) * 10
    table = orders().assign(thread=np.arange(400) // 10)
    sample = sampled(table, path, groups="thread", is_required=lambda _, at: np.isin(at, wanted))
    assert np.isin(wanted, sample.positions).all() and len(sample.positions) <= SAMPLE_ROWS + 40
    assert np.isin(wanted + 1, sample.positions).all() == comes_with_group


def test_there_are_no_other_rows_if_all_are_required(path):
    sample = sampled(orders(), path, is_required=lambda _, at: at >= 0)
    assert sample.other_rows is None and rows_of(sample.data) == rows_of(load(path))


def test_a_file_with_very_many_labels_is_not_sampled(path):
    with lowered(MOST_LABELS=4):
        assert sampled(orders(), path).other_rows is not None
    with lowered(MOST_LABELS=3):
        assert sampled(orders(), path).other_rows is None


@pytest.mark.parametrize("choice", [True, False, "auto"])
def test_the_samples_labels_are_sparse_as_chosen(path, choice):
    assert sampled(orders(), path, sparse_labels=choice).data.sparse_labels == (choice is True)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_an_arff_file_is_split_with_its_weights_and_unknown_cells(tmp_path, form):
    rng, path = np.random.default_rng(0), tmp_path / "a.arff"
    y = rng.integers(2, size=(200, 3)).astype(float)
    y[:4, 0] = np.nan
    save(Dataset(form(rng.random((200, 2))), y, sample_weight=rng.integers(1, 9, 200)), path)
    sample = load_sample(path)
    assert sample.other_rows.n_rows == 200 - SAMPLE_ROWS
    assert_same_as_whole(sample, load(path))


def test_a_sample_can_be_saved(path):
    data = sampled(orders(), path).data
    save(data, path)
    assert rows_of(load(path)) == rows_of(data)


def test_no_temporary_file_outlasts_the_batches_or_an_error(path, monkeypatch):
    folder = path.with_name("temporary")
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    opened = []

    def recording(make=tempfile.TemporaryFile):
        opened.append(make())
        return opened[-1]

    monkeypatch.setattr(tempfile, "TemporaryFile", recording)
    sample = sampled(orders(), path)
    assert sum(not file.closed for file in opened) == 1
    del sample
    with pytest.raises(FileError, match="is repeated"):
        sampled(orders().assign(id=[*range(399), 0]), path, row_per_tag=False)
    gc.collect()
    assert all(file.closed for file in opened) and not list(folder.iterdir())


def test_the_invented_texts_are_seeded(tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in "abc"]
    for path, seed in zip(paths, [0, 0, 1], strict=True):
        write_short_texts(path, 2000, n_labels=20, seed=seed)
    first, other = load(paths[0]), load(paths[2])
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert first.label_names == other.label_names and len(first.label_names) == 20
    assert set(first.X["text"]).isdisjoint(other.X["text"])
    assert set(first.X["text"].str.split().map(len)) == set(range(8, 21))
