"""A description of an estimator that is the same in every process."""

import hashlib
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import joblib
import numpy as np

# These change how a fit runs, not what it learns.
_IGNORED = ("n_jobs", "verbose")
_PLAIN = (str, int, float, tuple, np.generic, np.ndarray)


def fingerprint(value: Any, inside: tuple[int, ...] = ()) -> str:
    """Unlike ``repr``, this holds no address, shortens nothing, and shows a function's code."""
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
