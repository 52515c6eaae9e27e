import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel.dataset import add_wrong_labels

each_scheme = pytest.mark.parametrize("scheme", ["uniform", "related"])


@each_scheme
@pytest.mark.parametrize("rate", [0, 0.1, 0.5])
def test_the_stated_share_is_added_whatever_the_container(scheme, rate, complete):
    y = complete[1]
    given = y.copy()
    noisy = add_wrong_labels(given, scheme, rate=rate, random_state=0)
    assert set(np.unique(noisy)) == {0, 1} and (noisy >= y).all() and (given == y).all()
    assert noisy.sum() - y.sum() == round(rate * y.sum())
    from_sparse = add_wrong_labels(sparse.coo_array(y), scheme, rate=rate, random_state=0)
    assert type(from_sparse) is sparse.csr_matrix and (from_sparse.toarray() == noisy).all()
    for form in (y.astype(bool), y.tolist()):
        assert (add_wrong_labels(form, scheme, rate=rate, random_state=0) == noisy).all()


def test_every_zero_has_the_same_chance():
    y = np.array([[1, 0, 1], [1, 0, 0], [0, 0, 1]])
    shares = np.mean([add_wrong_labels(y, rate=0.5, random_state=s) for s in range(400)], axis=0)
    np.testing.assert_allclose(shares, np.where(y, 1, 2 / 5), atol=0.08)


def test_related_labels_follow_how_often_they_go_together():
    y = np.repeat(
        [[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1], [1, 0, 0, 0]], [900, 300, 900, 4000], 0
    )
    added = add_wrong_labels(y, "related", rate=0.08, random_state=0) - y
    assert not added[:, 3].any() and not added[y[:, 3] == 1].any()
    assert 2.3 < added[-4000:, 1].sum() / added[-4000:, 2].sum() < 3.7


@each_scheme
def test_many_labels_stay_sparse(scheme):
    rng = np.random.default_rng(0)
    cells = (
        np.arange(200_000) // 2,
        np.arange(200_000) % 2 + 2 * rng.integers(17_500, size=200_000),
    )
    y = sparse.csr_matrix((np.ones(200_000), cells))
    noisy = add_wrong_labels(y, scheme, rate=0.01, random_state=0)
    assert (noisy.nnz, noisy.max(), noisy.multiply(y).nnz) == (202_000, 1, 200_000)


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        ([[1, 1, 0]], {"rate": 1}, "room for only 1"),
        ([[1, 0], [0, 1]], {"scheme": "related", "rate": 0.5}, "room for only 0"),
        ([[1, np.nan]], {}, "unknown cell"),
        ([[1, 0]], {"rate": -1}, "rate"),
        ([[1, 0]], {"scheme": "other"}, "scheme"),
    ],
)
def test_bad_input(y, settings, message):
    with pytest.raises(ValueError, match=message):
        add_wrong_labels(y, **settings)
