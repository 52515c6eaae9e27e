"""ARFF files, in Mulan's, MEKA's and Clus's dialects.

Reading goes from lines to a ``Dataset``: ``syntax`` gives tokens, ``header`` the attributes, and
``table`` (with the fast ``plain_rows``) the cells; ``dates`` follows Java's patterns. ``labels``,
``dialects`` and ``clus`` find the labels, ``schema`` maps the rest to features, and ``load`` and
``host`` return the result. ``size_check`` refuses too many cells before the rows are read.

Writing goes back: ``tabulate`` makes a table, ``writer`` its text, and ``save`` the files.
Before that, ``restore`` and ``row_matching`` give back what only the loaded file holds.
``relabel`` instead edits the labels in the original text.

For ``load`` and ``predict``, ``file`` and ``frame`` give the strings roles, and ``tag`` writes
predictions as ``new_attributes``. ``model_features`` serves a model that no file trained.
"""

from .._format import Format
from .dialects import label_files_read, label_files_written
from .file import load_file
from .host import load_from_arff
from .load import load_arff
from .relabel import copy
from .save import save_arff
from .tag import check_tag_output, layout, tag

_ROLE_OPTIONS = ("labels", "id_columns", "ignore", "text", "groups")

FORMAT = Format(
    "ARFF",
    (".arff",),
    load_file,
    copy,
    layout,
    tag,
    check_tag_output,
    reading_options=("encoding",),
    load_options=(*_ROLE_OPTIONS, "xml", "label_names", "label_count", "label_location", "sparse"),
    copy_options=("added_column",),
    save=save_arff,
    save_options=("dialect", "sparse"),
    companions=label_files_read,
    companions_written=label_files_written,
    copies_in_place=True,
)

__all__ = ["FORMAT", "load_arff", "load_from_arff", "save_arff"]
