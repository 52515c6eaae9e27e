"""What a judge is asked, and what is kept of its reply."""

from typing import Any, NamedTuple


class Question(NamedTuple):
    """Does this tag apply to this row? A callable ``judge`` is given one at a time.

    It returns its probability of yes, a bool, ``"yes"`` or ``"no"``, or None for no answer.

    Parameters
    ----------
    row : int
        The row's position in ``X``. Copies of a row are asked about once.
    text : str
        The columns that the model learns from, cut to 2,000 characters. Empty for a matrix.
    tag : str or int
        The tag's name, or its column number if the labels have no names.
    description : str
        What the guide says of the tag, or an empty string.

    See Also
    --------
    skml_weaklabel.PropensityClassifier : Takes a ``judge``.

    Examples
    --------
    >>> from skml_weaklabel.judge import Question
    >>> def judge(question):
    ...     return question.tag in question.text
    >>> judge(Question(0, "the printer is jammed", "printer", ""))
    True
    """

    row: int
    text: str
    tag: Any
    description: str


class Reply(NamedTuple):
    #: The probability of yes, or NaN if the reply cannot be used.
    chance: float
    #: One of ``WORDS``. The judge's own words are never kept, since a row's text can steer them.
    word: str

    @classmethod
    def of_chance(cls, chance: float) -> "Reply":
        # Rounded as in the file, so that a run from saved answers gives the same result.
        return cls(round(chance, DECIMALS), "yes" if chance > 0.5 else "no")


DECIMALS = 9
UNUSABLE = Reply(float("nan"), "unusable")
REFUSED = Reply(float("nan"), "refused")
WORDS = ("yes", "no", UNUSABLE.word, REFUSED.word)
