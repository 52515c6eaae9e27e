"""Writing a table with the tags that a model predicts for its rows."""

from pathlib import Path
from typing import Any

from .._format import Layout, Tagger
from .._options import FileOptions
from .block import Block, Changes
from .cells import KEEP, plain_value
from .features import FeatureReader
from .formats.kinds import kind_of
from .formats.table import TableFile
from .odd_rows import whole_positions
from .tags.finding_style import style_for
from .tags.forms import NamedTags, restored_form
from .tags.style import TagStyle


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
    output_kind.check_output_name(output)
    table = kind(file, names, options, in_chunks=True)
    roles = layout.get("roles") or dict.fromkeys(names, "number")
    whole_rows = (block.take(whole_positions(table, block)) for block in table.blocks(chunk_rows))
    features = FeatureReader(table, roles, whole_rows, layout.get("conventions", {}))
    has_form = "tag_style" in layout
    form = restored_form(layout) if has_form else NamedTags(style_for(layout["label_names"]))
    if output_kind.only_tag_column:
        form = NamedTags(TagStyle(is_list=True))
    predicted = output_kind.only_tag_column or "predicted"

    def edit(block: Block) -> Changes:
        positions = whole_positions(table, block)
        if not len(positions):
            return Changes({predicted: [KEEP] * block.n_rows})
        X = features.frame(block.take(positions))
        tagged = tagger(X if layout.get("roles") else X.to_numpy(float))
        columns = {predicted: list(map(form.cell_of, tagged.tags))}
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


def _spread(cells: list[Any], positions: list[int], n_rows: int) -> list[Any]:
    cell_at = dict(zip(positions, cells, strict=True))
    return [cell_at.get(position, KEEP) for position in range(n_rows)]
