import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics as sk

from skml_weaklabel.metrics import confusion_matrix, label_report, plot_confusion_matrix

TRUTH, PREDICTED = [1, 1, 1, 0, 0, 0, 2, 2, 2, 2], [1, 0, 0, 0, 2, 1, 0, 0, 2, 2]
RATIOS = ["precision", "recall", "f_score"]


def test_multi_class_report():
    report = label_report([*TRUTH, np.nan], [*PREDICTED, 1]).round(2)
    assert report["f_score"].iloc[:3].tolist() == [0.25, 0.40, 0.57]
    assert report.loc["accuracy", "f_score"] == 0.40
    assert report.loc["macro avg", RATIOS].tolist() == [0.46, 0.39, 0.41]
    assert report.loc["weighted avg", RATIOS].tolist() == [0.48, 0.40, 0.42]
    np.testing.assert_array_equal(
        confusion_matrix(TRUTH, PREDICTED), sk.confusion_matrix(TRUTH, PREDICTED)
    )


def test_multi_label_report_equals_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(0, 2, (2, 30, 3))
    report = label_report(truth, sparse.csr_matrix(predicted), list("abc"), beta=2)
    assert list(report.index) == [*"abc", "micro avg", "macro avg", "weighted avg"]
    expected = sk.precision_recall_fscore_support(truth, predicted, beta=2)
    np.testing.assert_allclose(report[[*RATIOS, "support"]].iloc[:3].T, expected)
    counts = sk.multilabel_confusion_matrix(truth, predicted)
    np.testing.assert_array_equal(report[["tn", "fp", "fn", "tp"]].iloc[:3], counts.reshape(3, 4))
    np.testing.assert_array_equal(confusion_matrix(truth, predicted), counts)


def test_the_plot_shows_the_counts_and_keeps_names_as_text():
    ax = pytest.importorskip("matplotlib.figure").Figure().subplots()
    plot_confusion_matrix([[1, 0], [1, 1]], [[1, 1], [0, 1]], [r"$\bad$", "b"], ax=ax)
    ax.figure.draw_without_rendering()
    assert "".join(text.get_text() for text in ax.texts) == "00110101"
    assert ax.get_yticklabels()[0].get_text() == r"$\bad$"
