"""Writing a table again, with only its tags changed."""

from pathlib import Path

from ..._core.arrays import Matrix
from ..._core.messages import with_options
from .._dataset import Dataset
from .._options import FileOptions
from .block import Block, Changes
from .changes import LabelEditor, reads_minus_one_as_no
from .formats.table import WHOLE, TableFile
from .labelling import Labelling
from .load import origin_of
from .new_tag_copy import NewTagEditor
from .source import opened_at
from .tags.forms import restored_form


class TableCopy:
    """Writes the table that ``data`` was loaded from, with the labels that it is called with."""

    def __init__(self, data: Dataset, file: Path, output: Path, options: FileOptions) -> None:
        self._data, self._output, self._added_column = data, output, options.added_column
        self._source = origin_of(data)["sources"][0]
        self._table = table = opened_at(self._source, file)
        table.check_output_name(output)
        if (name := options.added_column) is None:
            return
        if table.only_tag_column:
            raise table.error(with_options("this format has no room for `added_column=`."))
        if not name.strip() or table.find(name):
            demand = with_options("`added_column=` needs a new name, ")
            raise table.error(demand + f"which {name!r} is not.")

    def __call__(self, labels: Matrix) -> None:
        table, data = self._table, self._data
        if table.path.read_bytes() != self._source["content"]:
            raise table.error("the file has changed since it was loaded. Start again.")
        if labels.shape != (self._source["ones"].shape[0], len(data.label_names)):
            raise ValueError(f"The labels have shape {labels.shape}, not {data.y.shape}.")
        labelling = Labelling.restored(self._source["labelling"])
        if new_tags := data.label_names[len(self._source["label_names"]) :]:
            self._copy_with_new_tags(labelling, new_tags, labels)
            return
        if self._added_column is None:
            copy_with_labels(table, self._output, labelling, data, data.y, labels)
            return
        name, form = self._added_column, restored_form(origin_of(data)).for_new_column()

        def edit(block: Block) -> Changes:
            editor = LabelEditor(table, block, labelling, data.label_names)
            return Changes({name: editor.added_cells(data.y, labels, form)})

        table.copy(self._output, edit, WHOLE)

    def _copy_with_new_tags(self, labelling: Labelling, names: list[str], labels: Matrix) -> None:
        table, data, origin = self._table, self._data, origin_of(self._data)

        def edit(block: Block) -> Changes:
            editor = NewTagEditor(table, block, labelling, data, names, origin["tag_separator"])
            if self._added_column is None:
                return editor.changes(labels)
            form = restored_form(origin).for_new_column()
            return editor.added_column(self._added_column, form, labels)

        table.copy(self._output, edit, WHOLE)


def copy_with_labels(
    table: TableFile,
    output: Path,
    labelling: Labelling,
    data: Dataset,
    before: Matrix,
    after: Matrix,
) -> None:
    def edit(block: Block) -> Changes:
        is_signed = reads_minus_one_as_no(block, labelling, data.y)
        return LabelEditor(table, block, labelling, data.label_names).changes(
            before, after, is_signed
        )

    table.copy(output, edit, WHOLE)
