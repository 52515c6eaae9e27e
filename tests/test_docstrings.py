"""Every public class, function and method has a valid numpydoc docstring that stands alone."""

import inspect
import re

import pytest
from numpydoc.validate import validate

from .public_estimators import PUBLIC, public_methods

# An extended summary, See Also and examples are optional, and a summary starts beside its quotes.
IGNORED = {"ES01", "SA01", "EX01", "GL01"}


def documented_objects():
    """Map a full name to each object, once however many ways lead to it."""
    names = {}
    for name, thing in PUBLIC.items():
        if callable(thing):
            names.setdefault(thing, name)
        if isinstance(thing, type):
            for method_name, method in public_methods(thing).items():
                names.setdefault(inspect.unwrap(method), f"{name}.{method_name}")
    return {name: thing for thing, name in names.items()}


DOCUMENTED = documented_objects()


def faults(name):
    return [f"{code}: {text}" for code, text in validate(name)["errors"] if code not in IGNORED]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_docstring_is_valid_and_stands_alone(name):
    assert faults(name) == []
    assert not re.search(r"\bas in\s+:(class|func|meth):", DOCUMENTED[name].__doc__, re.IGNORECASE)


def test_inherited_and_conditional_methods_are_found():
    assert {"skml_weaklabel.MCWD.score", "skml_weaklabel.MCWD.predict_proba"} <= set(DOCUMENTED)


def planted(rows):
    """Return the rows."""
    return rows


def test_a_parameter_that_is_only_mentioned_is_a_fault():
    assert [fault[:4] for fault in faults(f"{__name__}.planted")] == ["PR01", "RT01"]
