"""Copying the lines of a LibSVM file with other labels: recovered ones, or predicted ones."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..._core.arrays import Matrix
from ..._io.limits import FileLimits
from ..._io.source import Source
from ..._io.text_files import atomic_text
from ..._labels.tags import tag_lists
from .._dataset import Dataset
from .._format import Layout, Tagged, Tagger
from .._predictions import require_only_tags, require_trained_on, wants_csv, write_csv
from .load import NAME, SUFFIXES, LibsvmOrigin, known_features
from .rows import Chunk, LibsvmReader, LineOfCounts

_CHUNK_ROWS = 2000


class LibsvmCopy:
    def __init__(
        self, data: Dataset, file: Path, output: Path, *, overwrite: bool, limits: FileLimits | None
    ) -> None:
        assert isinstance(data._origin, LibsvmOrigin)
        self._source = Source(file, limits, data._origin.codec)
        self._names, self._output = data.label_names, output

    def write(self, labels: Matrix) -> None:
        tags, names = iter(tag_lists(labels, self._names)), set(self._names)
        with atomic_text(self._output, self._source.encoding) as file:
            for chunk in LibsvmReader(self._source).chunks(_CHUNK_ROWS):
                # A label that like= left out of the data set stays in the file.
                others = [[str(n) for n in row if str(n) not in names] for row in chunk.labels]
                file.writelines(_with_labels(chunk, [next(tags) + row for row in others]))


def tag(
    layout: Layout,
    file: Path,
    output: Path,
    tagger: Tagger,
    *,
    chunk_rows: int,
    progress: Callable[[int], object],
    encoding: str | None = None,
    limits: FileLimits | None = None,
) -> int:
    require_trained_on(NAME, layout, file)
    as_csv = wants_csv(file, output, SUFFIXES)
    reader = LibsvmReader(Source(file, limits, encoding))

    def tagged_chunks() -> Iterator[tuple[Chunk, Tagged]]:
        for chunk in reader.chunks(chunk_rows):
            X = known_features(chunk.X, layout["first_index"], len(layout["feature_names"]))
            yield chunk, tagger(X)
            progress(X.shape[0])

    if as_csv:
        return write_csv((tagged for _, tagged in tagged_chunks()), output)
    count = 0
    with reader.source.blamed(), atomic_text(output, reader.source.encoding) as text:
        for chunk, tagged in tagged_chunks():
            require_only_tags(tagged, output)
            if reader.counts and not count:
                _require_room(reader.counts, layout["label_names"], file)
            text.writelines(_with_labels(chunk, tagged.tags))
            count += len(tagged.tags)
    return count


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
