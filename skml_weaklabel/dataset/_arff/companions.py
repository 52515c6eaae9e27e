"""The label files that are read or written together with an ARFF file."""

from pathlib import Path

from ..._io.writing import is_same_file
from .._format import Arguments
from .dialects import find_xml, own_xml


def label_files_read(file: Path, options: Arguments) -> list[Path]:
    return [xml for xml in (_stated_xml(options), find_xml(file)) if xml]


def label_files_written(output: Path, file: Path, options: Arguments) -> list[Path]:
    xml = own_xml(output)
    if is_same_file(xml, file):
        raise ValueError(f"The label file of {output} would replace {xml}. Choose another name.")
    # A label file that names the same labels is left as it is.
    has_other_labels = any(options.get(name) for name in ("label_count", "label_names", "xml"))
    is_rewritten = has_other_labels and not is_same_file(xml, _stated_xml(options))
    if is_rewritten and is_same_file(xml, find_xml(file)) and not is_same_file(output, file):
        raise ValueError(f"{output} would share {xml} with {file}. Choose another name.")
    return [xml]


def _stated_xml(options: Arguments) -> Path | None:
    xml = options.get("xml")
    return Path(xml).expanduser() if isinstance(xml, str | Path) else None
