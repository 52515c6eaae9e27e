"""The entry point, which turns errors and warnings into single lines."""

import argparse
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
    "review",
    "suggest",
    "audit",
    "train",
    "predict",
    "evaluate",
    "serve",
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

    A letter that standard output's encoding lacks is printed as an escape. Files, and the CSV that
    ``suggest`` prints into a pipe, keep their letters.

    Parameters
    ----------
    argv : list of str, optional
        The command and its arguments. By default, those of this process.

    Returns
    -------
    int
        The exit status: 0 on success, 1 after an error, 3 if ``evaluate`` finds a model worse,
        130 if interrupted, 143 if terminated.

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

    with warnings.catch_warnings(), _unwinding_on_signals():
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
        except _Terminated as stop:
            report("stopped", "terminated")
            return 128 + stop.args[0]
        except KeyboardInterrupt:
            report("stopped", "interrupted")
            return 130


class _Terminated(KeyboardInterrupt):
    """A signal, whose number is the argument, asked the command to end."""


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Make a request to end act like Ctrl-C, so that unfinished files are removed."""

    def stop(number: int, frame: object) -> None:
        raise _Terminated(number)

    is_main_thread = threading.current_thread() is threading.main_thread()
    # One that the caller handles or ignores, as nohup does, is left to them.
    taken = [
        each
        for each in signal.Signals
        if each.name in ("SIGTERM", "SIGHUP")
        and is_main_thread
        and signal.getsignal(each) == signal.SIG_DFL
    ]
    for each in taken:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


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
