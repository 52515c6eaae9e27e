"""What a review leads to. Each is made by its command, so a click gives just what that would."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from .._audit import audit
from .._commands import names_for_a_copy
from .._recover import recover
from .._session import Session


def audit_page(session: Session) -> bytes:
    return _output_of(audit, session, "audit.html")


def completed_file(session: Session) -> bytes:
    return _output_of(recover, session, completed_name(session.file))


def completed_name(file: Path) -> str:
    return next(names_for_a_copy(file)).name


def _output_of(workflow: Callable[..., object], session: Session, name: str) -> bytes:
    with TemporaryDirectory() as folder:
        output = Path(folder, name)
        workflow(session.file, output, **session.options | {"verbose": False})
        return output.read_bytes()
