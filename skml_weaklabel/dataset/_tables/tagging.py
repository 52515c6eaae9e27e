"""Writing a table with the tags that a model predicts for its rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._format import Layout, Tagger
from .._options import FileOptions
from .._predictions import require_only_tags
from .block import Block, Changes
from .cells import KEEP, plain_value
from .formats.kinds import kind_of
from .formats.table import TableFile
from .label_columns import USUAL_NAMES
from .model_features import ModelFeatures
from .odd_rows import whole_positions
from .tags.finding_style import style_for
from .tags.forms import NamedTags, TagForm, restored_form
from .tags.style import TagStyle


def check_tag_output(
    kind: type[TableFile], file: Path, output: Path, further_columns: Sequence[str]
) -> None:
    output_kind = kind_of(output, kind)
    output_kind.check_output_name(output)
    if output_kind.only_tag_column:
        require_only_tags(further_columns, output)


def tag_table(
    kind: type[TableFile],
    layout: Layout,
    file: Path,
    output: Path,
    tagger: Tagger,
    options: FileOptions,
) -> None:
    names, chunk_rows = layout["feature_names"], options.chunk_rows
    output_kind = kind_of(output, kind)
    by_position = layout.get("by_position")
    table = kind(file, USUAL_NAMES if by_position else names, options, in_chunks=True)
    whole_rows = (block.take(whole_positions(table, block)) for block in table.blocks(chunk_rows))
    features_of = ModelFeatures(table, layout).reader(whole_rows)
    form = _form_of_tags(layout, output_kind)
    predicted = output_kind.only_tag_column or "predicted"

    def edit(block: Block) -> Changes:
        positions = whole_positions(table, block)
        if not len(positions):
            return Changes({predicted: [KEEP] * block.n_rows})
        tagged = tagger(features_of(block.take(positions)))
        columns = {predicted: list(map(form.cell_of, tagged.tags))}
        if tagged.to_check is not None:
            columns["to_check"] = list(map(form.cell_of, tagged.to_check))
        columns |= {name: list(map(plain_value, cells)) for name, cells in tagged.columns.items()}
        new = [name for name in columns if name != output_kind.only_tag_column]
        if taken := next(filter(None, map(table.find, new)), None):
            raise table.error(f"it has a column {taken!r} already. Rename or remove that one.")
        at = positions.tolist()
        return Changes({name: _spread(cells, at, block.n_rows) for name, cells in columns.items()})

    if output_kind is kind:
        table.copy(output, edit, chunk_rows)
    else:
        blocks = (edit(block).applied_to(block) for block in table.blocks(chunk_rows))
        output_kind.create(output, blocks)


def _form_of_tags(layout: Layout, output_kind: type[TableFile]) -> TagForm:
    if output_kind.only_tag_column or (layout["format"] is None and output_kind.holds_lists):
        return NamedTags(TagStyle(is_list=True))
    if "tag_style" in layout:
        return restored_form(layout)
    return NamedTags(style_for(layout["label_names"]))


def _spread(cells: list[Any], positions: list[int], n_rows: int) -> list[Any]:
    cell_at = dict(zip(positions, cells, strict=True))
    return [cell_at.get(position, KEEP) for position in range(n_rows)]
