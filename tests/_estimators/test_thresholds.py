"""A learned cut holds up where the known cells are few, or no fair sample."""

import numpy as np
import pytest

from skml_weaklabel._estimators.thresholds import lacks_fair_negatives
from skml_weaklabel._labels.known import Labels
from skml_weaklabel.adapt import GLOCAL, LSML, ROLE, SMILE, FastTag, LargeLoss
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.model_selection import TunedThresholds


def rows(count, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, 6))
    return X, (X + 0.5 * random.normal(size=X.shape) > 0.8) * 1, random.random(X.shape)


@pytest.mark.parametrize("share_of_negatives, is_unfair", [(0.0, True), (0.1, True), (0.5, False)])
def test_known_cells_are_fair_if_both_kinds_were_recorded_alike(share_of_negatives, is_unfair):
    X, y, draw = rows(400, 0)
    known = Labels.from_masks((y == 1) & (draw < 0.5), (y == 0) & (draw < share_of_negatives))
    assert lacks_fair_negatives(X, known) is is_unfair


@pytest.mark.slow
@pytest.mark.parametrize("kind", [LSML, GLOCAL, ROLE, LargeLoss, SMILE, FastTag, TunedThresholds])
def test_some_correct_negatives_do_no_harm(kind):
    (X, y, draw), (X_new, y_new, _) = rows(400, 0), rows(1000, 1)

    def f1_with(share_of_negatives):
        weak = np.where(draw < np.where(y, 0.5, share_of_negatives), y, np.nan)
        model = kind(label_encoding="nan", random_state=0).fit(X, weak)
        return f1_score(y_new, model.predict(X_new))

    assert f1_with(0.09) > f1_with(0) - 0.04


@pytest.mark.slow
@pytest.mark.parametrize("kind", [LSML, GLOCAL, ROLE, LargeLoss])
def test_the_cut_is_steady_on_few_rows(kind):
    X_new, y_new, _ = rows(1000, 100)
    for seed in range(10):
        X, y, draw = rows(300, seed)
        model = kind(random_state=seed).fit(X, y * (draw < 0.4))
        assert f1_score(y_new, model.predict(X_new)) > 0.55
