"""Describes the public interface as plain data, and finds what a later one breaks.

An argument is described as ``"KIND"`` if it is required, and as ``"KIND = default"`` if not.
"""

import argparse
import inspect
import warnings

from skml_weaklabel.cli import build_parser
from skml_weaklabel.dataset import ArffError, make_digit_mosaics
from skml_weaklabel.experiment import Comparison
from skml_weaklabel.model_selection import WeakLabelKFold

from .public_estimators import CLASSES, ESTIMATORS, PUBLIC, make, public_members, public_methods
from .stored_samples import STORED, small_data

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")
# The changes of argparse's nargs after which every old command line still parses.
WIDER_NARGS = {None: ["?", "+", "*"], "?": ["*"], "+": ["*"]}


def describe_api():
    instances = {type(instance): instance for instance in example_instances()}
    return {
        "names": list(PUBLIC),
        "functions": {
            name: describe_arguments(thing)
            for name, thing in PUBLIC.items()
            if inspect.isfunction(thing)
        },
        "classes": {cls.__name__: describe_class(cls, instances.get(cls)) for cls in CLASSES},
        "commands": describe_commands(build_parser()),
    }


def example_instances():
    """Return objects in use, since most attributes appear only then."""
    with warnings.catch_warnings(action="ignore"):
        fitted = [make(cls).fit(*small_data()) for cls in ESTIMATORS]
    return [
        *fitted,
        make_digit_mosaics(20, random_state=0),
        Comparison.load(STORED / "comparison-1"),
        ArffError("a cause"),
        WeakLabelKFold(),
    ]


def describe_arguments(function):
    return {
        name: p.kind.name if p.default is p.empty else f"{p.kind.name} = {p.default!r}"
        for name, p in inspect.signature(function).parameters.items()
        if not name.startswith("_") and name != "self"
    }


def describe_class(cls, instance):
    methods = public_methods(cls)
    attributes = set(public_members(cls))
    if instance is not None:
        attributes = {name for name in [*attributes, *vars(instance)] if hasattr(instance, name)}
    return {
        "module": cls.__module__,
        "arguments": describe_arguments(cls.__init__) if inspect.isfunction(cls.__init__) else {},
        "methods": {name: describe_arguments(method) for name, method in methods.items()},
        "attributes": sorted(name for name in attributes - set(methods) if name[0] != "_"),
    }


def describe_commands(parser):
    """Return the flags of a parser and of each of its commands, by the command's name."""
    flags, commands, position = {}, {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                commands |= describe_commands(command)
            continue
        position += not action.option_strings
        for flag in action.option_strings or [f"argument {position}"]:
            flags[flag] = {
                # argparse changed its mind on this for nargs="*" in Python 3.12.
                "required": action.required and action.nargs != "*",
                "nargs": action.nargs,
                "default": repr(action.default),
                "choices": None if action.choices is None else list(action.choices),
            }
    return {parser.prog: flags, **commands}


def api_breaks(old, new):
    """Return a line for each thing that worked under ``old`` and may not under ``new``."""
    return [
        *(f"{name}: removed" for name in old["names"] if name not in new["names"]),
        *each_breaks(old["functions"], new["functions"], argument_breaks),
        *each_breaks(old["classes"], new["classes"], class_breaks),
        *each_breaks(old["commands"], new["commands"], command_breaks),
    ]


def each_breaks(old, new, find_breaks):
    for name in old:
        for found in find_breaks(old[name], new[name]) if name in new else ["removed"]:
            yield f"{name}: {found}"


def class_breaks(old, new):
    if old["module"] != new["module"]:
        yield f"moved from {old['module']}, which pickles name"
    yield from argument_breaks(old["arguments"], new["arguments"])
    yield from each_breaks(old["methods"], new["methods"], argument_breaks)
    yield from (f"{name}: removed" for name in old["attributes"] if name not in new["attributes"])


def argument_breaks(old, new):
    yield from each_breaks(old, new, kind_and_default_breaks)
    before, after = ([n for n in given if given[n].startswith(POSITIONAL)] for given in (old, new))
    if after[: len(before)] != before:
        yield f"the positional arguments are no longer {', '.join(before)}"
    for name, description in new.items():
        if name not in old and " = " not in description and not description.startswith("VAR_"):
            yield f"{name}: new and required"


def kind_and_default_breaks(old, new):
    (old_kind, _, old_default), (kind, _, default) = old.partition(" = "), new.partition(" = ")
    is_wider = kind == "POSITIONAL_OR_KEYWORD" and not old_kind.startswith("VAR_")
    if kind != old_kind and not is_wider:
        yield f"no longer {old_kind}"
    if old_default and default != old_default:
        yield f"the default is no longer {old_default}"


def command_breaks(old, new):
    yield from each_breaks(old, new, flag_breaks)
    for flag in new:
        if new[flag]["required"] and not (flag in old and old[flag]["required"]):
            yield f"{flag}: newly required"


def flag_breaks(old, new):
    if not old["required"] and new["default"] != old["default"]:
        yield f"the default is no longer {old['default']}"
    if new["nargs"] not in [old["nargs"], *WIDER_NARGS.get(old["nargs"], [])]:
        yield "takes another number of values"
    if new["choices"] and not (old["choices"] and set(old["choices"]) <= set(new["choices"])):
        yield "has fewer choices"
