"""Downloading Mulan's public data sets."""

import os
from dataclasses import replace
from pathlib import Path

from .._core.parameters import one_of
from .._io.cache import cache_folder
from ._arff import load_arff
from ._catalogue import CREDITS, MULAN_URL, SHA256
from ._dataset import Dataset

_RETRIES = 3


def fetch_dataset(
    name: str,
    *,
    subset: str = "all",
    data_home: str | os.PathLike[str] | None = None,
    mirror: str | None = None,
    download_if_missing: bool = True,
) -> Dataset:
    """Load a public Mulan data set, downloading it the first time.

    Files come from one fixed commit of Mulan's repository and are checked against their SHA-256
    on every call. Once they are cached, no network is needed. A download that fails is tried three
    more times.

    Parameters
    ----------
    name : str
        One of bibtex, birds, cal500, corel5k, delicious, emotions, enron, flags, genbase, medical,
        scene, tmc2007 or yeast.
    subset : {"all", "train", "test"}, default="all"
        Mulan's own split, for birds, emotions, flags and scene.
    data_home : path, optional
        The cache folder. By default ``$SKML_WEAKLABEL_CACHE``, or else the user's cache folder.
    mirror : str, optional
        A URL to use instead of Mulan's repository. It must serve ``MIRROR/yeast/yeast.arff``.
    download_if_missing : bool, default=True
        If false, a file that is absent from the cache, or damaged, is an error.

    Returns
    -------
    Dataset
        Its ``credit`` says whom to cite.

    See Also
    --------
    skml_weaklabel.dataset.make_digit_mosaics : A data set that needs no download.
    skml_weaklabel.load_arff : Load an ARFF file as a data set.
    """
    name = name.lower() if isinstance(name, str) else name
    one_of(*CREDITS).check("name", name)
    one_of("all", "train", "test").check("subset", subset)
    xml, first, *others = (
        _cached(name, file, data_home, mirror, download_if_missing) for file in _files(name, subset)
    )
    data = load_arff(first, xml=xml)
    for path in others:
        data = data.stack(load_arff(path, like=data))
    return replace(data, name=name, credit=CREDITS[name])


def _files(name: str, subset: str) -> list[str]:
    """Return the set's XML file, then the ARFF files that make up ``subset``."""
    own = SHA256[name]
    xml = [file for file in own if file.endswith(".xml")]
    parts = {part: [f for f in own if f.endswith(f"-{part}.arff")] for part in ("train", "test")}
    both = parts["train"] + parts["test"]
    whole = [file for file in own if file not in xml + both]
    chosen = whole or both if subset == "all" else parts[subset]
    if not chosen:
        raise ValueError(f"{name} comes with no {subset} part here. Use subset='all' and split it.")
    return xml + chosen


def _cached(
    name: str,
    file: str,
    data_home: str | os.PathLike[str] | None,
    mirror: str | None,
    download: bool,
) -> Path:
    import pooch  # It loads an HTTP stack that nothing else needs.

    home = data_home or cache_folder()
    path, digest = Path(home).expanduser() / name / file, SHA256[name][file]
    if path.is_file() and pooch.file_hash(str(path)) == digest:
        return path
    if not download:
        raise FileNotFoundError(f"{path} is absent or damaged. Allow download_if_missing.")
    url = f"{(mirror or MULAN_URL).rstrip('/')}/{name}/{file}"
    cache = pooch.Pooch(path.parent, "", {file: digest}, {file: url}, retry_if_failed=_RETRIES)
    try:
        cache.fetch(file)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not fetch {url}, and nothing of it was kept. Try again, or pass another "
            f"mirror. The cause: {error}"
        ) from error
    return path
