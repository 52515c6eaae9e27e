"""What the package tells its users: warnings, and which extra to install."""

import importlib
import inspect
import warnings
from collections.abc import Callable
from typing import Any

#: What each extra installs.
EXTRAS = {
    "dask": "dask[distributed]",
    "embed": "sentence-transformers",
    "excel": "openpyxl",
    "judge": "openai",
    "plot": "matplotlib",
    "serve": "fastapi fastapi-offline filelock uvicorn",
}


class WeakLabelWarning(UserWarning):
    """The category of every warning that this package gives.

    A warning about convergence or an undefined measure is also an instance of scikit-learn's
    class for it, so filters written for those keep working.

    See Also
    --------
    skml_weaklabel.dataset.FileError : The error for a file that cannot be read.

    Examples
    --------
    >>> import warnings
    >>> from skml_weaklabel import WeakLabelWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", WeakLabelWarning)
    """

    __module__ = "skml_weaklabel"


def warn(message: str, category: type[WeakLabelWarning] = WeakLabelWarning) -> None:
    """Warn, and name the nearest line outside this package as the place."""
    # From Python 3.12 on, skip_file_prefixes does this.
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "skml_weaklabel":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


#: Takes a notice. ``warn`` is one such; a page that shows its notices itself passes another.
Notify = Callable[[str], None]


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # A command that names the package itself works without a clone of ours.
        packages = " ".join(f'"{name}"' for name in EXTRAS[extra].split())
        raise ImportError(
            f"This needs the {extra} extra. Install it with: pip install {packages}"
        ) from error
