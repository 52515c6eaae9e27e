"""Importing optional dependencies."""

import importlib
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module.partition('.')[0]}. Install the {extra} extra, from a clone of "
            f'skml_weaklabel: pip install ".[{extra}]"'
        ) from error
