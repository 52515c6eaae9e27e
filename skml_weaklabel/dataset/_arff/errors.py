"""How a file is refused."""

from dataclasses import dataclass, fields

from ..._core.parameters import integer


class ArffError(ValueError):
    """A data file that cannot be read. The message names the file, the line and the cause.

    Parameters
    ----------
    cause : str
        What is wrong. Like the other two, it is kept as an attribute.
    line : int, optional
        The physical line, counted from 1, if one line is at fault.
    file : str, optional
        The file's name.

    See Also
    --------
    skml_weaklabel.load : Load a file of any supported format.
    skml_weaklabel.dataset.ArffLimits : The sizes past which a file is refused.
    """

    def __init__(self, cause: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.file = cause, line, file

    def __str__(self) -> str:
        place = [part for part in (self.file, self.line and f"line {self.line}") if part]
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


@dataclass(frozen=True)
class ArffLimits:
    """Sizes past which a file is refused, so that a damaged one cannot exhaust the machine.

    Parameters
    ----------
    line_length : int, default=2**26
        Characters in one line.
    attributes : int, default=2_000_000
        Attributes in the header.
    xml_depth : int, default=100
        Levels of the label hierarchy.
    decompressed_size : int, default=2**32
        Bytes in the file, after decompression.
    header_comments : int, default=2**23
        Characters in the comments and blank lines of an ARFF header.

    See Also
    --------
    skml_weaklabel.load : Load a file of any supported format.
    skml_weaklabel.dataset.ArffError : The error for a file that cannot be read.
    """

    line_length: int = 2**26
    attributes: int = 2_000_000
    xml_depth: int = 100
    decompressed_size: int = 2**32
    header_comments: int = 2**23

    def __post_init__(self) -> None:
        for field in fields(self):
            integer(1).check(field.name, getattr(self, field.name))

    def enforce(self, name: str, size: int, line: int | None = None) -> None:
        """Raise an :class:`ArffError` if a size is past its limit.

        Parameters
        ----------
        name : str
            The limit, such as ``"line_length"``.
        size : int
            The size that was found.
        line : int, optional
            The line for the error to name.
        """
        if size > getattr(self, name):
            raise ArffError(
                f"past the limit of {getattr(self, name):,} on {name.replace('_', ' ')}; "
                f"if the file is sound, raise it with limits=ArffLimits({name}=...)",
                line,
            )


def shown(text: object) -> str:
    """Quote text from a file for a one-line message."""
    text = str(text)
    return repr(text if len(text) <= 80 else text[:77] + "...")


def shown_list(texts: list[str] | tuple[str, ...]) -> str:
    more = f" and {len(texts) - 8} more" if len(texts) > 8 else ""
    return ", ".join(map(shown, texts[:8])) + more
