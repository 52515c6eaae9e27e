"""Copying the lines of a LibSVM file with other labels: recovered ones, or predicted ones."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..._core.arrays import Matrix
from ..._io.source import Source
from ..._io.text_files import atomic_text
from ..._labels.tags import tag_lists
from .._dataset import Dataset
from .._format import Copy, Layout, Tagger
from .._options import FileOptions
from .._original import reopened, save_as_copy
from .._predictions import (
    require_only_tags,
    require_own_format_or_csv,
    require_trained_on,
    wants_csv,
    write_csv,
)
from .by_position import first_index_for
from .load import NAME, SUFFIXES, LibsvmOrigin, TrainedFeatures
from .rows import Chunk, LibsvmReader, LineOfCounts


def copy(data: Dataset, file: Path, output: Path, options: FileOptions) -> Copy:
    assert isinstance(data._origin, LibsvmOrigin)
    return _copy(data, Source(file, options.limits, data._origin.codec), output)


def save(data: Dataset, path: Path) -> None:
    origin = data._origin if isinstance(data._origin, LibsvmOrigin) else LibsvmOrigin(0, "utf-8")

    def copy_of(content: bytes) -> Copy:
        return _copy(data, reopened(content, origin.codec), path)

    save_as_copy(data, path, NAME, origin.original, copy_of)


def _copy(data: Dataset, source: Source, output: Path) -> Copy:
    def write(labels: Matrix) -> None:
        tags, names = iter(tag_lists(labels, data.label_names)), set(data.label_names)
        with atomic_text(output, source.encoding) as text:
            for chunk in LibsvmReader(source).chunks(FileOptions.chunk_rows):
                # A label that like= left out of the data set stays in the file.
                others = [[str(n) for n in row if str(n) not in names] for row in chunk.labels]
                text.writelines(_with_labels(chunk, [next(tags) + row for row in others]))

    return write


def check_tag_output(file: Path, output: Path, further_columns: Sequence[str]) -> None:
    require_own_format_or_csv(SUFFIXES, file, output)
    require_only_tags(further_columns, output)


def tag(layout: Layout, file: Path, output: Path, tagger: Tagger, options: FileOptions) -> None:
    require_trained_on(NAME, layout, file)
    source = Source(file, options.limits, options.encoding)
    reader, width = LibsvmReader(source), len(layout["feature_names"])
    if layout["format"] is None:
        first = first_index_for(layout, source, options)
        features = TrainedFeatures(reader, first, width, stated=first)
    else:
        features = TrainedFeatures(reader, layout["first_index"], width, options.first_index)
    tagged_chunks = (
        (chunk, tagger(features.of(chunk.X))) for chunk in reader.chunks(options.chunk_rows)
    )
    if wants_csv(output):
        write_csv((tagged for _, tagged in tagged_chunks), output)
        return
    _require_whole_numbers(layout["label_names"], output)
    with source.blamed(), atomic_text(output, source.encoding) as text:
        for position, (chunk, tagged) in enumerate(tagged_chunks):
            if reader.counts and position == 0:
                _require_room(reader.counts, layout["label_names"], file)
            text.writelines(_with_labels(chunk, tagged.tags))


def _require_whole_numbers(names: list[str], output: Path) -> None:
    if words := [name for name in names if not re.fullmatch("-?[0-9]+", name)]:
        raise ValueError(
            f"{output.name} can hold only whole numbers as labels, but the model has the label "
            f"{words[0]!r}. End the output's name with .csv."
        )


def _require_room(counts: LineOfCounts, names: list[str], file: Path) -> None:
    if outside := [name for name in names if not 0 <= int(name) < counts.labels]:
        raise ValueError(
            f"{file} counts {counts.labels} labels, which leaves no room for the model's label "
            f"{outside[-1]}. Correct that count, or end the output's name with .csv."
        )


def _with_labels(chunk: Chunk, tags: Sequence[Sequence[str]]) -> Iterator[str]:
    rows = zip(chunk.labels, tags, strict=True)
    for line in chunk.lines:
        text = line.text
        if line.is_row:
            old, new = next(rows)
            numbers = sorted(map(int, new))
            if numbers != old:
                text = _row(numbers, line.parts()[1])
        yield text + line.ending


def _row(labels: list[int], features: str) -> str:
    if not labels and not features.partition("#")[0].strip():
        # A blank line is no row, and a feature of 0 changes nothing.
        features = " 1:0" + features
    gap = " " if features[:1].strip() else ""
    return ",".join(map(str, labels)) + gap + features
