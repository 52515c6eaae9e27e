"""The entry point, which turns errors and warnings into single lines."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from .._version import __version__
from . import _compare, _demo, _describe, _recover, _suggest

_PROGRAM = "skml-weaklabel"


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all the commands."""
    parser = argparse.ArgumentParser(
        prog=_PROGRAM, description="Multi-label learning with missing labels."
    )
    parser.add_argument("--version", action="version", version=f"{_PROGRAM} {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (_demo, _describe, _recover, _suggest, _compare):
        name = module.__name__.rpartition("._")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            return arguments.run(arguments) or 0
        except BrokenPipeError:
            # The reader has left, as `head` does; keep the final flush from complaining.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except (ValueError, OSError, ImportError) as error:
            has_file = isinstance(error, OSError) and error.filename
            _report("error", f"{error.filename}: {error.strerror}" if has_file else error)  # type: ignore[union-attr]
            return 1
        except KeyboardInterrupt:
            _report("stopped", "interrupted")
            return 130


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _report("warning", message)


def _report(kind: str, message: object) -> None:
    print(f"{_PROGRAM}: {kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)
