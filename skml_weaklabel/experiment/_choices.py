"""What a comparison knows by name, and its defaults. ``--help`` lists them without NumPy."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

#: The values to try for each parameter.
Grid: TypeAlias = Mapping[str, Sequence[Any]]


class BuiltIn(NamedTuple):
    #: What reports call it.
    title: str
    #: The class or function that makes it, as a relative name.
    maker: str | None = None
    #: What a tuned comparison tries. The default comes first, and so wins a tie.
    grid: Grid | None = None


_NEIGHBORS = {"k": [10, 5, 20]}
_MISSING = {"missing_rate": [None, 0.25, 0.5]}
_PENALTIES = [1.0, 10.0, 100.0]
_LOGISTIC = {"classifier__logisticregression__C": _PENALTIES}

#: Those without a maker are nothing without a base, and are represented by their names.
METHODS = {
    "complete": BuiltIn("Complete labels"),
    "ignore": BuiltIn("Missing labels ignored"),
    "oracle_threshold": BuiltIn("True label count"),
    "mcwd": BuiltIn("MCWD", "..recovery.MCWDRecoverer", _NEIGHBORS),
    "chung": BuiltIn("Chung", "..recovery.ChungRecoverer", _NEIGHBORS),
    "well": BuiltIn("WELL", "..recovery.WELLRecoverer", {"alpha": [10.0, 3.0, 30.0]}),
    "mlml": BuiltIn("MLML", "..recovery.MLMLRecoverer", {"row_weight": [1.0, 0.3, 3.0]}),
    "smile": BuiltIn("SMILE", "..adapt.SMILE", {"ridge": [5.0, 0.5, 50.0]}),
    "fasttag": BuiltIn("FastTag", "..adapt.FastTag", {"ridge": [5.0, 0.5, 50.0]}),
    "lsml": BuiltIn("LSML", "..adapt.LSML", {"ridge": [2.0, 0.5, 8.0]}),
    "glocal": BuiltIn("GLOCAL", "..adapt.GLOCAL", {"ridge": [2.0, 0.5, 8.0]}),
    "role": BuiltIn("ROLE", "..adapt.ROLE", {"ridge": [0.1, 0.02, 0.5]}),
    "large_loss": BuiltIn("Large Loss", "..adapt.LargeLoss", {"ridge": [0.2, 0.05, 0.8]}),
    "propensity": BuiltIn("Propensity recoverer", "..recovery.PropensityRecoverer", _MISSING),
    "propensity_classifier": BuiltIn(
        "Propensity classifier", "..adapt.PropensityClassifier", _MISSING
    ),
    "tuned_threshold": BuiltIn("Tuned threshold"),
    "propensity_on_base": BuiltIn("Propensity on the base"),
}
CLASSIFIERS = {
    "mlknn": BuiltIn("ML-kNN", "..adapt.MLkNN", _NEIGHBORS),
    "ecc": BuiltIn("ensemble of chains", "..ensemble.ECC", {"threshold": [0.5, 0.3, 0.1]}),
    "br": BuiltIn("binary relevance", "._host_bases.binary_relevance", _LOGISTIC),
    "lp": BuiltIn("label powerset", "._host_bases.label_powerset", _LOGISTIC),
    "rakel": BuiltIn(
        "RAkEL", "._host_bases.rakel", {"base_classifier__logisticregression__C": _PENALTIES}
    ),
    "chain": BuiltIn("classifier chain", "._host_bases.chain", _LOGISTIC),
}
TEXT_FORMATS = ("text", "markdown", "latex")

# The MCWD paper's.
PAPER_MEASURES = ("one_error", "macro_f1", "micro_f1")
TEST_SHARE = 0.3


def make(name: str) -> Any:
    """Return a new instance of a built-in method or classifier."""
    maker = (METHODS | CLASSIFIERS)[name].maker
    if maker is None:
        return name
    module, _, function = maker.rpartition(".")
    return getattr(import_module(module, __package__), function)()
