"""The ways in which the values of ``y`` can be meant."""

from .._core.messages import Message, Option

ENCODINGS = {
    "positive_only": "1 is relevant, 0 and NaN are unknown",
    "nan": "1 is relevant, 0 is irrelevant, NaN is unknown",
    "signed": "1 is relevant, -1 is irrelevant, 0 and NaN are unknown",
    "sentinel": "1 is relevant, 0 is irrelevant, -1 and NaN are unknown",
}


def check_encoding(encoding: object) -> None:
    if encoding is not None and not (isinstance(encoding, str) and encoding in ENCODINGS):
        allowed = f" must be None or one of {list(ENCODINGS)}; got {encoding!r}."
        raise ValueError(Message(Option("label_encoding"), allowed))
