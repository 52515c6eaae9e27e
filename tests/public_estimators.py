"""Finds every estimator that a public subpackage exports."""

import importlib
import pkgutil

from sklearn.base import BaseEstimator

import skml_weaklabel


def public_objects():
    for module in pkgutil.iter_modules(skml_weaklabel.__path__):
        if not module.name.startswith("_"):
            package = importlib.import_module(f"skml_weaklabel.{module.name}")
            yield from (getattr(package, name) for name in getattr(package, "__all__", []))


ESTIMATORS = [o for o in public_objects() if isinstance(o, type) and issubclass(o, BaseEstimator)]
RECOVERERS = [cls for cls in ESTIMATORS if hasattr(cls, "fit_recover")]
CLASSIFIERS = [cls for cls in ESTIMATORS if hasattr(cls, "predict")]
WEAK = [cls for cls in ESTIMATORS if not getattr(cls, "_needs_complete_labels", False)]


def make(cls, **wanted):
    """Build a seeded estimator with those of the wanted parameters that it has."""
    estimator = cls()
    wanted = {"random_state": 0, "n_chains": 4, **wanted}
    return estimator.set_params(**{k: v for k, v in wanted.items() if k in estimator.get_params()})
