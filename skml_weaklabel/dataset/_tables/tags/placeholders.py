"""The words with which programs and people write that a row has no tag."""

import re

from ..cells import MISSING, SPREADSHEET_ERRORS

_WORDS = (MISSING | SPREADSHEET_ERRORS | {"nil", "undefined", "untagged", "---"}) - {"inf", "-inf"}
PHRASE = re.compile(
    r"[(\[<](?:no|none|not|null|nan|n/?a|blank|empty|unknown|missing)\b[\w ]*[)\]>]"
    r"|no[ _-](?:tag|label|genre|topic|keyword)s?|(?:none|no \w+) (?:listed|given|specified)"
)


def is_placeholder(text: str) -> bool:
    return text.lower() in _WORDS or is_placeholder_in_list(text)


def is_placeholder_in_list(text: str) -> bool:
    """Tell what splitting a missing cell leaves in a list, where NA or None would be a name."""
    return text == "nan" or bool(PHRASE.fullmatch(text.lower()))
