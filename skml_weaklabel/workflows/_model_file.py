"""The model file: a zip archive of one JSON document and NumPy arrays."""

import json
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._core.arrays import Array
from .._core.messages import first_few, with_options
from .._io.state import LaterReleaseError
from .._io.writing import atomic_file
from .._labels.guide_table import as_guide
from .._version import __version__
from ..adapt import PropensityClassifier
from ..dataset import LABEL_ARGUMENTS, FileOptions, Layout, check_output, open_guide
from ._model_checks import CHECKSUM, check_by_use, checksum
from ._model_embedding import _embed_of, probe_of, probe_vectors, use_embedding
from ._model_state import decode, encode
from ._seen_rows import SEEN_ROWS, SeenRows
from ._tagger import Tagger

FORMAT = 2
_DOCUMENT, _PROBE = "model.json", "embedding_probe"
# In bytes, once unpacked.
_LARGEST_DOCUMENT = 2**30
_LARGEST_MODEL = 2**35


def save_model(
    model: PropensityClassifier, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a fitted classifier, with its encoder and label names, to a model file.

    Unlike a pickle, the file holds only numbers and text, so loading it runs no code from it.
    It holds no training row, and no word or category that only one row has. It does hold the
    other words and categories, the names of columns and tags, and weights learned from the rows.

    Parameters
    ----------
    model : PropensityClassifier
        Fitted with the default ``estimator``, by this release or a later one.
    path : path
        The file to write, by custom with the suffix ``.skml``.
    overwrite : bool, default=False
        Whether to replace an existing file.

    See Also
    --------
    load_model : Read the file.
    train : Fit to a data file and save, in one step.

    Notes
    -----
    :func:`predict` takes this file too. It finds a frame's columns by name, and a matrix's by
    position. For a list of texts it takes the column ``text``, or else the only column of text. A
    tag that only one or two rows have keeps no linear weights on vectors, which would tell too much
    of those rows.
    """
    if type(model) not in (PropensityClassifier, Tagger):
        raise TypeError(
            f"save_model takes a PropensityClassifier, not a {type(model).__name__}. "
            "Use pickle for other estimators."
        )
    check_is_fitted(model)
    if not hasattr(model, "quality_"):
        raise ValueError(
            f"This model is from release {model.package_version_}, and holds training rows, which "
            "a model file no longer may. Fit it again, or keep the file or pickle that it is from."
        )
    path = Path(path).expanduser()
    check_output(path, overwrite=overwrite)
    write_model(model if isinstance(model, Tagger) else tagger_of(model, None), path)


def load_model(
    path: str | os.PathLike[str],
    *,
    embed: str | None = None,
    guide: Any = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> Tagger:
    """Read a model file. This runs no code from the file, and downloads nothing but ``embed``.

    Parameters
    ----------
    path : path
        A file that :func:`train` or :func:`save_model` wrote.
    embed : str, optional
        If the classifier was trained with a sentence-transformers model, that model's name or
        folder. You have to name it, so that a file never decides what is downloaded and run.
    guide : path, DataFrame or dict, optional
        The file has its own guide. Give today's, and a model that learned with another is refused.
    decimal : {".", ","}, optional
        The decimal mark in new rows. By default their own cells tell, or else the training file.
    date_order : {"day-first", "month-first"}, optional
        The same for dates such as ``01/02/2024``.

    Returns
    -------
    Tagger
        A fitted classifier that also takes dicts and strings, and reads values as ``train`` did.

    See Also
    --------
    save_model : Write the file.
    predict : Tag the rows of a data file with it.

    Notes
    -----
    The embedding model may have another name than in training, but must give the same vectors. A
    file is refused if it unpacks to more than 32 GB, or its JSON to more than 1 GB, or if it is
    nested more than 100 levels deep. One of format 1 has no measured quality, and embeds only the
    beginning of a long text, as it did in training.
    """
    spelling = FileOptions(decimal=decimal, date_order=date_order)
    tagger = _read_model(Path(path).expanduser(), embed)
    if guide is not None:
        _require_guide(tagger, guide, path)
    tagger._spelling = {"decimal": spelling.decimal, "date_order": spelling.date_order}
    return tagger


def _require_guide(tagger: Tagger, given: Any, path: str | os.PathLike[str]) -> None:
    own = as_guide(tagger.guide)
    names = [*tagger._labels, *own.aliases_of(tagger._labels)]
    if differing := own.differences(as_guide(open_guide(given), names)):
        tags = first_few(list(map(repr, differing)), 5)
        raise ValueError(
            f"{path} did not learn with this guide, which says something else of {tags}. "
            + with_options("Train it again with `guide=`, or leave that out to use it as it is.")
        )


def load_models(paths: Sequence[Path], embed: str | None) -> list[Tagger]:
    """Read model files of which only some may need the embedding model."""
    taggers = [_read_model(path, embed, may_need_none=True) for path in paths]
    if embed is not None and not any(map(_embed_of, taggers)):
        raise ValueError(with_options("No model needs an embedding model. Leave out `embed=`."))
    return taggers


def tagger_of(model: PropensityClassifier, layout: Layout | None) -> Tagger:
    """Return the model as a file will hold it: without what single training rows left in it."""
    tagger = Tagger._of(model, layout)
    tagger._forget_rows()
    return tagger


def write_model(tagger: Tagger, path: Path) -> None:
    """Write the model with the layout of the file that it was trained on, if there was one."""
    with atomic_file(path) as file, _new_archive(file) as archive:

        def store(array: Array) -> str:
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            return name

        document = {
            "format": FORMAT,
            "written_by": __version__,
            "layout": tagger._layout,
            "classifier": encode(tagger._classifier(), store),
            _PROBE: probe_of(tagger),
        }
        document[CHECKSUM] = checksum(document, archive.filelist)
        with archive.open(_DOCUMENT, "w", force_zip64=True) as member:
            member.write(json.dumps(document).encode("ascii"))


def _read_model(path: Path, embed: str | None, may_need_none: bool = False) -> Tagger:
    with path.open("rb") as file:
        with _reporting_damage(path):
            archive = zipfile.ZipFile(file)
        _check_size(archive, path)
        with _reporting_damage(path):
            document = _read_document(archive)
            is_later = document["format"] > FORMAT
        if is_later:
            raise ValueError(
                f"{path} has model format {document['format']}, from a later version of "
                f"skml_weaklabel. Version {__version__} reads up to {FORMAT}. Upgrade it."
            )
        with _reporting_damage(path):
            model, layout = _read_classifier(archive, document), document["layout"]
    if may_need_none and _embed_of(model) is None:
        embed = None
    use_embedding(model, embed, document.get(_PROBE), path)
    if CHECKSUM not in document:
        if embed is not None:
            probe_vectors(embed)  # One that cannot be loaded is no fault of the file.
        with _reporting_damage(path):
            check_by_use(model, layout)
            if layout is not None and document["format"] > 1:
                _check_parts_for_evaluate(layout)
    return Tagger._of(model, layout)


def _check_parts_for_evaluate(layout: Layout) -> None:
    if not SeenRows.restored(layout[SEEN_ROWS]).table:
        raise ValueError("its record of the training rows is empty")
    if not isinstance(layout[LABEL_ARGUMENTS], dict):
        raise ValueError("its layout does not say how the labels were read")


def _new_archive(file: IO[bytes]) -> zipfile.ZipFile:
    # Its open gives members a fixed date, so the same model gives the same bytes. The usual level
    # would take five times as long, to save 3%.
    return zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=4)


def _read_document(archive: zipfile.ZipFile) -> dict[str, Any]:
    # Only these are unpacked piece by piece, and so never past their declared size.
    for entry in archive.infolist():
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{entry.filename} is compressed in another way than deflate")
    with archive.open(_DOCUMENT) as member:
        return json.loads(member.read(archive.getinfo(_DOCUMENT).file_size))


def _read_classifier(archive: zipfile.ZipFile, document: dict[str, Any]) -> PropensityClassifier:
    unread = {entry.filename: entry for entry in archive.infolist() if entry.filename != _DOCUMENT}
    arrays = [entry for name, entry in unread.items() if name.endswith(".npy")]
    if CHECKSUM in document and document[CHECKSUM] != checksum(document, arrays):
        raise ValueError("a part was changed or removed after it was written")

    def fetch(name: str) -> Array:
        # Each is read once, or a small file could ask for any amount of memory.
        with archive.open(unread.pop(name)) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            # The archive's checksum is compared only at the member's end.
            if member.read(1):
                raise ValueError(f"{name} is longer than its array")
        return array

    model = decode(document["classifier"], fetch)
    if not isinstance(model, PropensityClassifier) or not hasattr(model, "classes_"):
        raise ValueError("it holds no fitted classifier")
    return model


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except LaterReleaseError:
        raise
    except Exception as error:  # A part of the wrong kind fails in whichever library gets it.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ValueError(
            f"{path} is damaged, or is not a model file ({cause[:200]}). "
            "The model comes before the data file. Copy it again, or make a new one with train."
        ) from error


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    if sizes.get(_DOCUMENT, 0) > _LARGEST_DOCUMENT or sum(sizes.values()) > _LARGEST_MODEL:
        raise ValueError(
            f"{path} unpacks to more than a model file may hold: {_LARGEST_MODEL >> 30} GB, of "
            f"which {_LARGEST_DOCUMENT >> 30} GB of JSON. Copy it again, or train on fewer rows."
        )
