"""Check that a restructuring changed no number: fit every estimator here and in another checkout.

    git worktree add ../release 9ba41a2
    python -m tests.benchmarks.same_predictions ../release

Both sides run this file, so it uses only public names.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier

import skml_weaklabel as ours
from skml_weaklabel import adapt, dataset, ensemble, model_selection, propensity, recovery

OUTPUTS = ("predict", "predict_proba", "decision_function")
ATTRIBUTES = ("labels_", "scores_", "thresholds_", "missing_rate_", "cardinality_", "cap_")


def situations():
    """Yield a name, features, labels, the estimators' parameters and the arguments of fit."""
    rng = np.random.default_rng(0)
    data = dataset.make_digit_mosaics(500, random_state=0)
    X, y = data.X, data.y
    weak = dataset.hide_labels(y, "positives", rate=0.4, random_state=0)
    told = (2 * y - 1) * (rng.random(y.shape) < 0.05)
    tags = [[f"digit {label}" for label in np.flatnonzero(row)] for row in weak]
    yield "at random", X, weak, {}, {}
    yield "capped", X, dataset.hide_labels(y, random_state=0), {}, {}
    yield "skipped rows", X, weak * (rng.random((500, 1)) < 0.5), {}, {}
    yield "sparse", sparse.csr_matrix(X * (np.quantile(X, 0.85) < X)), weak, {}, {}
    yield "gaps", np.where(rng.random(X.shape) < 0.1, np.nan, X), weak, {}, {}
    yield "copies", np.vstack([X, X[:80]]), np.vstack([weak, weak[:80]]), {}, {}
    yield "answers", X, tags, {"hierarchy": {"digit 1": "digit 2"}}, {"answers": told}
    yield "stated", X, weak, {"missing_rate": 0.3}, {}
    rows = {"sample_weight": rng.integers(0, 3, 500), "groups": np.arange(500) // 3}
    yield "weights and groups", X, weak, {}, rows
    yield "own learner", X, weak, {"estimator": LogisticRegression(max_iter=300)}, {}
    for kept in (0.7, 0.2, 0.05):
        is_known = rng.random(y.shape) < np.where(y, 0.7, kept)
        yield f"negatives {kept}", X, np.where(is_known, y, np.nan), {"label_encoding": "nan"}, {}
    table = pd.DataFrame(
        {
            "text": [" ".join(f"word{at}" for at in np.argsort(-row)[:12]) for row in X],
            "kind": np.array(list("abc"))[y[:, :3].argmax(axis=1)],
            "size": X.sum(axis=1),
            "day": pd.date_range("2024-01-01", periods=500),
        }
    )
    yield "table", table, tags, {}, {"answers": told}
    yield "table without text", table.drop(columns="text"), weak, {}, {}
    many = sparse.random(3000, 6000, 0.001, "csr", random_state=0) > 0
    noise = sparse.random(3000, 6000, 0.002, "csr", random_state=1)
    yield "many labels", many + noise, many.astype(int), {}, {}


def estimators(name):
    yield from (ours.PropensityClassifier(), recovery.PropensityRecoverer())
    if name in ("table", "table without text", "many labels", "own learner", "stated"):
        return
    if name == "weights and groups":
        yield from (ours.MCWD(RidgeClassifier()), model_selection.TunedThresholds())
        return
    yield from (ours.MCWD(), adapt.SMILE(), adapt.FastTag(), recovery.MCWDRecoverer())
    yield from (recovery.ChungRecoverer(), recovery.WELLRecoverer(), recovery.MLMLRecoverer())
    yield model_selection.TunedThresholds(adapt.MLkNN(), per_label=True)
    yield ours.WeakLabelClassifier(recoverer=recovery.PropensityRecoverer())
    if name in ("at random", "sparse", "gaps"):
        yield from (adapt.MLkNN(), adapt.BRkNN(), ensemble.ECC(n_chains=2))


def fitted_results(model, X, y, parameters, arguments):
    parameters = {"random_state": 0, **parameters}
    model.set_params(**{k: v for k, v in parameters.items() if k in model.get_params()})
    code = model.fit.__code__
    model.fit(X, y, **{k: v for k, v in arguments.items() if k in code.co_varnames})
    found = {name: getattr(model, name) for name in ATTRIBUTES if hasattr(model, name)}
    return found | {name: getattr(model, name)(X[:100]) for name in OUTPUTS if hasattr(model, name)}


def review_results(X, y, parameters, arguments):
    review = ours.Review(X, y, random_state=0, **parameters, **arguments)
    asked = review.ask(60)
    review.tell(asked.assign(answer=asked["probability"] > 0.4))
    found = {"asked": asked, "asked next": review.ask(30), "answers_": review.answers_}
    found |= {name: getattr(review, name)() for name in ("missing", "suspect", "by_label")}
    found |= {"calibration": review.calibration(), "needed": review.answers_needed(0.05)}
    found |= {"labels_": review.labels_, "scores_": review.scores_, "summary": review.summary()}
    if "hierarchy" not in parameters:
        found["suggested"] = recovery.suggest_labels(
            X, y, random_state=0, **parameters, **arguments
        )
    encoding = {"label_encoding": parameters.get("label_encoding"), "random_state": 0}
    found["from scores"] = propensity.relevance_probabilities(y, review.scores_, **encoding)
    return found


def results():
    found = {}
    for name, *situation in situations():
        found[name, "Review"] = review_results(*situation)
        for model in estimators(name):
            found[name, type(model).__name__] = fitted_results(model, *situation)
    return {
        (*key, part): sparse.csr_matrix(value) if sparse.issparse(value) else value
        for key, parts in found.items()
        for part, value in parts.items()
    }


def results_in(checkout):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "results.pickle"
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        subprocess.run(
            [sys.executable, "-P", __file__, checkout, file], env=environment, check=True
        )
        return pickle.loads(file.read_bytes())


def are_equal(first, second):
    if sparse.issparse(first):
        return sparse.issparse(second) and (first != second).nnz == 0
    return first.equals(second) if hasattr(first, "equals") else np.array_equal(first, second)


if __name__ == "__main__":
    checkout = Path(sys.argv[1]).resolve()
    if len(sys.argv) > 2:
        assert Path(ours.__file__).parents[1] == checkout, f"{ours.__file__} was imported."
        warnings.simplefilter("ignore")
        Path(sys.argv[2]).write_bytes(pickle.dumps(results()))
    else:
        old, new = results_in(checkout), results_in(Path(__file__).resolve().parents[2])
        changed = [key for key in old if key not in new or not are_equal(old[key], new[key])]
        print(f"{len(old) - len(changed)} of {len(old)} results are equal to the last bit.")
        sys.exit("\n".join(map(str, changed)) or None)
