"""Whether weights and groups reach each base classifier, by each way of handing them on.

Most rows have false labels and almost no weight, so the predictions show whether the weights
arrived. OneVsOneClassifier inside OneVsRestClassifier counts as lost although they do, since it
predicts one class throughout.
"""

import warnings
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel._foreign.adapter import seeded_clone, takes_label_matrix
from skml_weaklabel._foreign.fit_arguments import fit_with, require_known
from skml_weaklabel._foreign.nested import parts

from ..._foreign.test_every_base import CLASSES, build
from ..measuring import show

# Three rows in four have the opposite labels and almost no weight, so lost weights show.
SETS = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 1, 1]]
TRUTH, ROWS = np.tile(SETS, (16, 1)), np.arange(96)
IS_FALSE = ROWS // 6 % 4 > 0
# The four share their noise, or a tree would tell them apart.
NOISE = np.random.default_rng(0).uniform(0, 0.02, (4, 6, 8))[ROWS // 24, ROWS % 6]
X = np.hstack([TRUTH, 1 - TRUTH]) + NOISE
Y = np.where(IS_FALSE[:, None], 1 - TRUTH, TRUTH)
WEIGHTS, GROUPS = {"sample_weight": np.where(IS_FALSE, 1e-4, 2)}, {"groups": ROWS // 24}


def pipeline(base):
    return Pipeline([("scale", MaxAbsScaler()), ("last", base)])


def search(base, cv):
    return GridSearchCV(base, {}, cv=cv, scoring="f1_micro", error_score="raise")


NESTINGS = {
    "alone": (lambda base: base, WEIGHTS),
    "pipeline": (pipeline, WEIGHTS),
    "search": (lambda base: search(base, KFold(2)), WEIGHTS),
    "one vs rest": (OneVsRestClassifier, WEIGHTS),
    "groups": (lambda base: search(base, GroupKFold(2)), GROUPS),
}


def ours(model, y, arguments):
    for name in arguments:
        require_known(model, name)
    fit_with(model, X, y, arguments)


def keywords(model, y, arguments):
    step = "last__" if isinstance(model, Pipeline) else ""
    model.fit(X, y, **{step + name: value for name, value in arguments.items()})


def routing(model, y, arguments):
    with config_context(enable_metadata_routing=True):
        model.fit(X, y, **arguments)


def routing_with_requests(model, y, arguments):
    """Every part that can ask for the weights does, as a careful user would arrange."""
    with config_context(enable_metadata_routing=True):
        for part in parts(model) if "sample_weight" in arguments else []:
            for method in ("set_fit_request", "set_score_request"):
                with suppress(AttributeError, TypeError):
                    getattr(part, method)(sample_weight=True)
            if hasattr(part, "scoring"):
                name = part.scoring if part.scoring in get_scorer_names() else "accuracy"
                part.scoring = get_scorer(name).set_score_request(sample_weight=True)
        model.fit(X, y, **arguments)


def accuracy(way, model, arguments):
    """Return the accuracy on the true labels, or None after an error."""
    model = seeded_clone(model, 0)
    columns = slice(None) if takes_label_matrix(model, 1) else 0
    try:
        way(model, Y[:, columns], arguments)
        return np.mean(to_dense(model.predict(X)) == TRUTH[:, columns])
    except Exception:
        return None


def outcome(way, model, arguments, unweighted):
    found = accuracy(way, model, arguments)
    if found is None:
        return "error"
    # GroupKFold raises without its groups.
    return "arrive" if "groups" in arguments or found > unweighted else "lost"


def main():
    warnings.simplefilter("ignore")
    ways = [ours, keywords, routing, routing_with_requests]
    counts, differences = defaultdict(Counter), {}
    for nesting, name in product(NESTINGS, CLASSES):
        nest, arguments = NESTINGS[nesting]
        model = nest(build(name))
        plain = search(build(name), KFold(2)) if nesting == "groups" else model
        unweighted = accuracy(keywords, plain, {})
        if unweighted is None:
            continue
        found = {way.__name__: outcome(way, model, arguments, unweighted) for way in ways}
        for way, result in found.items():
            counts[result][nesting, way] += 1
            if nesting != "groups":
                counts[result]["all weights", way] += 1
        if found["ours"] != found["routing_with_requests"] or (
            found["ours"] != "arrive" and set(found.values()) != {"error"}
        ):
            differences[nesting, name] = found
    cases = list(product([*NESTINGS, "all weights"], [way.__name__ for way in ways]))
    show("Cases", {result: {case: n[case] for case in cases} for result, n in counts.items()})
    show(
        "Where ours differs from routing with requests, or falls short",
        pd.DataFrame(differences).T,
    )


if __name__ == "__main__":
    main()
