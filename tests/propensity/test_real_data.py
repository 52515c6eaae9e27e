"""The default method's quality on small real sets, with half of the positives hidden.

Each floor is about 0.02 under the mean over three seeds, which differ by up to 0.012.
"""

import numpy as np
import pytest

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score, ranking_average_precision

from ..real_data import load, load_text, split_rows


def quality(X, y):
    """Return the test rows' micro-F1 and average precision."""
    train, test = split_rows(len(y), 1000)
    weak = hide_labels(y[train], "positives", rate=0.5, random_state=0)
    model = PropensityClassifier(sparse_output=False, random_state=0).fit(X[train], weak)
    precision = ranking_average_precision(y[test], model.predict_proba(X[test]), empty_rows="skip")
    return np.array([f1_score(y[test], model.predict(X[test])), precision])


@pytest.mark.slow
def test_quality_on_dense_features():
    data = load("emotions")
    np.testing.assert_array_less([0.63, 0.765], quality(data.X, data.y))


@pytest.mark.slow
def test_quality_on_sparse_features():
    data = load("medical")
    np.testing.assert_array_less([0.785, 0.87], quality(data.X, data.y))


@pytest.mark.slow
def test_quality_on_raw_text():
    texts, y = load_text("nlupp-banking", "tags")
    np.testing.assert_array_less([0.71, 0.79], quality(texts[:1000], y[:1000].toarray()))
