"""The settings of a comparison, as the plain data that is stored with it."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from typing import Any

import numpy as np

from .._core.parameters import NONE, integer, number, one_of
from .._version import __version__
from ..dataset._hide import SCHEMES
from ..metrics._evaluate import MEASURES
from ._methods import NO_BASE
from ._scaling import SCALINGS

PAPER_MEASURES = ("one_error", "macro_f1", "micro_f1")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "scikit-multilearn", "scikit-multilearn-ng")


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
