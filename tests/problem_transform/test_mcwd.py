import warnings

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.tree import DecisionTreeClassifier

from skml_weaklabel import MCWD, WeakLabelClassifier
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.recovery import MCWDRecoverer

from .. import plain_loops, real_data


def test_recovery_equals_plain_loops_on_every_branch():
    branches = set()
    for seed in range(80):
        rng = np.random.default_rng(seed)
        m, n = rng.integers(2, 30), rng.integers(1, 6)
        X = rng.integers(0, 5, (m, 2)).astype(float)
        known = rng.choice(
            [1, -1, 0], (m, n), p=[0.25, 0.15 * (seed % 2), 0.75 - 0.15 * (seed % 2)]
        )
        known[0, 0] = 1
        k, max_iter = int(rng.choice([1, 2, 5])), int(rng.choice([1, 2, 6]))
        high, smoothing, fraction = (
            rng.choice([0.5, 0.8]),
            rng.choice([0.5, 1]),
            rng.choice([0.3, 0.8]),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = MCWDRecoverer(
                k,
                high_confidence=high,
                smoothing=smoothing,
                recovered_fraction=fraction,
                max_iter=max_iter,
                label_encoding="signed",
                random_state=seed,
            ).fit(X, known)
        seeds = fitted.seeded_negatives_.toarray()
        labels, scores, rounds, correlation = plain_loops.mcwd(
            X, known, seeds, k, high, 0.2, smoothing, fraction, max_iter, branches
        )
        np.testing.assert_array_equal(fitted.labels_, labels)
        np.testing.assert_allclose(fitted.scores_, scores, atol=1e-6)
        np.testing.assert_allclose(fitted.label_correlation_, correlation)
        assert fitted.n_iter_ == rounds

        unseen = ~(known == 1).any(axis=0)
        stages = np.select([known != 0, np.broadcast_to(unseen, (m, n)), scores == 0], [0, 3, 2], 1)
        np.testing.assert_array_equal(fitted.filled_by_, stages)
        wanted = np.clip(known.sum(axis=0), 0, (known == 0).sum(axis=0))
        np.testing.assert_array_equal(seeds.sum(axis=0), wanted)
        assert not known[seeds].any()
    assert branches == {
        "known", "never observed", "high", "low", "middle", "on a threshold", "enough rows",
        "enough rows, later", "max_iter", "correlation gives 0", "correlation gives 1",
    }  # fmt: skip


def test_running_out_of_rounds_warns_and_is_recorded(weak):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        fitted = MCWDRecoverer(2, max_iter=1, recovered_fraction=1, random_state=0).fit(*weak)
    assert (fitted.stop_reason_, fitted.n_iter_) == ("max_iter", 1)
    assert MCWDRecoverer(random_state=0).fit(*weak).stop_reason_ == "recovered_fraction"


def test_update_rule_replaces_the_weight_update(weak):
    X, y = weak
    model = MCWD(update_rule=lambda votes: -np.ones_like(votes), recovered_fraction=1, max_iter=2)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        scores = model.set_params(random_state=0).fit(X, y).recoverer_.scores_
    expected = [(2 * y[rows] - 1).mean(axis=0) for rows in plain_loops.nearest(X, 20)]
    np.testing.assert_allclose(scores, np.where(y, 1, expected), atol=1e-9)
    with pytest.raises(ValueError, match="update_rule must return"):
        model.set_params(update_rule=lambda votes: votes[0]).fit(X, y)


def test_progress_shows_only_when_asked(weak, capsys):
    MCWD().fit(*weak)
    assert capsys.readouterr() == ("", "")
    MCWD(verbose=True).fit(*weak)
    assert "rows complete" in capsys.readouterr().err


def test_flat_and_nested_forms_agree(weak):
    flat = MCWD(k=4, random_state=3).fit(*weak)
    nested = WeakLabelClassifier(recoverer=MCWDRecoverer(4, random_state=3)).fit(*weak)
    np.testing.assert_array_equal(
        flat.decision_function(weak[0]), nested.decision_function(weak[0])
    )


def test_the_wrapper_hands_its_encoding_over_and_refuses_a_conflict(weak):
    model = WeakLabelClassifier(recoverer=MCWDRecoverer(), label_encoding="nan").fit(*weak)
    np.testing.assert_array_equal(model.recovered_labels_, weak[1])
    with pytest.raises(ValueError, match="'nan' on the wrapper but 'signed'"):
        model.set_params(recoverer__label_encoding="signed").fit(*weak)


@pytest.mark.parametrize("model", [MCWD(), MCWD(metric="cosine"), MCWD(MLkNN(), metric="cosine")])
def test_the_base_learns_as_if_it_had_searched_for_itself(weak, model):
    model.set_params(random_state=0).fit(*weak)
    alone = MLkNN(metric=model.classifier_.metric).fit(weak[0], model.recovered_labels_)
    np.testing.assert_array_equal(model.classifier_.likelihood_, alone.likelihood_)


@pytest.mark.slow
def test_regression_pin_of_scores_under_the_papers_protocol():
    """The update rule was chosen to match the paper's figures, so this is no evidence for it."""
    micro, macro, ignored = {}, {}, []
    for name in real_data.NINE:
        scores = []
        for repeat in range(10):
            split = make_split(real_data.load(name), 1000, repeat)
            model = MCWD(random_state=split.seed).fit(split.X_train, split.y_weak)
            predicted = model.predict(split.X_test)
            scores.append(
                [f1_score(split.y_test, predicted, average=a) for a in ("micro", "macro")]
            )
        micro[name], macro[name] = np.mean(scores, axis=0)
        plain = MLkNN().fit(split.X_train, split.y_weak)
        ignored.append(f1_score(split.y_test, plain.predict(split.X_test)))
    assert 0.64 <= macro["scene"] <= 0.70
    assert micro["genbase"] >= 0.87
    assert np.mean(list(micro.values())) >= 0.52
    assert np.mean(ignored) < 0.36


def test_a_cache_serves_only_the_rows_and_the_metric_that_filled_it(weak):
    (X, y), cache = weak, {}
    for rows, metric in [(X, "euclidean"), (X, "euclidean"), (X[::-1], "euclidean"), (X, "cosine")]:
        model = MCWD(metric=metric, random_state=0)
        alone = model.fit(rows, y).decision_function(X)
        np.testing.assert_array_equal(model.fit(rows, y, cache=cache).decision_function(X), alone)
        np.testing.assert_array_equal(cache["graph"].features, rows)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("seeding", "correlation"), [(False, True), (True, False), (False, False)])
