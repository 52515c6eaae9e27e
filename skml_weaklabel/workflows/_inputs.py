"""Keeping a command's output off the files that it reads besides its data file."""

from pathlib import Path
from typing import Any

from ..dataset import find_xml, format_of, own_xml
from ._answer_files import AnswerPaths, protect_answers


def protect_inputs(
    output: Path,
    file: Path,
    options: dict[str, Any],
    answers: AnswerPaths = None,
    embed: str | None = None,
) -> None:
    """Refuse an output that would replace answers, a label file or part of an embedding model."""
    protect_answers(output, answers)
    if any(_same(output, xml) for xml in _label_files(file, options)):
        raise ValueError(f"{output} is the label file of {file}. Choose another name.")
    if embed and output.is_file() and any(_same(up, embed) for up in output.resolve().parents):
        raise ValueError(f"{output} is part of the model {embed}. Choose another name.")


def protect_from_new_label_file(
    output: Path, file: Path, options: dict[str, Any], answers: AnswerPaths
) -> None:
    """Check the XML file that is written beside a copy of an ARFF file."""
    xml = own_xml(output)
    protect_answers(xml, answers)
    if _same(xml, file):
        raise ValueError(f"The label file of {output} would replace {xml}. Choose another name.")
    # A label file that names the same labels is left as it is.
    given = options.get("xml")
    has_other_labels = options.get("label_count") or options.get("label_names") or given
    is_rewritten = has_other_labels and not _same(xml, given)
    if is_rewritten and _same(xml, find_xml(file)) and not _same(output, file):
        raise ValueError(f"{output} would share {xml} with {file}. Choose another name.")


def _label_files(file: Path, options: dict[str, Any]) -> list[Any]:
    is_arff = format_of(file, options.get("file_format")).name == "ARFF"
    return [options.get("xml"), find_xml(file)] if is_arff else []


def _same(path: Path, other: Any) -> bool:
    """Tell whether both exist and are one file, through any link or spelling."""
    if not isinstance(other, str | Path):
        return False
    other = Path(other).expanduser()
    return path.exists() and other.exists() and path.samefile(other)
