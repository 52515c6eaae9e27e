"""The other names of two classes, under which pickles and the manual know them."""

from ..._io.errors import FileError
from ..._io.limits import FileLimits

ArffError = FileError
ArffLimits = FileLimits
