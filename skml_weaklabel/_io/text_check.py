"""One quick pass over a file's text, which finds what no reader could go on with."""

import io

from .._core.messages import with_options
from .errors import FileError
from .limits import FileLimits

# With more NULs than this among its first characters, a file is not text that has a stray one.
_FIRST_CHARACTERS, _MOST_STRAY_NULS = 64, 4


class TextCheck:
    """Takes a text in chunks, and refuses a NUL or a line that is too long."""

    def __init__(self, limits: FileLimits) -> None:
        #: The line that the text has reached, from 1.
        self.line = 1
        self._line_length = 0
        self._limits = limits
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)

    def feed(self, text: str) -> None:
        self._refuse_nul(text)
        self._advance(text)

    def undecodable(self, error: UnicodeDecodeError, codec: str) -> FileError:
        """Return the error for bytes that follow the text so far, and could not be decoded."""
        # A NUL keeps the encoding from being detected, so it is the fault to report.
        self._refuse_nul(error.object.decode(codec, "replace"))
        self._advance(error.object[: error.start].decode(codec, "ignore"))
        nearby = error.object[max(0, error.start - 20) : error.end + 20]
        cause = f"the text is not valid {codec} near {nearby.decode(codec, 'replace')!r}; "
        advice = "mend that place, or state the encoding, such as `encoding='cp1252'`"
        return FileError(cause + with_options(advice), self.line)

    def _refuse_nul(self, text: str) -> None:
        if (position := text.find("\0")) < 0:
            return
        is_start = (self.line, self._line_length) == (1, 0)
        if is_start and text.count("\0", 0, _FIRST_CHARACTERS) > _MOST_STRAY_NULS:
            cause = "this is not text. Give the file the suffix of its format, "
            advice = with_options("or state its encoding, such as `encoding='utf-16'`.")
            raise FileError(cause + advice, self.line)
        self._advance(text[: position + 1])
        raise FileError(
            f"character {self._line_length:,} of this line is a NUL (a zero byte), which text "
            "never holds; remove it, or export the file again",
            self.line,
        )

    def _advance(self, text: str) -> None:
        text = self._newlines.decode(text)
        # Splitting is slow, and needed only if one of these lines can be too long.
        if self._line_length + len(text) > self._limits.line_length:
            lengths = list(map(len, text.split("\n")))
            lengths[0] += self._line_length
            for number, length in enumerate(lengths, start=self.line):
                self._limits.enforce("line_length", length, number)
        if (last_end := text.rfind("\n")) < 0:
            self._line_length += len(text)
        else:
            self._line_length = len(text) - last_end - 1
            self.line += text.count("\n")