def test_a_stage_that_is_off_is_all_that_changes(seeding, correlation):
    changed = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.integers(0, 5, (20, 2)).astype(float)
        known = rng.choice([1, -1, 0], (20, 4), p=[0.25, 0.05, 0.7])
        model = MCWDRecoverer(2, recovered_fraction=0.3, label_encoding="signed", random_state=seed)
        whole = clone(model).fit(X, known)
        fitted = model.set_params(seeding=seeding, correlation=correlation).fit(X, known)
        seeds = whole.seeded_negatives_.toarray() & seeding
        labels, votes, rounds, _ = plain_loops.mcwd(X, known, seeds, 2, 0.8, 0.2, 1, 0.3, 20, set())
        np.testing.assert_array_equal(fitted.seeded_negatives_.toarray(), seeds)
        np.testing.assert_array_equal(fitted.labels_, labels if correlation else votes > 0)
        np.testing.assert_allclose(fitted.scores_, votes, atol=1e-6)
        assert fitted.n_iter_ == rounds
        stages = np.array(fitted.STAGES)[fitted.filled_by_]
        np.testing.assert_array_equal(stages == "correlation", (votes == 0) & correlation)
        np.testing.assert_array_equal(stages == "tie", (votes == 0) & (not correlation))
        changed += (fitted.labels_ != whole.labels_).any()
    assert changed


@pytest.mark.parametrize("stage", ["seeding", "correlation"])
def test_the_wrapper_switches_a_stage_off_and_seeds_its_base_as_before(weak, stage):
    on, off = (
        MCWD(DecisionTreeClassifier(), random_state=np.random.RandomState(0), **{stage: value})
        for value in (True, False)
    )
    assert on.fit(*weak).classifier_.random_state == off.fit(*weak).classifier_.random_state
    assert getattr(off.recoverer_, stage) is False
    with pytest.raises(ValueError, match=f"{stage} must be True or False"):
        MCWD(**{stage: "no"}).fit(*weak)
