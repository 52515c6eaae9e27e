"""How a file of any format is refused."""

from collections.abc import Sequence

from .._core.messages import Message, first_few


class FileError(ValueError):
    """A data file that cannot be read. The message names the file, the line and the cause.

    ``ArffError`` is another name for this class.

    Parameters
    ----------
    cause : str
        What is wrong. Like the other arguments, it is kept as an attribute.
    line : int, optional
        The physical line, counted from 1, if one line is at fault.
    file : str, optional
        The file's name.
    unit : {"line", "row"}, default="line"
        What ``line`` counts: a workbook or a Parquet file has rows.

    See Also
    --------
    skml_weaklabel.load : Load a file of any supported format.
    skml_weaklabel.dataset.FileLimits : The sizes past which a file is refused.
    """

    def __init__(
        self, cause: str, line: int | None = None, file: str | None = None, unit: str = "line"
    ) -> None:
        super().__init__(located(cause, file, line, unit))
        self.cause, self.line, self.file, self.unit = cause, line, file, unit

    def __str__(self) -> str:
        # In an earlier release's pickle, the arguments hold only the cause.
        return located(self.cause, self.file, self.line, self.unit)


def located(cause: str, file: str | None, line: int | None, unit: str) -> Message:
    place = ", ".join(part for part in (file, line and f"{unit} {line}") if part)
    return Message(f"{place}: " if place else "", cause)


def shown(text: object) -> str:
    """Quote text from a file for a one-line message."""
    text = str(text)
    return repr(text if len(text) <= 80 else text[:77] + "...")


def shown_list(texts: Sequence[str], most: int = 8) -> str:
    return first_few(list(map(shown, texts)), most)
