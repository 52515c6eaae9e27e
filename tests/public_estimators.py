"""Finds every public object, and the estimators among them."""

import importlib
import inspect
import pkgutil
import re

from sklearn.base import BaseEstimator

import skml_weaklabel


def public_objects():
    """Return what the package and its public subpackages list in ``__all__``, by full name."""
    subpackages = [module.name for module in pkgutil.iter_modules(skml_weaklabel.__path__)]
    packages = [importlib.import_module(f"skml_weaklabel.{n}") for n in subpackages if n[0] != "_"]
    return {
        f"{package.__name__}.{name}": getattr(package, name)
        for package in [skml_weaklabel, *packages]
        for name in package.__all__
    }


def is_ours(thing):
    return thing.__module__.partition(".")[0] == "skml_weaklabel"


def public_members(cls):
    """Return the public names that ``cls`` has from our own classes, its private bases included."""
    names = {name for base in cls.__mro__ if is_ours(base) for name in vars(base)}
    # scikit-learn plants these in every subclass, depending on its version.
    return sorted(name for name in names if not re.fullmatch(r"_.*|set_\w+_request", name))


def public_methods(cls):
    """Return, by name, the public methods of ``cls`` that we wrote."""
    members = {name: getattr(cls, name) for name in public_members(cls)}
    return {
        name: member
        for name, member in members.items()
        if (inspect.isfunction(member) or inspect.ismethod(member)) and is_ours(member)
    }


PUBLIC = public_objects()
CLASSES = list(dict.fromkeys(thing for thing in PUBLIC.values() if isinstance(thing, type)))
# Those that learn from labels; a transformer has tests of its own.
ESTIMATORS = [c for c in CLASSES if issubclass(c, BaseEstimator) and not hasattr(c, "transform")]
RECOVERERS = [cls for cls in ESTIMATORS if hasattr(cls, "fit_recover")]
CLASSIFIERS = [cls for cls in ESTIMATORS if hasattr(cls, "predict")]
WEAK = [cls for cls in ESTIMATORS if not getattr(cls, "_needs_complete_labels", False)]


def make(cls, **wanted):
    """Build a seeded estimator with those of the wanted parameters that it has."""
    estimator = cls()
    wanted = {"random_state": 0, "n_chains": 4, **wanted}
    return estimator.set_params(**{k: v for k, v in wanted.items() if k in estimator.get_params()})


def answers(fitted, X):
    return fitted.scores_ if hasattr(fitted, "fit_recover") else fitted.decision_function(X)
