"""The name under which a judge's answers are saved. Two judges must never have the same."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import pandas as pd

from ._address import base_url, origin
from ._rows import digest, one_line

# Far enough to reach the name of a model that a function's helper uses.
_DEPTH = 5
#: A callable that counts or caches its calls changes by being asked, and is still the same judge.
_NAMES_BEFORE_ASKING: dict[str, str] = {}


def name_of_server(url: str, model: str) -> str:
    return one_line(f"{model} at {origin(url)} #{digest([base_url(url), model])[:10]}")


def name_of_callable(judge: Callable[..., Any]) -> str:
    """Return its ``judge_name``, or else a name that changes with its code and what that uses."""
    if isinstance(stated := getattr(judge, "judge_name", None), str):
        return one_line(f"{stated} #{digest(stated)[:10]}")
    own = getattr(judge, "__name__", type(judge).__name__)
    name = f"{own} #{digest(_state(judge, _DEPTH))[:10]}"
    return _NAMES_BEFORE_ASKING.get(name, name)


@contextmanager
def keeping_its_name(judge: Callable[..., Any], name: str) -> Iterator[None]:
    try:
        yield
    finally:
        _NAMES_BEFORE_ASKING[name_of_callable(judge)] = name


def _state(value: Any, depth: int) -> Any:
    """Describe a value in a way that is the same in every process."""
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    if isinstance(value, ModuleType | type):
        return value.__name__
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, [_state(own, 2) for own in value.co_consts]]
    if depth == 0:
        return type(value).__name__
    if isinstance(value, set | frozenset):
        return sorted(digest(_state(item, depth - 1)) for item in value)
    if (parts := _parts(value)) is not None:
        return [type(value).__name__, *(_state(part, depth - 1) for part in parts)]
    try:
        return joblib.hash(value)
    except Exception:  # Pickling a lock, a socket or the like can raise anything.
        return type(value).__name__


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return [part for pair in value.items() for part in pair]
    if isinstance(value, FunctionType):
        closure = inspect.getclosurevars(value).nonlocals
        used = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        return [value.__code__, *defaults, *closure.values(), *used]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, *value.args, value.keywords]
    if isinstance(value, pd.DataFrame | pd.Series):
        return [value.to_numpy()]
    if hasattr(value, "__dict__"):
        call = inspect.getattr_static(type(value), "__call__", None)
        return [call, *(part for pair in vars(value).items() for part in pair)]
    return None


def _names_in(code: CodeType) -> list[str]:
    inner = [own for own in code.co_consts if isinstance(own, CodeType)]
    return [*code.co_names, *(name for own in inner for name in _names_in(own))]
