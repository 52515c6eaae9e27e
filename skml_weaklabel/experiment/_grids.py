"""The values among which a tuned comparison chooses."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sklearn.model_selection import ParameterGrid

from .._core.messages import with_options
from .._core.parameters import BOOLEAN, NONE, Rule, one_of
from .._foreign.cloning import faithful_clone
from ..metrics import MEASURES
from ..model_selection import POSITIVE_ONLY_MEASURES
from ._budget import without_budget
from ._choices import CLASSIFIERS, METHODS, BuiltIn, Grid, make
from ._methods import ORACLES, needs_base
from ._settings import fingerprint

_GRIDS_BY_NAME = Rule(
    "a dict from a method's or a classifier's name to its grid, as in {'mcwd': {'k': [5, 10]}}",
    lambda value: isinstance(value, Mapping),
)
#: A parameter that states another in other terms.
_STATED_BY = {"cardinality": "missing_rate"}


class Grids(NamedTuple):
    method: Grid
    #: By the base's name.
    bases: dict[str, Grid]

    def stored(self) -> dict[str, Any]:
        bases = {name: fingerprint(grid) for name, grid in self.bases.items()}
        return {"method": fingerprint(self.method), "classifiers": bases}


def checked_tuning(
    tune: Any, measure: str | None, encodings: Iterable[Any]
) -> dict[str, Any] | None:
    """Return what is stored about the tuning. ``encodings`` are those of the weak labels."""
    (BOOLEAN | _GRIDS_BY_NAME).check("tune", tune)
    (NONE | one_of("lee_liu", *MEASURES)).check("tune_for", measure)
    if not (tune or isinstance(tune, Mapping)):
        if measure is not None:
            raise ValueError(with_options("`tune_for` has no effect without `tune`. Give both."))
        return None
    if "positive_only" in encodings and measure not in (None, *POSITIVE_ONLY_MEASURES):
        raise ValueError(
            with_options(
                f"{measure} cannot be measured on positives alone. Leave out `tune_for`, which "
                f"then aims at F1, or choose from {', '.join(POSITIVE_ONLY_MEASURES)}."
            )
        )
    return {"measure": measure}


def grids_of(tune: Any, methods: dict[str, Any], bases: dict[str, Any]) -> dict[str, Grids]:
    """Return what to search for each method but the oracles, which are not tuned."""
    given = dict(tune) if isinstance(tune, Mapping) else {}
    for name in given:
        if (name in methods) == (name in bases):
            names = ", ".join([*methods, *bases])
            raise ValueError(f"tune has a grid for {name!r}, which must name one of: {names}.")
        _check_grid(name, (methods | bases)[name], given[name])
    of_bases = {name: given.get(name, _built_in_grid(b, CLASSIFIERS)) for name, b in bases.items()}
    return {
        name: Grids(
            given.get(without_budget(name), given.get(name, _built_in_grid(method, METHODS))),
            of_bases if needs_base(method) else {},
        )
        for name, method in methods.items()
        if name not in ORACLES
    }


def with_values(model: Any, values: dict[str, Any]) -> Any:
    return faithful_clone(model).set_params(**values) if values else model


def _built_in_grid(model: Any, known: dict[str, BuiltIn]) -> Grid:
    """Return the grid of the model's class, without the parameters that the user has set."""
    for name, built_in in known.items():
        if built_in.grid and type(default := make(name)) is type(model):
            given, usual = model.get_params(), default.get_params()
            changed = {
                key for key in usual if fingerprint(given.get(key, ...)) != fingerprint(usual[key])
            }
            changed |= {_STATED_BY[key] for key in changed & _STATED_BY.keys()}
            return {key: values for key, values in built_in.grid.items() if key not in changed}
    return {}


def _check_grid(name: str, model: Any, grid: Any) -> None:
    if grid and isinstance(model, str):
        raise ValueError(f"{name} has no parameters. Give the grid under its classifier's name.")
    try:
        for values in ParameterGrid(grid):
            with_values(model, values)
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(
            f"The grid for {name} cannot be used ({error}). Give a dict from parameters that "
            "its set_params takes to lists of values. A base's grid goes under the base's own name."
        ) from error
