"""ARFF files, in Mulan's and MEKA's dialects.

Reading goes from bytes to a ``Dataset``: ``source`` gives lines, ``syntax`` tokens, ``header`` the
attributes, and ``table`` (with the fast ``plain_rows``) the cells. ``labels`` and ``dialects`` find
the labels, ``schema`` maps the rest to features, and ``load`` and ``host`` return the result.

Writing goes back: ``tabulate`` makes a table, ``writer`` its text, and ``save`` the files.
``relabel`` instead edits the labels in the original text.
"""

from .errors import ArffError, ArffLimits
from .host import load_from_arff
from .load import load_arff
from .relabel import RelabelledCopy
from .save import save_arff

__all__ = ["ArffError", "ArffLimits", "RelabelledCopy", "load_arff", "load_from_arff", "save_arff"]
