"""Where the package keeps what it can get again: data sets, vectors and a server's answers."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if folder := os.environ.get("SKML_WEAKLABEL_CACHE"):
        return Path(folder).expanduser()
    import pooch  # It loads an HTTP stack.

    return pooch.os_cache("skml_weaklabel")
