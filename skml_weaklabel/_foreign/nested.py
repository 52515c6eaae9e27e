"""Looking inside pipelines, parameter searches and other models made of models."""

from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.pipeline import Pipeline


def final_step(model: Any) -> Any:
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def is_search(model: Any) -> bool:
    has_grid = hasattr(model, "param_grid") or hasattr(model, "param_distributions")
    return has_grid and hasattr(model, "estimator")


def innermost(model: Any) -> Any:
    """Look through pipelines and parameter searches; a fitted search shows its best estimator."""
    return final_choices(model)[0]


def final_choices(model: Any) -> list[Any]:
    """Return what ``innermost`` may come to be, since a search may swap a pipeline's last step."""
    model = final_step(model)
    if not is_search(model):
        return [model]
    if hasattr(model, "best_estimator_"):
        return final_choices(model.best_estimator_)
    names: list[str] = []
    step = model.estimator
    while isinstance(step, Pipeline):
        name, step = step.steps[-1]
        names.append(f"{names[-1]}__{name}" if names else name)
    ends = [
        end
        for grid in grids(model)
        for end in next((grid[name] for name in names if name in grid), [step])
    ]
    return [choice for end in ends or [step] for choice in final_choices(end)]


def at_innermost(model: Any, X: Any) -> tuple[Any, Any]:
    """Return ``innermost`` of a fitted model, and ``X`` as it arrives there."""
    if isinstance(model, Pipeline):
        return at_innermost(model[-1], model[:-1].transform(X) if len(model) > 1 else X)
    return at_innermost(model.best_estimator_, X) if is_search(model) else (model, X)


def is_model(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def own_parameters(model: Any) -> dict[str, Any] | None:
    """Return ``None`` for a model whose ``get_params`` asks for an attribute that it never set."""
    try:
        return model.get_params(deep=False)
    except AttributeError:
        return None


def parts(value: Any) -> Iterator[Any]:
    """Yield a model and every model in its parameters, the candidates of a search included."""
    if is_model(value):
        yield value
        value = own_parameters(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from parts(item)


def grids(search: Any) -> list[Any]:
    given = search.param_grid if hasattr(search, "param_grid") else search.param_distributions
    return [given] if isinstance(given, Mapping) else list(given)


def searched_values(model: Any, parameter: str) -> list[Any]:
    """Return the values listed for ``parameter`` by any search in ``model``."""
    return [
        value
        for search in filter(is_search, parts(model))
        for grid in grids(search)
        for name, values in grid.items()
        if name.rpartition("__")[2] == parameter and hasattr(values, "__iter__")
        for value in values
    ]
