"""Running a method with one parameter changed at a time."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from .._core.process import keeps_process_settings
from .._foreign.cloning import faithful_clone
from .._foreign.nested import grids, is_model, is_search
from .._io.writing import atomic_file, require_folder_of
from . import _drawing as drawing
from ._compare import compare
from ._methods import is_built_in, resolve
from ._settings import fingerprint
from ._sweep_result import Point, Sweep


@keeps_process_settings
def sweep(
    datasets: Any,
    method: Any,
    parameters: Mapping[str, Any],
    *,
    plot: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Sweep:
    """Vary a method's parameters, one at a time, on the same splits, and plot the scores.

    The test rows give the scores, so a sweep shows how much a parameter matters. A value picked
    from it would flatter the method; to pick one, tune.

    Parameters
    ----------
    datasets : Dataset, path, tuple, list or dict
        One or more data sets. A dict names them, and a tuple is ``(X, y)``.
    method : str or estimator
        A classifier, a recoverer, or the name of a built-in one, such as ``"mcwd"``. While one
        parameter varies, the others keep the values that it has.
    parameters : dict
        A list of values for each parameter, of any type; a dict in place of the list names them.
        The method's own value is added if it is absent. Numbers are sorted.
    plot : path, optional
        Write the figure of the first measure here, as the suffix says: ``.pdf``, ``.svg`` or
        ``.png``, for example. This needs matplotlib.
    **options
        Arguments of :func:`compare`, such as ``classifiers``, ``scheme``, ``repeats``, ``out`` and
        ``n_jobs``, but not those that tune. ``measures`` is ``"micro_f1"`` by default.

    Returns
    -------
    Sweep
        The scores, as a DataFrame, a table or a figure.

    See Also
    --------
    skml_weaklabel.experiment.Sweep : The results of a sweep.
    skml_weaklabel.experiment.compare : Run methods on the same splits.

    Examples
    --------
    >>> from skml_weaklabel.dataset import make_digit_mosaics
    >>> from skml_weaklabel.experiment import sweep
    >>> swept = sweep(make_digit_mosaics(100, random_state=0), "mcwd", {"k": [20, 5]}, repeats=2)
    >>> swept.summary()["value"].tolist()
    [5, 10, 20]
    """
    if options.get("tune") or options.get("tune_for"):
        raise ValueError("Tuning would replace the values that are swept. Leave it out.")
    if "methods" in options:
        raise ValueError("A sweep has one method. Pass it as method, and leave methods out.")
    if not isinstance(parameters, Mapping) or not parameters:
        raise ValueError(
            f"parameters must be a dict of lists, such as {{'k': [5, 20]}}; got {parameters!r}."
        )
    [(name, estimator)] = resolve([method], "method").items()
    if not is_model(estimator):
        raise ValueError(
            f"{name} has no parameters to sweep. Pass an estimator with get_params and set_params."
        )
    methods, points = {name: estimator}, []
    for parameter, values in parameters.items():
        for label, value, is_given in _values(estimator, parameter, values):
            run_as = name if is_given else f"{name} ({parameter}={label})"
            methods.setdefault(run_as, _changed(estimator, parameter, value))
            points.append(Point(parameter, value, label, is_given, run_as))
    path = None if plot is None else _figure_path(plot)

    swept = Sweep(compare(datasets, methods, **{"measures": "micro_f1", **options}), name, points)
    if path is not None:
        figure = swept.plot(figure=drawing.new_figure(figsize=swept._figure_size()))
        with atomic_file(path) as file:
            drawing.save(figure, file, path.suffix[1:].lower())
    return swept


def _figure_path(plot: str | os.PathLike[str]) -> Path:
    """Refuse now what would otherwise fail after all the runs."""
    path, formats = Path(plot), drawing.new_figure().canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise ValueError(f"plot must name a file that ends in .pdf, .svg or .png; got {plot!r}.")
    require_folder_of(path)
    return path


def _values(estimator: Any, parameter: str, values: Any) -> list[tuple[str, Any, bool]]:
    """Return each value with its label, and whether it is the estimator's own."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ValueError(f"Give a list of values for {parameter}; got {values!r}.")
    if isinstance(values, Mapping):
        labelled = [(str(label), value) for label, value in values.items()]
    else:
        labelled = [(_label(value), value) for value in values]
    if not labelled:
        raise ValueError(f"The list of values for {parameter} is empty. Give at least one.")
    own = estimator.get_params()
    found = [(label, value, _is_own(estimator, parameter, value)) for label, value in labelled]
    if parameter in own and not any(is_given for *_, is_given in found):
        found.insert(0, (_label(own[parameter]), own[parameter], True))
    labels = [label for label, *_ in found]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(
            f"Two values of {parameter} read as {repeated[0]}. Leave one out, or name the values "
            "in a dict."
        )
    if all(_is_number(value) for _, value, _ in found):
        found.sort(key=lambda item: item[1])
    return found


def _label(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.10g}"))
    return getattr(value, "__name__", None) or " ".join(str(value).split())


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_own(estimator: Any, parameter: str, value: Any) -> bool:
    own = estimator.get_params()
    if parameter not in own:
        return False
    # To our own estimators 1 is 1.0. To others, one may be a count and the other a share.
    is_ours = is_built_in(estimator) and "__" not in parameter
    if is_ours and _is_number(value) and isinstance(own[parameter], float):
        value = float(value)
    return _is_same(value, own[parameter])


def _is_same(value: Any, other: Any) -> bool:
    if isinstance(value, float) and isinstance(other, float):
        # As np.linspace gives them.
        return _label(value) == _label(other)
    return fingerprint(value) == fingerprint(other)


def _changed(estimator: Any, parameter: str, value: Any) -> Any:
    """Return a copy with this value, and refuse a parameter whose value would not be used."""
    if str(parameter).rpartition("__")[2] == "label_encoding":
        raise ValueError("The scheme decides label_encoding. Sweep another parameter.")
    if is_search(estimator) and any(
        parameter == f"estimator__{name}" for grid in grids(estimator) for name in grid
    ):
        raise ValueError(f"The search would replace {parameter}. Take it out of its grid.")
    copy = faithful_clone(estimator)
    with suppress(ValueError, AttributeError, TypeError):
        copy.set_params(**{parameter: value})
    after = copy.get_params()
    if parameter not in after:
        raise ValueError(
            f"{type(estimator).__name__} has no parameter {parameter!r}. Choose from "
            f"{', '.join(estimator.get_params())}."
        )
    if not _is_same(after[parameter], value):
        raise ValueError(
            f"{type(estimator).__name__}.set_params did not take {parameter}={value!r}. It must "
            "store each value unchanged."
        )
    return copy
