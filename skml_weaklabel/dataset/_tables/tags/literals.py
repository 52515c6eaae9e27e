"""Lists and mappings as JSON, Python, NumPy and R print them."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_STRING = r"""[ub]?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_TOKEN = re.compile(rf"{_STRING}|{_NUMBER}|[A-Za-z_][\w.]*+|\S")
_NUMBERS = re.compile(rf"\s*+(?:(?:{_NUMBER}|True|False)(?:\s*+,\s*+|\s++|\Z))*+")
_CONTAINERS = "c|character|set|frozenset|list|tuple|array|tensor"
#: The start of a literal: the name of a container, if it has one, and a bracket.
OPENING = re.compile(rf"(?:(?:\w+\.)?(?:{_CONTAINERS})(?=\())?[\[({{]")
_SCALAR_TYPES = re.compile(r"(?:np|numpy)\.\w+")
_NAMES = {"nan": None, "NaN": None, "null": None, "NA": None, "true": True, "false": False}
BRACKETS = ("[]", "()", "{}")


def parse_literal(text: str) -> list[Any] | dict[Any, Any] | None:
    """Return the list or mapping that ``text`` spells, or ``None`` if it spells none.

    A list of bare numbers gives their texts, since 1.10 and 007 may be names.
    """
    if not OPENING.match(text) or text[-1] not in ")]}":
        return None
    if text[0] + text[-1] in BRACKETS and _NUMBERS.fullmatch(text[1:-1]):
        return text[1:-1].replace(",", " ").split()
    # Most Python lists differ from JSON only in their quotes, and JSON is read far faster.
    as_json = text if '"' in text or "\\" in text else text.replace("'", '"')
    with suppress(ValueError, RecursionError):
        return json.loads(as_json, parse_constant=lambda name: None)
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
        value = _value(ast.parse(_as_python(text), mode="eval").body)
        return value if isinstance(value, list | dict) else [value]
    return None


def _as_python(text: str) -> str:
    """Put in the commas that NumPy leaves out, without which Python would join the strings."""
    tokens = [""]
    for token in _TOKEN.findall(text):
        is_after_value = tokens[-1][-1:].isalnum() or tokens[-1].endswith(tuple("'\".)]}"))
        if is_after_value and token not in tuple(",:=()]}"):
            tokens.append(",")
        # Python keeps a backslash that escapes nothing, but warns of it.
        tokens.append(re.sub(r"""(\\[\\'"abfnrtvxuUN0-3])|\\""", _kept_or_doubled, token))
    return " ".join(tokens[1:])


def _kept_or_doubled(escape: re.Match[str]) -> str:
    return escape[1] or "\\\\"


def _value(node: ast.expr) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return list(map(_value, items))
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {_value(key): _value(value) for key, value in pairs if key}
        case ast.Name(name) if name in _NAMES:
            return _NAMES[name]
        case ast.Call(function, arguments):
            return _called(ast.unparse(function), list(map(_value, arguments)))
    value = ast.literal_eval(node)
    if value is Ellipsis:
        raise ValueError("the list was cut short when it was printed")
    return value.decode() if isinstance(value, bytes) else value


def _called(function: str, arguments: list[Any]) -> Any:
    """Return what a call such as ``np.str_('a')``, ``set()`` or R's ``c("a")`` stands for."""
    if function == "c":
        return arguments
    if function == "character":
        return []
    is_known = OPENING.fullmatch(function + "(") or _SCALAR_TYPES.fullmatch(function)
    if not is_known or len(arguments) > 1:
        raise ValueError(f"{function} makes no list and no tag")
    return arguments[0] if arguments else []
