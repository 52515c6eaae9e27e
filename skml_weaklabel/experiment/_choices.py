"""What a comparison knows by name, and its defaults. ``--help`` lists them without NumPy."""

from importlib import import_module
from typing import Any, NamedTuple


class BuiltIn(NamedTuple):
    #: What reports call it.
    title: str
    #: The class or function that makes it, as a relative name.
    maker: str | None = None


#: Those without a maker are nothing without a base, and are represented by their names.
METHODS = {
    "complete": BuiltIn("Complete labels"),
    "ignore": BuiltIn("Missing labels ignored"),
    "oracle_threshold": BuiltIn("True label count"),
    "mcwd": BuiltIn("MCWD", "..recovery.MCWDRecoverer"),
    "chung": BuiltIn("Chung", "..recovery.ChungRecoverer"),
    "well": BuiltIn("WELL", "..recovery.WELLRecoverer"),
    "mlml": BuiltIn("MLML", "..recovery.MLMLRecoverer"),
    "smile": BuiltIn("SMILE", "..adapt.SMILE"),
    "fasttag": BuiltIn("FastTag", "..adapt.FastTag"),
    "lsml": BuiltIn("LSML", "..adapt.LSML"),
    "glocal": BuiltIn("GLOCAL", "..adapt.GLOCAL"),
    "role": BuiltIn("ROLE", "..adapt.ROLE"),
    "large_loss": BuiltIn("Large Loss", "..adapt.LargeLoss"),
    "propensity": BuiltIn("Propensity recoverer", "..recovery.PropensityRecoverer"),
    "propensity_classifier": BuiltIn("Propensity classifier", "..adapt.PropensityClassifier"),
    "tuned_threshold": BuiltIn("Tuned threshold"),
    "propensity_on_base": BuiltIn("Propensity on the base"),
}
CLASSIFIERS = {
    "mlknn": BuiltIn("ML-kNN", "..adapt.MLkNN"),
    "ecc": BuiltIn("ensemble of chains", "..ensemble.ECC"),
    "br": BuiltIn("binary relevance", "._host_bases.binary_relevance"),
    "lp": BuiltIn("label powerset", "._host_bases.label_powerset"),
    "rakel": BuiltIn("RAkEL", "._host_bases.rakel"),
    "chain": BuiltIn("classifier chain", "._host_bases.chain"),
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
