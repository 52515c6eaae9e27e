"""Compiled code is kept on disk, and a damaged copy of it does no harm."""

import runpy

import numba
import pytest

from skml_weaklabel.propensity import _compiled

SOURCE = """
from skml_weaklabel.propensity._compiled import compiled

@compiled
def twice(number):
    return 2 * number
"""
DAMAGES = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
}


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_compiled_and_stored_again(suffix, damage, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "doubling.py").write_text(SOURCE)

    def comes_from_disk():
        twice = runpy.run_module("doubling")["twice"]
        assert twice(21) == 42
        return bool(twice.stats.cache_hits)

    assert [comes_from_disk(), comes_from_disk()] == [False, True]
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [comes_from_disk(), comes_from_disk()] == [False, True]


def test_compiling_is_announced_once_and_loading_never(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "doubling.py").write_text(SOURCE)

    def lines_of_a_new_process():
        _compiled._announce_compiling.cache_clear()
        caplog.clear()
        twice = runpy.run_module("doubling")["twice"]
        assert (twice(21), twice(0.5)) == (42, 1)
        return caplog.messages

    (line,) = lines_of_a_new_process()
    assert "compiling" in line
    assert lines_of_a_new_process() == []
