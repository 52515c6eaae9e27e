"""The settings of a comparison, as the plain data that is stored with it."""

import hashlib
import platform
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import metadata
from types import CodeType, FunctionType, MethodType
from typing import Any

import joblib
import numpy as np

from .._core.parameters import NONE, integer, number, one_of
from .._core.scaling import SCALINGS
from .._version import __version__
from ..dataset import SCHEMES
from ..metrics import MEASURES
from ._methods import NO_BASE

PAPER_MEASURES = ("one_error", "macro_f1", "micro_f1")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "scikit-multilearn", "scikit-multilearn-ng")
# These change how a fit runs, not what it learns.
_IGNORED = ("n_jobs", "verbose")
_PLAIN = (str, int, float, tuple, np.generic, np.ndarray)


def checked_options(
    scheme: str,
    rates: Any,
    max_labels: int | None,
    repeats: int,
    test_share: float,
    measures: Any,
    scaling: str,
    seed: int,
) -> dict[str, Any]:
    one_of(*SCHEMES, "none").check("scheme", scheme)
    (NONE | integer(1)).check("max_labels", max_labels)
    integer(1).check("repeats", repeats)
    number(0, 1, "()").check("test_share", test_share)
    one_of(*SCALINGS).check("scaling", scaling)
    integer(0).check("The seed", seed)
    measures = measures.split(",") if isinstance(measures, str) else list(measures)
    for measure in measures or [None]:
        one_of(*MEASURES).check("Each measure", measure)
    if max_labels is not None and scheme != "cap":
        raise ValueError(f"max_labels belongs to the scheme 'cap', not {scheme!r}. Change either.")
    if scheme in ("cap", "none"):
        if rates is not None:
            raise ValueError(
                f"The scheme {scheme!r} takes no rates. Choose one such as 'positives'."
            )
    else:
        rates = np.atleast_1d(0.5 if rates is None else rates).tolist()
        for rate in rates or [None]:
            number(0, 1, "[)").check("Each rate", rate)
        rates = sorted(set(map(float, rates)))
    return {
        "scheme": scheme,
        "rates": rates,
        "repeats": int(repeats),
        "test_share": float(test_share),
        "scaling": scaling,
        "seed": int(seed),
        "measures": list(dict.fromkeys(measures)),
    }


def versions() -> dict[str, str]:
    found = {"skml-weaklabel": __version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def run_keys(settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield every run. Repeats go outermost, so the time remaining is soon estimated well."""
    for repeat in range(settings["repeats"]):
        for dataset, record in settings["datasets"].items():
            for rate in settings["rates"] or [record["hidden_by_cap"] or 0.0]:
                for method in settings["methods"]:
                    yield {
                        "dataset": dataset,
                        "scheme": settings["scheme"],
                        "rate": rate,
                        "repeat": repeat,
                        "method": method,
                    }


def bases_of(settings: dict[str, Any], method: str) -> list[str]:
    return list(settings["classifiers"]) if settings["methods"][method]["needs_base"] else [NO_BASE]


def bases_shown(settings: dict[str, Any]) -> list[str]:
    """Return the classifiers that get tables of their own."""
    is_used = any(method["needs_base"] for method in settings["methods"].values())
    return list(settings["classifiers"]) if is_used else [NO_BASE]


def protocol_line(settings: dict[str, Any]) -> str:
    """Say how the figures were made, for the caption of every table."""
    test = round(100 * settings["test_share"])
    hiding = {"cap": "labels capped", "none": "nothing hidden, test labels as given"}.get(
        settings["scheme"], f"hiding scheme {settings['scheme']}"
    )
    splits = "split" if settings["repeats"] == 1 else "splits"
    return (
        f"{settings['repeats']} random {100 - test}/{test} {splits}, seed {settings['seed']}; "
        f"{hiding}; {SCALINGS[settings['scaling']]} features"
    )


def fingerprint(value: Any, inside: tuple[int, ...] = ()) -> str:
    """Describe an estimator in the same way in every process.

    Unlike ``repr``, this holds no address, shortens nothing, and shows a function's code.
    """
    if id(value) in inside:
        return "..."
    nested = partial(fingerprint, inside=(*inside, id(value)))
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(nested, value))}]"
    if isinstance(value, set | frozenset):
        return nested(sorted(map(nested, value)))
    if isinstance(value, dict):
        return ", ".join(sorted(f"{key}={nested(item)}" for key, item in value.items()))
    if isinstance(value, type):
        return value.__qualname__
    if isinstance(value, partial):
        return nested([value.func, value.args, value.keywords])
    if isinstance(value, MethodType):
        return nested([value.__self__, value.__func__])
    if isinstance(value, CodeType):
        return nested([value.co_code, value.co_consts, value.co_names])
    if isinstance(value, FunctionType):
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        read = {name: value.__globals__.get(name) for name in value.__code__.co_names}
        plain = {name: item for name, item in read.items() if isinstance(item, _PLAIN)}
        body = nested([value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, plain])
        return f"{value.__qualname__}#{hashlib.sha256(body.encode()).hexdigest()[:12]}"
    if hasattr(value, "get_params"):
        settings = value.get_params(deep=False)
    elif hasattr(value, "__dict__") and not isinstance(value, np.ndarray):
        settings = vars(value)
    else:
        return f"{type(value).__name__}#{joblib.hash(value)}"
    kept = {name: item for name, item in settings.items() if name not in _IGNORED}
    return f"{type(value).__name__}({nested(kept)})"
