"""Files in and out, statistics, and hiding labels."""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from .._io.errors import FileError
from .._io.limits import FileLimits
from ._arff import load_arff, load_from_arff, save_arff
from ._arff.errors import ArffError, ArffLimits
from ._dataset import Dataset, joined_ids
from ._describe import describe
from ._fetch import fetch_dataset
from ._files import (
    check_output,
    companions_of,
    companions_written,
    format_of,
    how_to_tag,
    layout_of,
    load,
    names_a_format,
    prepare_copy,
    save,
    tag_file,
)
from ._for_models import column_names, load_for_models, with_label_arguments
from ._format import LABEL_ARGUMENTS, Format, Layout, Tagged
from ._given_rows import as_columns, read_rows
from ._guide import layout_with_guide, open_guide, with_guide
from ._guided_copy import FileLabels
from ._names import name_key
from ._new_tags import new_tag_rule, with_new_tags
from ._options import FileOptions
from ._sampling import Batches, Sample, load_sample
from ._tables import check_table_name, parse_literal, read_strings, write_frame
from ._tag_rule import NewTagRule

# These need scikit-learn, which takes longer to import than most files take to read.
if TYPE_CHECKING:
    from ._hide import default_cap, hide_labels
    from ._mosaics import make_digit_mosaics
    from ._wrong import add_wrong_labels
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._hide": ["default_cap", "hide_labels"],
            "._mosaics": ["make_digit_mosaics"],
            "._wrong": ["add_wrong_labels"],
        },
    )

__all__ = [
    "ArffError",
    "ArffLimits",
    "Dataset",
    "FileError",
    "FileLimits",
    "add_wrong_labels",
    "describe",
    "fetch_dataset",
    "hide_labels",
    "load",
    "load_arff",
    "load_from_arff",
    "make_digit_mosaics",
    "save",
    "save_arff",
]
