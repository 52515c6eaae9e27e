"""Which files of a folder ``predict`` tags, and where each one's output goes."""

import os
from collections.abc import Iterator
from pathlib import Path

from .._core.messages import Message, Option, text_of, with_options
from .._core.notices import warn
from .._io.errors import shown_list
from .._io.text_files import without_compression_suffix
from .._io.writing import is_same_file, require_folder_of
from ..dataset import check_output, companions_of, names_a_format
from ._file_tagger import FileTagger, Request
from ._session import protect_guide, protect_inputs

# Hidden files, and the lock files of Office.
_HIDDEN = (".", "~$")
# Spark and Hadoop mark what is no data so, as in _SUCCESS and _temporary.
_BOOKKEEPING = "_"


def check_output_folder(output: Path, folder: Path) -> None:
    if output.exists() and not output.is_dir():
        raise NotADirectoryError(
            f"{folder} is a folder, so the output must be one too, but {output} is a file. "
            "Choose another name."
        )
    _require_outside(output, folder)
    if not output.exists():
        require_folder_of(output)


def data_files(folder: Path, request: Request) -> list[Path]:
    """Return the files to tag, in subfolders too, and warn of what else may have been meant."""
    options = request.file_options
    files: list[Path] = []
    others: list[Path] = []
    for path in _visible(folder):
        is_marked = path.name.startswith(_BOOKKEEPING)
        if is_same_file(path, request.model) or (is_marked and not names_a_format(path)):
            continue
        has_format = names_a_format(path) or options.get("file_format") is not None
        (files if has_format and path.is_file() and not is_marked else others).append(path)
    companions = {each for file in files for each in companions_of(file, options)}
    files = [file for file in files if file not in companions]
    names = [path.relative_to(folder).as_posix() for path in others if path not in companions]
    rule = with_options(
        "A data file's name ends as its format's do, such as in .csv, and does not begin with _. "
        "If they end otherwise, state their format with `file_format=`."
    )
    if not files:
        held = f", only {shown_list(names)}. " + rule if names else ". Check the folder's name."
        raise ValueError(f"{folder} holds no data file" + held)
    if names:
        warn(f"Not tagged in {folder}: {shown_list(names)}. " + rule)
    return files


def outputs_of(
    files: list[Path], folder: Path, output: Path, suffix: str | None
) -> dict[Path, Path]:
    """Return each file's output: at the same place in ``output``, with any other suffix."""
    file_of: dict[Path, Path] = {}
    for file in files:
        own = output / file.relative_to(folder)
        if suffix is not None:
            own = without_compression_suffix(own).with_suffix("." + suffix.lstrip("."))
        if file_of.setdefault(own, file) != file:
            raise ValueError(
                f"{file_of[own]} and {file} would both be written to {own}. Rename one."
            )
    return {file: own for own, file in file_of.items()}


def check_outputs(
    tagger: FileTagger, outputs: dict[Path, Path], folder: Path, overwrite: bool
) -> None:
    request = tagger.request
    input_with = {_identity(file): file for file in [*outputs, request.model]}
    for file, output in outputs.items():
        _check_format(tagger, file, output)
        _require_outside(output, folder)
        # Where subfolders are yet to be made, the first of them has to be possible.
        first_new = next((p for p in reversed(output.parents) if not p.is_dir()), None)
        if first_new and os.path.lexists(first_new):
            raise NotADirectoryError(
                f"{first_new} is a file, but {output} needs a folder there. Move it."
            )
        if first_new or not output.exists():
            require_folder_of(first_new or output)
            continue
        protect_guide(output, request.guide)
        protect_inputs(output, file, request.file_options, embed=request.embed)
        check_output(output, input_with.get(_identity(output), file), overwrite=True)
        if not overwrite:
            force = Option("overwrite", "True", shell="--force")
            keep = with_options(
                ", or `skip_existing=True` to tag only the files that have no output."
            )
            raise FileExistsError(
                Message(f"{output} exists. Choose another folder, or pass ", force, keep)
            )


def _check_format(tagger: FileTagger, file: Path, output: Path) -> None:
    try:
        form = tagger.format_of(file)
    except ValueError as error:
        raise ValueError(f"{file}: " + text_of(error)) from None
    try:
        form.check_tag_output(file, output, tagger.request.further_columns)
    except ValueError as error:
        advice = with_options(" For a folder, `output_format=` sets the ending.")
        raise ValueError(text_of(error) + advice) from None


def _visible(folder: Path) -> Iterator[Path]:
    """Yield the files in order of their names. A link to a folder is not followed."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(_HIDDEN):
            continue
        if path.is_dir() and not path.is_symlink() and not path.name.startswith(_BOOKKEEPING):
            yield from _visible(path)
        else:
            yield path


def _require_outside(output: Path, folder: Path) -> None:
    place = Path(os.path.realpath(output))
    if any(is_same_file(each, folder) for each in (place, *place.parents)):
        raise ValueError(
            f"{output} is or lies in {folder}, so tagged files would be mixed with those to tag. "
            "Choose an output folder beside it."
        )


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino
