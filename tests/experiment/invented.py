"""Comparisons whose scores are given, so that nothing has to be fitted."""

import numpy as np

from skml_weaklabel.experiment import Comparison
from skml_weaklabel.experiment._settings import run_keys


def invent(methods, score, sets=("set0",), repeats=4, measure="micro_f1", chosen=None, **changes):
    """``score(key)`` gives each run's value, or None for a failure; ``chosen(key)`` its choices."""
    record = {"rows": 9, "features": 2, "labels": 2, "cardinality": 1, "hidden_by_cap": None}
    settings = {
        "scheme": "positives", "rates": [0.5], "repeats": repeats, "test_share": 0.3, "seed": 0,
        "scaling": "none", "measures": [measure], "classifiers": {"mlknn": ""}, "versions": {},
        "datasets": dict.fromkeys(sets, record),
        "methods": {name: {"needs_base": True, "estimator": ""} for name in methods}, **changes,
    }  # fmt: skip
    runs = []
    for key in run_keys(settings):
        outcomes = {}
        for base in settings["classifiers"]:
            value = score(key)
            outcomes[base] = {
                "measures": {} if value is None else {measure: value},
                "fit_seconds": 1,
                "error": "No" if value is None else None,
                "warnings": [],
            } | ({"chosen": chosen(key)} if chosen else {})
        runs.append({"key": key, "recovery": {}, "outcomes": outcomes})
    return Comparison(settings, runs)


def made_up(means, n_sets=1, noise=1e-4, **options):
    """Each method scores its mean, plus a little noise, on every set and split."""
    rng = np.random.default_rng(0)

    def score(key):
        mean = means[key["method"]]
        return None if mean is None else mean + rng.normal(scale=noise)

    return invent(means, score, **{"sets": [f"set{i}" for i in range(n_sets)], **options})
