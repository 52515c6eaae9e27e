"""ARFF files, in Mulan's, MEKA's and Clus's dialects.

Reading goes from bytes to a ``Dataset``: ``source`` gives lines, ``syntax`` tokens, ``header`` the
attributes, and ``table`` (with the fast ``plain_rows``) the cells; ``dates`` follows Java's
patterns. ``labels``, ``dialects`` and ``clus`` find the labels, ``schema`` maps the rest to
features, and ``load`` and ``host`` return the result.

Writing goes back: ``tabulate`` makes a table, ``writer`` its text, and ``save`` the files.
``relabel`` instead edits the labels in the original text.

For ``load`` and ``predict``, ``file`` and ``frame`` give the strings roles, and ``tag`` writes
predictions as ``new_attributes``.
"""

from .._format import Format
from .companions import label_files_read, label_files_written
from .errors import ArffError, ArffLimits
from .errors import shown as shown
from .errors import shown_list as shown_list
from .file import load_file
from .host import load_from_arff
from .load import load_arff
from .relabel import RelabelledCopy
from .save import save_arff
from .source import Source as Source
from .tag import layout, tag

FORMAT = Format(
    "ARFF",
    (".arff",),
    load_file,
    RelabelledCopy,
    save_arff,
    layout,
    tag,
    companions=label_files_read,
    companions_written=label_files_written,
    default_recoverer="mcwd",
)

__all__ = ["ArffError", "ArffLimits", "RelabelledCopy", "load_arff", "load_from_arff", "save_arff"]
