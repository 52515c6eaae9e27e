"""The settings of a comparison, as the plain data that is stored with it."""

import hashlib
import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib import metadata
from inspect import signature
from types import CodeType, FunctionType, MethodType
from typing import Any

import joblib
import numpy as np

from .._core.choices import SCALINGS, SCHEMES, WRONG_SCHEMES
from .._core.messages import Message, Option
from .._core.parameters import NON_NEGATIVE, NONE, integer, number, one_of
from .._foreign.host import hides_parameters
from .._version import __version__
from ..metrics import MEASURES
from ._choices import METHODS
from ._methods import NO_BASE

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "scikit-multilearn", "scikit-multilearn-ng")
# These change how a fit runs, not what it learns.
NOT_LEARNED_FROM = ("n_jobs", "verbose")
_PLAIN = (str, int, float, tuple, np.generic, np.ndarray)


def checked_options(
    scheme: str | Callable[..., Any],
    rates: Any,
    max_labels: int | None,
    repeats: int,
    test_share: float,
    scaling: str,
    seed: int,
) -> dict[str, Any]:
    own_scheme = None
    if callable(scheme):
        _require_arguments(scheme, "hiding function", "X", "y", "rate", "seed")
        own_scheme, scheme = fingerprint(scheme), f"own_{_name_of(scheme)}"
    else:
        one_of(*SCHEMES, "none").check("scheme", scheme)
    (NONE | integer(1)).check("max_labels", max_labels)
    integer(1).check("repeats", repeats)
    number(0, 1, "()").check("test_share", test_share)
    one_of(*SCALINGS).check("scaling", scaling)
    integer(0).check("The seed", seed)
    if max_labels is not None and scheme != "cap":
        fault = f" belongs to the scheme 'cap', not {scheme!r}. Change either."
        raise ValueError(Message(Option("max_labels"), fault))
    if scheme in ("cap", "none"):
        if rates is not None:
            raise ValueError(
                f"The scheme {scheme!r} takes no rates. Choose one such as 'positives'."
            )
    else:
        rates = np.atleast_1d(0.5 if rates is None else rates).tolist()
        if rates and isinstance(rates[0], list):
            raise ValueError(
                "Each of rates is one experiment. For a rate per label, pass as the scheme a "
                'function that calls hide_labels(y, "per_label", rate=[...], random_state=seed).'
            )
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
        "own_scheme": own_scheme,
    }


def checked_wrong(rate: float, scheme: str, has_truth: bool) -> dict[str, Any] | None:
    """Return the arguments of ``add_wrong_labels``, if any tags are to be added."""
    NON_NEGATIVE.check("wrong_rate", rate)
    one_of(*WRONG_SCHEMES).check("wrong_scheme", scheme)
    if rate and has_truth:
        raise ValueError("With a truth, the tags are used as recorded. Add no wrong ones.")
    return {"scheme": scheme, "rate": float(rate)} if rate else None


def checked_measures(given: Any) -> tuple[list[str], dict[str, Callable[..., float]]]:
    """Return the names of the measures to show, and the researcher's own functions among them."""
    if isinstance(given, str):
        given = given.split(",")
    elif callable(given):
        given = [given]
    items = list(given.items() if isinstance(given, Mapping) else given)
    names: list[str] = []
    own: dict[str, Callable[..., float]] = {}
    for item in items or [None]:
        name, measure = item if isinstance(item, tuple) else (_name_of(item), item)
        if not callable(measure):
            one_of(*MEASURES).check("Each measure", measure)
            name = measure
        elif name in (*MEASURES, *own, "fit_seconds") or name.startswith("recovery_"):
            raise ValueError(f"The measure's name {name!r} is taken. Name yours in a dict.")
        else:
            _require_arguments(measure, "measure", "y_true", "y_pred", "y_score")
            own[name] = measure
        names.append(name)
    return list(dict.fromkeys(names)), own


def _require_arguments(function: Callable[..., Any], kind: str, *arguments: str) -> None:
    try:
        signature(function).bind(*arguments)
    except TypeError:
        name, listed = _name_of(function), ", ".join(arguments)
        raise ValueError(
            f"A {kind} is called with ({listed}), which {name} does not take. Call it from a "
            "function of your own that does."
        ) from None


