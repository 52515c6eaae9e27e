"""What a function's compiled code does and names."""

import dis
import hashlib
from functools import lru_cache
from types import CodeType
from typing import NamedTuple


class Outline(NamedTuple):
    #: Changes with the instructions, but not with the docstring or the line numbers.
    digest: str
    globals_read: frozenset[str]
    #: All the names that are no local variables, those of attributes among them.
    names: frozenset[str]
    strings: frozenset[str]
    #: What it may import when it runs. A relative name begins with dots.
    imports: tuple[str, ...]


@lru_cache(maxsize=2**14)
def outline(code: CodeType) -> Outline:
    """Outline a function together with the functions and classes that it defines."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    names = set(code.co_names)
    # The docstring is a constant that no instruction uses.
    constants = [code.co_consts[step.arg or 0] for step in steps if step.opcode in dis.hasconst]
    strings = {constant for constant in constants if isinstance(constant, str)}
    # A constant's number is left out, since a new docstring may shift it.
    program = [(step.opcode, step.opcode in dis.hasconst or step.arg) for step in steps]
    written: list[object] = [program, code.co_exceptiontable, code.co_names, code.co_varnames]
    imports: list[str] = []
    for constant in constants:
        if isinstance(constant, CodeType):
            inner = outline(constant)
            written.append(inner.digest)
            read |= inner.globals_read
            names |= inner.names
            strings |= inner.strings
            imports += inner.imports
        elif isinstance(constant, frozenset):
            # Its order differs from one process to the next.
            written.append(sorted(map(repr, constant)))
        else:
            written.append(constant)
    for place, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, members = steps[place - 2].argval, steps[place - 1].argval
            module = "." * level + step.argval
            prefix = f"{module}." if step.argval else module
            imports += [module, *(prefix + member for member in members or ())]
    digest = hashlib.sha256(repr(written).encode()).hexdigest()
    return Outline(digest, frozenset(read), frozenset(names), frozenset(strings), tuple(imports))
