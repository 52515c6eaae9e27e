"""How a file names its labels: Mulan in an XML file beside it, MEKA in the relation name."""

import re
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import ParseError
from xml.sax.saxutils import quoteattr

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ..._io.errors import FileError, shown
from ..._io.limits import FileLimits
from ..._io.source import PathOrFile, Source
from ..._io.writing import is_same_file
from .._format import Arguments

#: Each label's parent, or None for a label at the top.
Parents: TypeAlias = dict[str, str | None]

_NAMESPACE = "http://mulan.sourceforge.net/labels"
_FILTERS_THAT_MOVE_NOTHING = (
    *("AllFilter", "Center", "Discretize", "Normalize", "NumericToBinary", "NumericToNominal"),
    *("NominalToString", "ReplaceMissingValues", "Standardize", "StringToNominal"),
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def data_stem(path: Path) -> str:
    """Return the file's name without ``.arff`` and any compression suffix."""
    return re.sub(r"(\.arff)?(\.gz|\.bz2|\.xz)?$", "", path.name, count=1, flags=re.IGNORECASE)


def own_xml(path: Path) -> Path:
    return path.with_name(data_stem(path) + ".xml")


def find_xml(path: Path) -> Path | None:
    """Look beside the ARFF under its stem, then with one suffix after another cut off."""
    stem = data_stem(path)
    cuts = [len(stem), *reversed([match.start() for match in re.finditer(r"[-_. ]", stem)])]
    beside = {file.name.lower(): file for file in sorted(path.parent.glob("*.[xX][mM][lL]"))}
    for cut in cuts:
        exact = path.with_name(stem[:cut] + ".xml")
        if exact.is_file():
            return exact
        if exact.name.lower() in beside:
            return beside[exact.name.lower()]
    return None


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


def read_xml(file: PathOrFile, limits: FileLimits) -> Parents:
    source = Source(file, limits)
    collector = _LabelCollector(limits)
    parser = DefusedXMLParser(target=collector, encoding=source.stated_encoding)
    with source.blamed():
        try:
            for position, chunk in enumerate(source.byte_chunks()):
                # The parser holds a tag or a comment whole, and reads it again with each chunk.
                collector.count(len(chunk))
                # Editors leave blank lines before the declaration, which XML forbids.
                parser.feed(chunk if position or b"\0" in chunk else chunk.lstrip())
            parser.close()
        except FileError as error:
            if error.file:
                raise
            raise FileError(error.cause, parser.parser.CurrentLineNumber) from error.__cause__
        except DefusedXmlException as error:
            raise FileError("XML entities are never expanded; write the names out") from error
        except ParseError as error:
            raise FileError(f"the XML is malformed ({error})", error.position[0]) from error
        except (LookupError, ValueError) as error:
            raise FileError(f"the XML cannot be decoded ({error}); save it as UTF-8") from error
        if not collector.parents:
            raise FileError("the XML names no label")
    return collector.parents


def format_xml(parents: Parents) -> str:
    children: dict[str | None, list[str]] = {}
    for name, parent in parents.items():
        if _NOT_IN_XML.search(name):
            raise ValueError(f"XML cannot hold the label name {name!r}. Rename the label.")
        children.setdefault(parent, []).append(name)

    def elements(parent: str | None, indent: str) -> str:
        text = ""
        for name in children[parent]:
            tag = f"{indent}<label name={quoteattr(name)}"
            if name in children:
                text += f"{tag}>\n{elements(name, indent + '  ')}{indent}</label>\n"
            else:
                text += f"{tag}/>\n"
        return text

    declaration = '<?xml version="1.0" encoding="utf-8"?>'
    return f'{declaration}\n<labels xmlns="{_NAMESPACE}">\n{elements(None, "  ")}</labels>\n'


class _LabelCollector:
    """The parser's target. It builds no tree, so deep nesting is refused as it is met."""

    def __init__(self, limits: FileLimits) -> None:
        self.parents: Parents = {}
        self._limits = limits
        self._open: list[str | None] = []
        self._bytes_since_tag = 0

    def count(self, n_bytes: int) -> None:
        self._limits.enforce("header_comments", self._bytes_since_tag)
        self._bytes_since_tag += n_bytes

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._bytes_since_tag = 0
        tag, expected = tag.rpartition("}")[2], "label" if self._open else "labels"
        if tag != expected:
            raise FileError(f"a Mulan label file has <{expected}> here, not {shown(tag)}")
        name = attributes.get("name") if self._open else None
        if self._open:
            self._limits.enforce("xml_depth", len(self._open))
            if name is None:
                raise FileError("a <label> has no name")
            if name in self.parents:
                raise FileError(f"the label {shown(name)} is named twice")
            self.parents[name] = self._open[-1]
            self._limits.enforce("attributes", len(self.parents))
        self._open.append(name)

    def end(self, tag: str) -> None:
        self._open.pop()


def meka_label_count(relation: str) -> int | None:
    """Return the value of ``-C``: positive if the labels come first, negative if last."""
    options = relation.partition(":")[2]
    for flag in ("-C", "-c"):
        # Weka's filters append their own "-weka.filters..." text with no space before it.
        given = re.findall(rf"(?<!\S){flag}\s+(\S+?)(?=-weka\.|\s|$)", options)
        if not given:
            continue
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", given[0]) or int(given[0]) == 0:
            raise FileError(f"{flag} needs a label count other than 0; found {shown(given[0])}")
        return int(given[0])
    return None


def may_be_stale(relation: str) -> bool:
    """Tell whether a Weka filter that may move attributes ran after the options were set."""
    filters = re.findall(r"weka\.filters[\w.]*", relation.partition(":")[2])
    return any(
        ".instance." not in name and name.rpartition(".")[2] not in _FILTERS_THAT_MOVE_NOTHING
        for name in filters
    )


def meka_relation(relation: str, count: int) -> str:
    """Return ``relation`` with ``-C count`` as its only label count."""
    name, _, options = relation.partition(":")
    others = re.sub(r"(?<!\S)-[Cc]\s+[+-]?[0-9]+", "", options).split()
    return " ".join([f"{name}:", "-C", str(count), *others])
