"""The child process of ``against_release``. It uses only what every release has."""

import pickle
import sys
import time
from pathlib import Path

import numpy as np

import skml_weaklabel
from skml_weaklabel.recovery import PropensityRecoverer


def fit(X, y, X_new, seed):
    start = time.process_time()
    model = skml_weaklabel.PropensityClassifier(sparse_output=False, random_state=seed)
    probabilities = model.fit(X, y).predict_proba(X_new)
    seconds = time.process_time() - start
    recoverer = PropensityRecoverer(random_state=seed).fit(X, y)
    predicted = probabilities > model.thresholds_
    return probabilities, predicted, recoverer.labels_, recoverer.scores_, seconds


if __name__ == "__main__":
    checkout, jobs, results = map(Path, sys.argv[1:])
    if Path(skml_weaklabel.__file__).parents[1] != checkout:
        sys.exit(f"{checkout} holds no skml_weaklabel. Give the folder above the package.")
    # Compiled code is loaded before the clock starts, for dense and for sparse features.
    values = np.random.default_rng(0).random((60, 40))
    for X in (values, values * (values > 0.95)):
        fit(X, values[:, :4] > 0.5, X, 0)
    results.write_bytes(pickle.dumps([fit(*job) for job in pickle.loads(jobs.read_bytes())]))
