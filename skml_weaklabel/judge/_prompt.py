"""The words in which a language model is asked."""

from ._question import Question

_LONGEST_MEANING = 500


def prompt(question: Question) -> str:
    """The question comes last, so that a row's text does not have the last word."""
    meaning = f" ({question.description[:_LONGEST_MEANING]})" if question.description else ""
    tag = str(question.tag)[:_LONGEST_MEANING]
    asked = f'Does the tag "{tag}"{meaning} apply to this text? Answer yes or no.'
    return f"Text: {question.text}\n\n{asked}"
