"""Offering our estimators under the host's names."""

import skmultilearn.problem_transform as host

from .problem_transform import MCWD, WeakLabelClassifier


def register() -> None:
    """Make ``from skmultilearn.problem_transform import MCWD`` work in this process.

    ``WeakLabelClassifier`` is added too. Nothing else in the host changes, calling twice is
    harmless, and models unpickle without it.

    Raises
    ------
    RuntimeError
        If the host already has something else under one of the names. Nothing is added then.

    See Also
    --------
    skml_weaklabel.MCWD : Recover labels by the neighbours' votes, then classify.
    skml_weaklabel.WeakLabelClassifier : Recover labels with any recoverer, then classify.
    """
    additions = {cls.__name__: cls for cls in (MCWD, WeakLabelClassifier)}
    for name, cls in additions.items():
        if getattr(host, name, cls) is not cls:
            raise RuntimeError(
                f"skmultilearn.problem_transform already has a different {name}. "
                f"Import ours with `from skml_weaklabel import {name}` instead."
            )
    for name, cls in additions.items():
        setattr(host, name, cls)
        if name not in host.__all__:
            host.__all__.append(name)
