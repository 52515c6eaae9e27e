"""Every public class, function and method has a valid numpydoc docstring that stands alone."""

import inspect
import pkgutil
import re

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

from .public_estimators import PUBLIC, public_methods

# An extended summary and examples are optional, and a summary starts beside its quotes.
# See Also has a test of its own, since methods need none.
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


@pytest.mark.parametrize("name", [name for name in DOCUMENTED if name in PUBLIC])
def test_see_also_names_something_that_exists(name):
    entries = NumpyDocString(inspect.getdoc(PUBLIC[name]))["See Also"]
    targets = [target for names, _ in entries for target, _ in names]
    assert targets
    for target in targets:
        assert pkgutil.resolve_name(target if "." in target else beside(name, target))


def beside(name, target):
    """Return the full name of ``target``, which is in the same subpackage as ``name``."""
    return ".".join([*PUBLIC[name].__module__.split(".")[:2], target])


def test_inherited_and_conditional_methods_are_found():
    assert {"skml_weaklabel.MCWD.score", "skml_weaklabel.MCWD.predict_proba"} <= set(DOCUMENTED)


def planted(rows):
    """Return the rows."""
    return rows


def test_a_parameter_that_is_only_mentioned_is_a_fault():
    assert [fault[:4] for fault in faults(f"{__name__}.planted")] == ["PR01", "RT01"]
