"""The files that a release wrote still open, and hold what was recorded with them."""

import pytest

from skml_weaklabel import __version__

from ..stored_files import FORMATS, read_sample, write_sample
from ..stored_samples import STORED, special_cases
from .test_pickles import require_its_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::skml_weaklabel.WeakLabelWarning")


def flat(value, place=""):
    if not isinstance(value, dict | list) or not value:
        return {place: repr(value) if isinstance(value, dict | list) else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in flat(item, f"{place}/{key}").items()}


def check(folder, scratch):
    for path in folder.glob("*.pickle.xz"):
        require_its_sklearn(path.name)
    found, expected = read_sample(folder, scratch)
    # Float32 sums depend on the processor.
    assert flat(found) == pytest.approx(flat(expected), abs=1e-4, nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder", sorted(STORED.glob("files-*/*/")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_the_files_of_each_release_hold_what_they_did(folder, tmp_path):
    check(folder, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.browser] * ("page" in name)) for name in FORMATS]
)
def test_todays_files_hold_what_went_into_them(name, tmp_path):
    write_sample(name, tmp_path / name)
    check(tmp_path / name, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "file"), [("vector-cache", "vectors.sqlite"), ("comparison", "comparison/runs/*")]
)
def test_a_file_that_is_passed_over_in_silence_is_noticed(name, file, tmp_path):
    write_sample(name, tmp_path / name)
    next((tmp_path / name).glob(file)).write_text("unreadable")
    with pytest.raises(AssertionError):
        check(tmp_path / name, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif("dev" in __version__, reason="only a release is recorded")
def test_this_release_is_recorded():
    wanted = [
        f"examples-{__version__}.json",
        f"datasets-{__version__}.pickle.xz",
        f"estimators-{__version__}-*",
        *(f"case-{name}-{__version__}-*" for name, _ in special_cases()),
        *(f"files-{__version__}/{name}" for name in FORMATS),
    ]
    absent = [pattern for pattern in wanted if not any(STORED.glob(pattern))]
    assert not absent, "Run python -m tests.record_release, and commit its files."
