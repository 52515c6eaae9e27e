"""The sizes past which a file is refused. ``--help`` lists them, so NumPy is not imported here."""

from dataclasses import dataclass, fields

from .._core.messages import Message, Option
from .errors import FileError


@dataclass(frozen=True)
class FileLimits:
    """Sizes past which a file is refused, so that a damaged one cannot exhaust the machine.

    ``ArffLimits`` is another name for this class.

    Parameters
    ----------
    line_length : int, default=2**26
        Characters in one line.
    attributes : int, default=2_000_000
        Features and labels, or a table's columns.
    xml_depth : int, default=100
        Levels of the label hierarchy.
    decompressed_size : int, default=2**30
        Bytes in the file, after decompression.
    header_comments : int, default=2**23
        Characters in the comments and blank lines of an ARFF header.
    cells : int, default=10**8
        Rows times columns of a dense table or matrix.
    rows : int, default=10**7
        Rows of a MATLAB file, and lines of an ARFF or LibSVM file.

    See Also
    --------
    skml_weaklabel.load : Load a file of any supported format.
    skml_weaklabel.dataset.FileError : The error for a file that cannot be read.

    Notes
    -----
    Each value of a nominal counts as an attribute, and so does a LibSVM feature's index. In JSON
    every key counts as a cell. A table is also refused past 100 levels of nesting in JSON, or 2**21
    empty lines in a row. Where ``predict`` reads a table in pieces, ``cells`` and
    ``decompressed_size`` do not apply.

    A refusal can take a while. A compressed file's size is known only by unpacking it, which is
    slow for bzip2, and some excesses show only once the rows have been read.
    """

    line_length: int = 2**26
    attributes: int = 2_000_000
    xml_depth: int = 100
    decompressed_size: int = 2**30
    header_comments: int = 2**23
    cells: int = 10**8
    rows: int = 10**7

    def __post_init__(self) -> None:
        from .._core.parameters import integer

        for field in fields(self):
            integer(1).check(field.name, getattr(self, field.name))

    def enforce(self, name: str, size: int, line: int | None = None, advice: str = "") -> None:
        """Raise a :class:`FileError` if a size is past its limit.

        Parameters
        ----------
        name : str
            The limit, such as ``"line_length"``.
        size : int
            The size that was found.
        line : int, optional
            The line for the error to name.
        advice : str, optional
            Another way out than raising the limit, for the error to name first.
        """
        if size > getattr(self, name):
            cause = f"past the limit of {getattr(self, name):,} on {name.replace('_', ' ')}; "
            ways = (advice, ", or ") if advice else ("if the file is sound, ",)
            raise FileError(Message(cause, *ways, "raise it with ", limit_option(name)), line)


def limit_option(name: str) -> Option:
    """Return the argument that changes a limit, for a message."""
    return Option("limits", f"FileLimits({name}=...)", shell=f"--limit {name}=N")
