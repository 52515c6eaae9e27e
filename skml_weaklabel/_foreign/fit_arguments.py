"""Handing weights, groups and other arguments of ``fit`` on to other people's models.

scikit-learn's routing needs a request on every part, fails on AdaBoost and lets a search weight its
scorer alone, so this module makes the requests, falls back on keywords and refuses what is lost.
``config_context`` switches routing for the calling thread only.
"""

from collections.abc import Iterator
from inspect import signature
from typing import Any

from sklearn import config_context, get_config
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from .._core.arrays import Array, MatrixLike, count_rows, take_rows
from .._core.validation import check_sample_weight
from .nested import final_step, innermost, is_search, parts

Arguments = dict[str, Any]


def given_arguments(fit_params: Arguments, sample_weight: MatrixLike, n_rows: int) -> Arguments:
    """Return the arguments that have a value, with the weights checked."""
    arguments = fit_params | {"sample_weight": check_sample_weight(sample_weight, n_rows)}
    return {name: value for name, value in arguments.items() if value is not None}


def arguments_of_rows(arguments: Arguments, rows: Array, n_rows: int) -> Arguments:
    """Cut each argument that has a value for every row to some of the rows."""
    return {
        name: take_rows(value, rows) if count_rows(value) == n_rows else value
        for name, value in arguments.items()
    }


def fit_with(model: Any, X: Any, y: Any, arguments: Arguments) -> None:
    """Fit ``model`` in place. An argument goes to each part that takes it and has not declined."""
    if not arguments:
        model.fit(X, y)
        return
    routed = _is_router(model) and (
        get_config()["enable_metadata_routing"] or _needs_routing(model, arguments)
    )
    with config_context(enable_metadata_routing=routed):
        if routed:
            _request_where_unset(model, arguments)
            wanted = _routing(model).consumes("fit", list(arguments))
            model.fit(X, y, **{name: arguments[name] for name in wanted})
        else:
            model.fit(X, y, **_addressed(model, arguments))


def own_arguments(model: Any, arguments: Arguments) -> Arguments:
    """Return the arguments that a model's ``fit`` names, under its names, less those declined."""
    requests = _fit_requests(model)
    chosen = {name: value for name, value in arguments.items() if has_fit_parameter(model, name)}
    for name, request in requests.items():
        if request is False or isinstance(request, str):
            chosen.pop(name, None)
        if (source := name if request is True else request) in arguments:
            chosen[name] = arguments[source]
    return chosen


def knows(model: Any, name: str) -> bool:
    """Whether a model takes an argument or has declined it. Weights must suit its classifier."""
    if "__" in name:
        return knows(model.estimator, name) if is_search(model) else isinstance(model, Pipeline)
    if name == "sample_weight":
        model = innermost(model)
    if has_fit_parameter(model, name) or name in stated_requests(model):
        return True
    if name == "groups" and is_search(final_step(model)):
        return True
    if not _takes_any_keyword(model):
        return False
    if not _is_router(model):
        return True
    learners = [part for part in parts(model) if part is not model and hasattr(part, "fit")]
    if name == "sample_weight":
        return all(knows(part, name) for part in learners if hasattr(part, "predict"))
    return any(knows(part, name) for part in learners)


def recoverer_takes(recoverer: Any, name: str) -> bool:
    """Whether ``fit_recover`` names an argument, or hands it on to a ``fit`` that does."""
    own = signature(recoverer.fit_recover).parameters
    forwards = any(parameter.kind is parameter.VAR_KEYWORD for parameter in own.values())
    return name in own or (forwards and has_fit_parameter(recoverer, name))


def require_known(model: Any, name: str) -> None:
    """Refuse an argument that a model would lose."""
    if knows(model, name):
        return
    advice = "Leave it out, or check its spelling."
    if name == "sample_weight":
        advice = (
            "Leave the weights out, or use a base classifier whose fit accepts them, such as "
            "LogisticRegression()."
        )
    raise ValueError(f"{type(innermost(model)).__name__} cannot take {name}. {advice}")


