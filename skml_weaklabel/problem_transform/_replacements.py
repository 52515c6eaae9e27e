"""Our own classifiers in place of scikit-multilearn's nearest-neighbour ones.

Those cannot fit in version 0.2.0, and two of them miscount in its fork.
"""

from typing import Any

from skmultilearn import adapt as theirs

from .._foreign.cloning import faithful_clone
from .._foreign.host import refuse_broken
from .._foreign.nested import grids, is_model, is_search, parts
from ..adapt import BRkNN, MLkNN

_REPLACED = (theirs.MLkNN, theirs.BRkNNaClassifier, theirs.BRkNNbClassifier)


def with_replacements(base: Any) -> Any:
    """Return ``base``, or a copy with each of those classifiers replaced, however deep it lies."""
    if not any(type(part) in _REPLACED for part in parts(base)):
        return base
    refuse_broken(base, but=_REPLACED)
    return _replaced(faithful_clone(base))


def _replaced(value: Any) -> Any:
    if type(value) is theirs.MLkNN:
        _check_ignored([value.ignore_first_neighbours])
        return MLkNN(value.k, smoothing=value.s)
    if type(value) in _REPLACED:
        return BRkNN(value.k, rule="majority" if type(value) is _REPLACED[1] else "count")
    if type(value) in (list, tuple):
        return type(value)(map(_replaced, value))
    if type(value) is dict:
        return {name: _replaced(item) for name, item in value.items()}
    if is_model(value) and any(type(part) in _REPLACED for part in parts(value)):
        if is_search(value) and any(type(part) is theirs.MLkNN for part in parts(value)):
            for grid in grids(value):
                _rename_parameters(grid)
        for name, item in value.get_params(deep=False).items():
            setattr(value, name, _replaced(item))
    return value


def _rename_parameters(grid: dict[str, Any]) -> None:
    for name in list(grid):
        owner, separator, parameter = name.rpartition("__")
        if parameter == "s":
            grid[f"{owner}{separator}smoothing"] = grid.pop(name)
        elif parameter == "ignore_first_neighbours":
            _check_ignored(grid.pop(name))


def _check_ignored(counts: Any) -> None:
    if max(counts) > 1:
        raise ValueError(
            "scikit-multilearn's MLkNN is replaced by skml_weaklabel.adapt.MLkNN, which leaves out "
            "only the row itself. Set ignore_first_neighbours to 0 or 1."
        )
