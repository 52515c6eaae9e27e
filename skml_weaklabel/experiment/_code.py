"""Telling whether the code behind a run has changed.

The code is read as it is loaded, not from its files, so an edit counts from when it takes effect,
also in a notebook. Comments, docstrings and code that is never reached do not count.
"""

import hashlib
import logging
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import joblib
import numpy as np

from ._bytecode import outline
from ._settings import NOT_LEARNED_FROM

_OURS = __name__.partition(".")[0]
_PLAIN = (type(None), str, bytes, int, float, complex, bool)
_CONTAINERS = (list, tuple, set, frozenset, Mapping, np.ndarray)


def code_digest(*roots: Any) -> str:
    """Return a hash of these objects, with all the code and the global values that they reach."""
    return _Reader().digest_of(roots)


def imported_parts(*roots: Any) -> list[tuple[str, str]]:
    """Return the module and name of each part of that code which another process must import.

    The rest is sent to it whole, as is all that a script or a notebook defines.
    """
    reader = _Reader()
    reader.digest_of(roots)
    found = {(one.__module__, one.__qualname__) for one in reader.definitions} | reader.members
    return sorted(
        (module, name)
        for module, name in found
        if module and _places_of(_top(module)) and not _is_library(module)
        if name in getattr(sys.modules.get(module), "__dict__", ())
    )


class _Reader:
    def __init__(self) -> None:
        #: The functions and classes that were met.
        self.definitions: list[Any] = []
        #: The module and name of each value that was reached through its module.
        self.members: set[tuple[str, str]] = set()
        self._places: dict[int, int] = {}
        self._open: set[int] = set()
        self._is_in_ours = False
        # Those of the user's code.
        self._names: set[str] = set()
        self._strings: set[str] = set()

    def digest_of(self, roots: Any) -> str:
        digest = hashlib.sha256(self._described(roots).encode())
        # The list grows while it is read. Recursion would overflow the stack.
        for definition in self.definitions:
            digest.update(self._body_of(definition).encode())
        digest.update(repr(self._settings_of_the_process()).encode())
        return digest.hexdigest()[:16]

    def _settings_of_the_process(self) -> list[Any]:
        """Return the environment variables and the arguments that the user's code may read."""
        found: list[Any] = []
        if self._names & {"environ", "getenv"}:
            found += sorted(item for item in os.environ.items() if item[0] in self._strings)
        if self._names & {"argv", "parse_args", "parse_known_args"}:
            found += sys.argv[1:]
        return found

    def _described(self, value: Any) -> str:
        if type(value) is str and not self._is_in_ours:
            self._strings.add(value)
        if type(value) in _PLAIN:
            return repr(value)
        if isinstance(value, type | FunctionType):
            return f"#{self._place_of(value)}"
        if id(value) in self._open:
            return "..."
        self._open.add(id(value))
        described = ",".join(map(self._described, self._contents(value)))
        self._open.remove(id(value))
        return f"({described})"

    def _body_of(self, definition: Any) -> str:
        is_class = isinstance(definition, type)
        module = definition.__module__ if is_class else definition.__globals__.get("__name__", "")
        self._is_in_ours = _top(module) == _OURS
        if _is_library(module):
            # A library's decorator holds the function that it wraps.
            parts = [module, vars(definition) if "__wrapped__" in vars(definition) else None]
        elif is_class:
            members = {
                name: item
                for name, item in vars(definition).items()
                if (callable(item) or name[:2] != "__") and not self._is_working_state(item)
            }
            parts = [definition.__bases__, members]
        else:
            parts = list(self._parts_of_function(definition))
        return self._described([definition.__qualname__, parts])

    def _place_of(self, definition: Any) -> str:
        if id(definition) not in self._places:
            self._places[id(definition)] = len(self.definitions)
            self.definitions.append(definition)
        return f"{self._places[id(definition)]}{self._files_of(definition.__module__)}"

    def _contents(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (set, frozenset):
            return sorted(value, key=repr)
        if kind in (list, tuple):
            return list(value)
        if kind in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, MethodType):
            return [value.__self__, value.__func__]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, ModuleType):
            return [value.__name__, self._files_of(value.__name__)]
        return [] if self._is_working_state(value) else [kind, self._state_of(value)]

    def _is_working_state(self, value: Any) -> bool:
        """Tell what changes with any use: the environment, a logger, or a lock of ours."""
        if value is os.environ or isinstance(value, logging.Logger | WeakKeyDictionary):
            return True
        is_code = callable(value) or hasattr(type(value), "__get__")
        return self._is_in_ours and not (is_code or isinstance(value, _PLAIN + _CONTAINERS))

    def _state_of(self, value: Any) -> Any:
        """Return what a pickle of any other object would hold."""
        state = dict(getattr(value, "__dict__", {}))
        if "__wrapped__" in state:
            return state["__wrapped__"]
        if hasattr(type(value), "get_params"):
            return {name: item for name, item in state.items() if name not in NOT_LEARNED_FROM}
        try:
            if hasattr(type(value), "shape"):
                return joblib.hash(value)
            reduced = value.__reduce_ex__(4)
        except Exception:  # It cannot be pickled, like an open file or a lock.
            return state
        if isinstance(reduced, str):
            return [reduced, self._files_of(getattr(value, "__module__", None))]
        return [reduced[:3], [list(items or ()) for items in reduced[3:5]]]

    def _parts_of_function(self, function: FunctionType) -> Iterator[Any]:
        code = outline(function.__code__)
        yield code.digest, function.__defaults__, function.__kwdefaults__, vars(function)
        if not self._is_in_ours:
            self._names |= code.names
            self._strings |= code.strings
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                yield cell.cell_contents
        read = code.globals_read
        if read & {"globals", "eval"}:
            read |= {name for name in function.__globals__ if name[:2] != "__"}
        values = [function.__globals__.get(name) for name in sorted(read)]
        for relative in code.imports:
            with suppress(ImportError):
                name = resolve_name(relative, function.__globals__.get("__package__"))
                # A library is not imported for this, since it may be slow to load, or optional.
                if _is_library(name):
                    yield self._files_of(name)
                else:
                    values += [import_module(_top(name)), import_module(name)]
        members = _members_of_modules(values, sorted(code.names))
        self.members |= members.keys()
        yield values, members

    def _files_of(self, module: str | None) -> str:
        """Hash what is not read as Python objects: a library, or a compiled module."""
        if self._is_in_ours or not module or _top(module) in sys.stdlib_module_names:
            return ""
        if _is_library(module):
            return _library_digest(_top(module))
        file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
        return _files_digest([file]) if file.suffix in (".so", ".pyd") else ""


def _members_of_modules(values: list[Any], names: list[str]) -> dict[tuple[str, str], Any]:
    """Return what a function may use of the modules among ``values``, and of their submodules."""
    modules, members = [value for value in values if isinstance(value, ModuleType)], {}
    for module in modules:
        if _is_library(module.__name__):
            continue
        used = list(names)
        if _top(module.__name__) != _OURS:
            # A member may also be chosen by a computed name, here or wherever the module is passed.
            used += [n for n, item in vars(module).items() if not isinstance(item, ModuleType)]
        for name in used:
            item = getattr(module, name, module) if name[:2] != "__" else module
            if not isinstance(item, ModuleType):
                members[module.__name__, name] = item
            elif item not in modules:
                modules.append(item)
    return members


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
