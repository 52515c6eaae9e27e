"""Packages that import each of their names when it is first used (PEP 562)."""

import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module


def lazy_exports(
    package_name: str, exports: Mapping[str, Sequence[str]]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return the ``__getattr__`` and ``__dir__`` of a package.

    ``exports`` gives the names that each module provides, as in ``{"._audit": ["audit"]}``. Public
    subpackages are attributes too. Type checkers need the same imports under ``TYPE_CHECKING``.
    """
    package = sys.modules[package_name]
    homes = {name: module for module, names in exports.items() for name in names}

    def subpackages() -> list[str]:
        found = pkgutil.iter_modules(package.__path__)
        return [module.name for module in found if not module.name.startswith("_")]

    def get(name: str) -> object:
        if name in homes:
            value = getattr(import_module(homes[name], package_name), name)
            setattr(package, name, value)
            return value
        if name in subpackages():
            return import_module(f".{name}", package_name)
        raise AttributeError(f"module {package_name!r} has no attribute {name!r}")

    return get, lambda: sorted({*vars(package), *homes, *subpackages()})
