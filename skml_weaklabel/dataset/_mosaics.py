"""A multi-label data set that needs no download."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.utils import check_random_state

from .._core.arrays import Seed
from .._core.parameters import integer
from ._dataset import Dataset


def make_digit_mosaics(
    n_samples: int = 2000, *, n_tiles: int = 4, random_state: Seed = None
) -> Dataset:
    """Compose images of handwritten digits side by side, labelled with the digits they hold.

    The tiles are drawn with replacement from scikit-learn's bundled 8 x 8 digits (Alpaydin and
    Kaynak, UCI), so a tile can recur in training and test rows. Use the set to try things out,
    not as a benchmark.

    Parameters
    ----------
    n_samples : int, default=2000
        Number of images.
    n_tiles : int, default=4
        Digits per image; they may repeat.
    random_state : int or RandomState, optional
        Seeds the choice of tiles.

    Returns
    -------
    Dataset
        ``X[i].reshape(8, -1)`` is image ``i``, and ``y`` has a column for each digit.

    See Also
    --------
    skml_weaklabel.dataset.hide_labels : Make weak labels from complete ones.
    skml_weaklabel.dataset.fetch_dataset : Download a public data set.

    Examples
    --------
    >>> from skml_weaklabel.dataset import make_digit_mosaics
    >>> data = make_digit_mosaics(100, random_state=0)
    >>> data.X.shape, data.y.shape
    ((100, 256), (100, 10))
    """
    integer(1).check("n_samples", n_samples)
    integer(1).check("n_tiles", n_tiles)
    digits = load_digits()
    tiles = check_random_state(random_state).randint(len(digits.target), size=(n_samples, n_tiles))
    y = np.zeros((n_samples, 10), dtype=np.int64)
    np.put_along_axis(y, digits.target[tiles], 1, axis=1)
    return Dataset(
        digits.images[tiles].transpose(0, 2, 1, 3).reshape(n_samples, -1),
        y,
        [f"pixel_{row}_{column}" for row in range(8) for column in range(8 * n_tiles)],
        [f"digit_{digit}" for digit in range(10)],
        name="digit mosaics",
    )
