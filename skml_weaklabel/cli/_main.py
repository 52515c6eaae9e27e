"""The entry point, which turns errors and warnings into single lines."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from .._core.messages import for_shell
from .._version import __version__
from ._flags import options_of

_PROGRAM = "skml-weaklabel"
# Each is a module here, with a SUMMARY, add_arguments(parser) and run(options). --help imports
# them, so what needs NumPy waits until run, as `workflows.train` does by being looked up there.
_COMMANDS = (
    "demo",
    "example",
    "describe",
    "recover",
    "suggest",
    "audit",
    "train",
    "predict",
    "compare",
)


def build_parser() -> argparse.ArgumentParser:
    """Build the parser of all the commands.

    Returns
    -------
    argparse.ArgumentParser
        It has a subparser for each command.

    See Also
    --------
    skml_weaklabel.cli.main : Run a command.
    """
    return _parser(_COMMANDS)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command.

    Parameters
    ----------
    argv : list of str, optional
        The command and its arguments. By default, those of this process.

    Returns
    -------
    int
        The exit status: 0 on success, 1 after an error, 130 if interrupted.

    See Also
    --------
    skml_weaklabel.cli.build_parser : The parser of all the commands.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has a narrow encoding, which a label's name may not fit.
        sys.stdout.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    named = [name for name in argv[:1] if name in _COMMANDS]
    arguments = _parser(named or _COMMANDS).parse_args(argv)

    @cache  # compare reads a file again for --truth and --pool, which repeats its warnings.
    def print_once(line: str) -> None:
        print(line, file=sys.stderr)

    def report(kind: str, message: object) -> None:
        line = " ".join(for_shell(message, vars(arguments)).splitlines())
        print_once(f"{_PROGRAM}: {kind}: {line}")

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: report("warning", message)
        try:
            return arguments.run(options_of(arguments)) or 0
        except BrokenPipeError:
            # The reader has left, as `head` does; keep the final flush from complaining.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except (ValueError, OSError, ImportError) as error:
            has_file = isinstance(error, OSError) and error.filename
            report("error", f"{error.filename}: {error.strerror}" if has_file else error)  # type: ignore[union-attr]
            return 1
        except KeyboardInterrupt:
            report("stopped", "interrupted")
            return 130


def _parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=_PROGRAM, description="Multi-label learning with missing labels."
    )
    parser.add_argument("--version", action="version", version=f"{_PROGRAM} {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in names:
        module = import_module(f"._{name}", __package__)
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
