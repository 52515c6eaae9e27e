"""Deciding which attributes of a file are its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._core.notices import warn
from .._core.parameters import NONE, integer, one_of
from ._arff.errors import ArffError, shown_list
from ._arff.header import Header
from ._arff.source import PathOrFile, Source
from ._meka import may_be_stale, meka_label_count
from ._mulan import find_xml, own_xml, read_xml


@dataclass(frozen=True)
class LabelChoice:
    positions: list[int]
    #: "mulan" or "meka" if the file named its own labels.
    dialect: str | None = None
    hierarchy: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LabelRequest:
    """What the caller said about the labels."""

    xml: PathOrFile | None
    names: Sequence[str] | None
    count: int | None
    location: str

    def __post_init__(self) -> None:
        one_of("start", "end").check("label_location", self.location)
        (NONE | integer(1)).check("label_count", self.count)
        if sum(value is not None for value in (self.xml, self.names, self.count)) > 1:
            raise ValueError("Give only one of xml, label_names and label_count.")
        if self.names is not None and (isinstance(self.names, str) or not len(self.names)):
            raise ValueError("label_names must be a list of at least one attribute name.")

    @property
    def is_empty(self) -> bool:
        return self.xml is None and self.names is None and self.count is None


def choose_labels(header: Header, source: Source, request: LabelRequest) -> LabelChoice:
    """Follow the arguments, else an XML file beside the ARFF, else MEKA's ``-C``."""
    if request.names is not None:
        return LabelChoice(named_positions(header, list(request.names), "label_names"))
    if request.count is not None:
        signed = request.count if request.location == "start" else -request.count
        return LabelChoice(_counted_positions(header, signed))
    if request.xml is not None:
        return _from_xml(header, request.xml, source)
    if source.path and (found := find_xml(source.path)):
        choice = _from_xml(header, found, source)
        if found.name.lower() != own_xml(source.path).name.lower():
            _warn_if_meka_disagrees(header, choice, found.name)
        return choice
    count = meka_label_count(header.relation)
    if count is None:
        raise ArffError(
            "nothing says which attributes are labels: no Mulan XML file lies beside it and its "
            "relation name has no -C; give the XML file, the label names or the label count"
        )
    if may_be_stale(header.relation):
        warn(
            f"{source.name}: the labels come from -C {count}, but a Weka filter has rewritten this "
            "file, so they may have moved. Check label_names, or name the labels yourself."
        )
    return LabelChoice(_counted_positions(header, count), "meka")


def named_positions(header: Header, names: list[str], origin: str) -> list[int]:
    positions = {attribute.name: i for i, attribute in enumerate(header.attributes)}
    if absent := [name for name in names if name not in positions]:
        raise ArffError(f"{origin} names {shown_list(absent)}, but no attribute is called so")
    return sorted({positions[name] for name in names})


def _from_xml(header: Header, xml: PathOrFile, source: Source) -> LabelChoice:
    parents = read_xml(xml, source.limits)
    origin = f"the label file {getattr(xml, 'name', xml)}"
    hierarchy = {child: parent for child, parent in parents.items() if parent is not None}
    return LabelChoice(named_positions(header, list(parents), origin), "mulan", hierarchy)


def _counted_positions(header: Header, count: int) -> list[int]:
    positions = list(range(len(header.attributes)))
    if abs(count) > len(positions):
        raise ArffError(f"{abs(count)} labels are asked for among {len(positions)} attributes")
    return positions[:count] if count > 0 else positions[count:]


def _warn_if_meka_disagrees(header: Header, choice: LabelChoice, xml_name: str) -> None:
    """An XML file that shares only part of the name may belong to another data set."""
    try:
        count = meka_label_count(header.relation)
    except ArffError:
        return
    if count is not None and abs(count) != len(choice.positions):
        warn(
            f"The labels come from {xml_name}, which names {len(choice.positions)}, although the "
            f"relation name says -C {count}. If that is wrong, pass label_count."
        )