def _name_of(function: Any) -> str:
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def versions() -> dict[str, str]:
    found = {"skml-weaklabel": __version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def deciding_versions(found: dict[str, str]) -> str:
    """Name the versions under which the same run may give another result."""
    return " with ".join(f"{name} {found.get(name)}" for name in ("skml-weaklabel", "scikit-learn"))


def versions_of(run: dict[str, Any], settings: dict[str, Any]) -> str:
    """A run that names no versions has those with which the comparison was begun."""
    return deciding_versions(run.get("versions") or settings.get("versions", {}))


def conditions(settings: dict[str, Any]) -> list[tuple[str, float]]:
    """Return each data set with each of its rates."""
    return [
        (dataset, rate)
        for dataset, record in settings["datasets"].items()
        for rate in settings["rates"] or [record["hidden_by_cap"] or 0.0]
    ]


def run_keys(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Return every run. Repeats go outermost, so the time remaining is soon estimated well."""
    scheme = settings["scheme"]
    return [
        {"dataset": dataset, "scheme": scheme, "rate": rate, "repeat": repeat, "method": method}
        for repeat in range(settings["repeats"])
        for dataset, rate in conditions(settings)
        for method in settings["methods"]
    ]


def not_done(keys: list[dict[str, Any]], runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    done = {tuple(run["key"].values()) for run in runs}
    return [key for key in keys if tuple(key.values()) not in done]


def bases_of(settings: dict[str, Any], method: str) -> list[str]:
    return list(settings["classifiers"]) if settings["methods"][method]["needs_base"] else [NO_BASE]


def bases_shown(settings: dict[str, Any]) -> list[str]:
    """Return the classifiers that get tables of their own."""
    is_used = any(method["needs_base"] for method in settings["methods"].values())
    return list(settings["classifiers"]) if is_used else [NO_BASE]


def _without_a_grid(methods: dict[str, Any]) -> list[str]:
    """Name the methods that are not tuned, but for those that are nothing without a base."""
    return [
        name
        for name, method in methods.items()
        if "grids" in method and not method["grids"]["method"] and not _is_a_name(method)
    ]


def _is_a_name(method: dict[str, Any]) -> bool:
    return method["estimator"] in map(repr, METHODS)


def protocol_line(settings: dict[str, Any]) -> str:
    """Say how the figures were made, for the caption of every table."""
    test = round(100 * settings["test_share"])
    hiding = {"cap": "labels capped", "none": "nothing hidden, test labels as given"}.get(
        settings["scheme"], f"hiding scheme {settings['scheme']}"
    )
    if settings.get("truth"):
        hiding = "tags as recorded, scored against a fuller truth"
    if wrong := settings.get("wrong"):
        hiding += f"; {wrong['scheme']} wrong tags at rate {wrong['rate']:g}"
    if tuning := settings.get("tuning"):
        hiding += f"; tuned for {tuning['measure'] or 'F1'} on the weak labels"
        if untuned := _without_a_grid(settings["methods"]):
            hiding += f", with no grid for {', '.join(untuned)}"
    splits = "split" if settings["repeats"] == 1 else "splits"
    kind = "fixed" if settings.get("fixed_splits") else f"random {100 - test}/{test}"
    features = dict.fromkeys(
        "tables encoded on the training rows"
        if record.get("is_table")
        else f"{SCALINGS[settings['scaling']]} features"
        for record in settings["datasets"].values()
    )
    return (
        f"{settings['repeats']} {kind} {splits}, seed {settings['seed']}; {hiding}; "
        f"{', '.join(features)}"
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
    if hasattr(value, "get_params") and not hides_parameters(value):
        settings = value.get_params(deep=False)
    elif hasattr(value, "__dict__") and not isinstance(value, np.ndarray):
        settings = vars(value)
    else:
        return f"{type(value).__name__}#{joblib.hash(value)}"
    kept = {name: item for name, item in settings.items() if name not in NOT_LEARNED_FROM}
    return f"{type(value).__name__}({nested(kept)})"
