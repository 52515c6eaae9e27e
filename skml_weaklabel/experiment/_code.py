"""Telling whether the code behind a run has changed.

The code is read as it is loaded, not from its files, so an edit counts from when it takes effect,
also in a notebook. Comments, docstrings and code that is never reached do not count.
"""

import hashlib
import logging
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np

from ._bytecode import outline
from ._settings import NOT_LEARNED_FROM

_OURS = __name__.partition(".")[0]
_PLAIN = (type(None), str, bytes, int, float, complex)
_CONTAINERS = (list, tuple, set, frozenset, Mapping, np.ndarray)


def code_digest(*roots: Any) -> str:
    """Return a hash of these objects, with all the code and the global values that they reach."""
    reader = _Reader()
    digest = hashlib.sha256(reader.described(roots).encode())
    # The list grows while it is read. Recursion would overflow the stack.
    for definition in reader.definitions:
        digest.update(reader.body_of(definition).encode())
    return digest.hexdigest()[:16]


class _Reader:
    def __init__(self) -> None:
        #: The functions and classes that were met.
        self.definitions: list[Any] = []
        self._places: dict[int, int] = {}
        self._open: set[int] = set()
        self._is_in_ours = False

    def described(self, value: Any) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, type | FunctionType):
            return f"#{self._place_of(value)}"
        if id(value) in self._open:
            return "..."
        self._open.add(id(value))
        described = ",".join(map(self.described, self._contents(value)))
        self._open.remove(id(value))
        return f"({described})"

    def body_of(self, definition: Any) -> str:
        is_class = isinstance(definition, type)
        module = definition.__module__ if is_class else definition.__globals__.get("__name__", "")
        self._is_in_ours = _top(module) == _OURS
        if _is_library(module):
            # A library's decorator holds the function that it wraps.
            parts = [module, vars(definition).get("__wrapped__") if not is_class else None]
        elif is_class:
            members = {
                name: item
                for name, item in vars(definition).items()
                if (callable(item) or name[:2] != "__") and not self._is_working_state(item)
            }
            parts = [definition.__bases__, members]
        else:
            parts = list(self._parts_of_function(definition))
        return self.described([definition.__qualname__, parts])

    def _place_of(self, definition: Any) -> str:
        if id(definition) not in self._places:
            self._places[id(definition)] = len(self.definitions)
            self.definitions.append(definition)
        return f"{self._places[id(definition)]}{self._files_of(definition.__module__)}"

    def _contents(self, value: Any) -> list[Any]:
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, list | tuple):
            return list(value)
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, CodeType):
            return [outline(value).digest]
        if isinstance(value, MethodType):
            return [value.__self__, value.__func__]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, ModuleType):
            return [value.__name__, self._files_of(value.__name__)]
        return [] if self._is_working_state(value) else [type(value), self._state_of(value)]

    def _is_working_state(self, value: Any) -> bool:
        """Tell a logger, or a lock or counter of ours, whose content changes with any use."""
        if isinstance(value, logging.Logger):
            return True
        is_code = callable(value) or hasattr(type(value), "__get__")
        return self._is_in_ours and not (is_code or isinstance(value, _PLAIN + _CONTAINERS))

    def _state_of(self, value: Any) -> Any:
        state = dict(getattr(value, "__dict__", {}))
        if wrapped := state.get("__wrapped__") or _static_function(value):
            return wrapped
        if callable(value) and isinstance(name := getattr(value, "__qualname__", None), str):
            return [name, self._files_of(getattr(value, "__module__", None))]
        if state and not hasattr(type(value), "shape"):
            return {name: item for name, item in state.items() if name not in NOT_LEARNED_FROM}
        try:
            return joblib.hash(value)
        except Exception:  # Whatever cannot be pickled, such as an open file, is no code.
            return None

    def _parts_of_function(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield code, function.__defaults__, function.__kwdefaults__
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                yield cell.cell_contents
        _, read, attributes, imports = outline(code)
        if "globals" in read:
            read |= {name for name in function.__globals__ if name[:2] != "__"}
        values = [function.__globals__.get(name) for name in sorted(read)]
        for relative in imports:
            with suppress(ImportError):
                name = resolve_name(relative, function.__globals__.get("__package__"))
                # A library is not imported for this, since it may be slow to load, or optional.
                if _is_library(name):
                    yield self._files_of(name)
                else:
                    values += [import_module(_top(name)), import_module(name)]
        yield values
        yield _members_of_modules(values, sorted(attributes))

    def _files_of(self, module: str | None) -> str:
        """Hash what is not read as Python objects: a library, or a compiled module."""
        if self._is_in_ours or not module or _top(module) in sys.stdlib_module_names:
            return ""
        if _is_library(module):
            return _library_digest(_top(module))
        file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
        return _files_digest([file]) if file.suffix in (".so", ".pyd") else ""


def _members_of_modules(values: list[Any], attributes: list[str]) -> list[Any]:
    """Return what a function may use of the modules among ``values``, and of their submodules."""
    modules, members = [value for value in values if isinstance(value, ModuleType)], []
    for module in modules:
        if _is_library(module.__name__):
            continue
        names = list(attributes)
        if _top(module.__name__) != _OURS:
            # A member may also be chosen by a computed name.
            names += [n for n, item in vars(module).items() if not isinstance(item, ModuleType)]
        found = [getattr(module, name, None) for name in names if name[:2] != "__"]
        modules += [item for item in found if isinstance(item, ModuleType) and item not in modules]
        members += [item for item in found if not isinstance(item, ModuleType | None)]
    return members


def _static_function(value: Any) -> Any:
    return value.__func__ if isinstance(value, staticmethod | classmethod) else None


def _top(module: str) -> str:
    return module.partition(".")[0]


@cache
def _is_library(module: str) -> bool:
    """Tell an installed package, or one of Python's own, from the user's code and from ours."""
    top = _top(module)
    if top == _OURS:
        return False
    places = _places_of(top)
    if not places:
        return top in sys.stdlib_module_names
    is_installed = bool({"site-packages", "dist-packages"} & set(places[0].parts))
    return is_installed or places[0].is_relative_to(sysconfig.get_path("stdlib"))


def _places_of(package: str) -> list[Path]:
    """Return the folders of a package, or the file of a module."""
    try:
        spec = None if package == "__main__" else find_spec(package)
    except ValueError:
        return []
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return list(map(Path, spec.submodule_search_locations))
    return [Path(spec.origin)] if spec.origin and spec.has_location else []


@cache
def _library_digest(package: str) -> str:
    """A version would not do: one's own package is often installed anew under the same one."""
    places = _places_of(package)
    return _files_digest([file for one in places for file in sorted(one.rglob("*.py")) or [one]])


def _files_digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in filter(Path.is_file, files):
        digest.update(file.read_bytes())
    return digest.hexdigest()
