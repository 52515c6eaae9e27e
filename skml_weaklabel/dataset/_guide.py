"""Opening a guide that is a file."""

import os
from pathlib import Path
from typing import Any

from .._labels.guide_table import GuideFile
from ._tables import read_strings


def open_guide(guide: Any) -> Any:
    """Return the table that a path names, and any other guide as it is, for ``as_guide``."""
    if not isinstance(guide, str | os.PathLike):
        return guide
    path = Path(guide).expanduser()
    return GuideFile(str(path), read_strings(path, ["tag"]))