def stated_requests(model: Any) -> dict[str, bool]:
    """Return the arguments of ``fit`` that some part asked for (True), or only declined."""
    routing = _routing(model)
    stated = {
        request if isinstance(request, str) else name
        for consumer in _consumers(routing)
        for method in (consumer.fit, consumer.score, consumer.split)
        for name, request in method.requests.items()
        if request is not None
    }
    wanted = routing.consumes("fit", list(stated))
    declined = {
        name
        for consumer in _consumers(routing)
        for name, request in consumer.fit.requests.items()
        if request is False or isinstance(request, str)
    }
    return dict.fromkeys(declined, False) | dict.fromkeys(wanted, True)


def with_requests_of(own: MetadataRequest, *models: Any) -> MetadataRequest:
    """Add to a wrapper's requests those of its models, unless the user set them on the wrapper."""
    stated = [stated_requests(model) for model in models]
    for name in set().union(*stated):
        if own.fit.requests.get(name) is None:
            own.fit.add_request(param=name, alias=any(one.get(name) for one in stated))
    return own


def _routing(model: Any) -> Any:
    try:
        return get_routing_for_object(model)
    except (NotImplementedError, RecursionError):
        # AdaBoost has no routing and that of RidgeClassifierCV may loop, yet both take weights.
        return BaseEstimator.get_metadata_routing(model)


def _is_router(model: Any) -> bool:
    return isinstance(_routing(model), MetadataRouter)


def _consumers(routing: Any) -> Iterator[MetadataRequest]:
    if isinstance(routing, MetadataRouter):
        for _, route in routing:
            yield from _consumers(route.router)
    else:
        yield routing


def _fit_requests(model: Any) -> dict[str, Any]:
    routing = _routing(model)
    if isinstance(routing, MetadataRouter):
        own = dict(iter(routing)).get("$self_request")
        return {} if own is None else own.router.fit.requests
    return routing.fit.requests


def _takes_any_keyword(model: Any) -> bool:
    if not hasattr(model, "fit"):
        return False
    return any(one.kind is one.VAR_KEYWORD for one in signature(model.fit).parameters.values())


def _needs_routing(model: Any, arguments: Arguments) -> bool:
    """Whether plain keywords would not get through, as in ``OneVsRestClassifier``."""
    model = innermost(model)
    if not _is_router(model):
        return False
    names = [name for name in arguments if "__" not in name]
    return (
        isinstance(model, MultiOutputClassifier)
        or any(knows(model, name) and not has_fit_parameter(model, name) for name in names)
        or any(stated_requests(model).get(name) is False for name in names)
    )


def _addressed(model: Any, arguments: Arguments) -> Arguments:
    """Return the keywords that reach the right parts while routing is off."""
    if isinstance(model, Pipeline):
        plain = {name: value for name, value in arguments.items() if "__" not in name}
        by_step = {
            f"{step}__{name}": value
            for step, part in model.steps
            for name, value in _addressed(part, plain).items()
        }
        return by_step | {name: value for name, value in arguments.items() if name not in plain}
    if is_search(model):
        groups = {"groups": arguments["groups"]} if "groups" in arguments else {}
        return _addressed(model.estimator, arguments) | groups
    chosen = own_arguments(model, arguments)
    if _takes_any_keyword(model) and hasattr(model, "predict") and not _is_router(model):
        stated = stated_requests(model)
        return {name: value for name, value in arguments.items() if name not in stated} | chosen
    return chosen


def _request_where_unset(model: Any, arguments: Arguments) -> None:
    """Let each part that has stated no wish ask for the arguments that it takes."""
    for part in parts(model):
        unset = [n for n, wish in _fit_requests(part).items() if wish is None and n in arguments]
        if unset:
            part.set_fit_request(**dict.fromkeys(unset, True))
    if "sample_weight" not in arguments:
        return
    for part in parts(model):
        scoring = getattr(part, "scoring", None)
        if isinstance(scoring, str) and scoring in get_scorer_names():
            part.scoring = get_scorer(part.scoring).set_score_request(sample_weight=True)
        if hasattr(part, "set_score_request"):
            own = next(_consumers(_routing(part)), None)
            if own is not None and own.score.requests.get("sample_weight", False) is None:
                part.set_score_request(sample_weight=True)
