"""Where a command may write, and what it prints into a narrow encoding."""

import io
import os
import sys
import tempfile
from pathlib import Path

import pytest

from skml_weaklabel._io.writing import atomic_file, write_text
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, save_arff

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and user ids")


@pytest.fixture
def folder(tmp_path, monkeypatch, weak):
    monkeypatch.chdir(tmp_path)
    X, y = weak[0][:60], weak[1][:60, :3]
    save_arff(Dataset(X, y, label_names=["日本語", "b", "c"]), "q.arff")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("victim", ["q.arff", "q.xml", "other"])
@pytest.mark.parametrize(
    "command",
    [
        "recover q.arff --answers other",
        "recover q.arff --xml other",
        "suggest q.arff --answers other",
        "audit q.arff --answers other",
        "train q.arff --xml other",
        "predict other q.arff",
    ],
)
def test_no_output_replaces_an_input(folder, command, victim, link, capsys):
    Path("other").write_bytes(Path("q.xml").read_bytes())
    is_in_place = command.startswith("recover") and victim == "q.arff"
    # In place is allowed, so there the link is the label file that goes beside the output.
    link(victim, "out.html.xml" if is_in_place else "out.html")
    before = contents(folder)
    assert main([*command.split(), "-o", f"../{folder.name}/out.html", "--force"]) == 1
    assert "out.html" in capsys.readouterr().err and contents(folder) == before


@pytest.mark.parametrize("flags", ["-o q.xml", "--label-count 2 -o q"])
def test_recover_keeps_the_label_file_and_still_works_in_place(folder, flags):
    before = contents(folder)
    assert main(["recover", "q.arff", *flags.split(), "--force"]) == 1
    assert contents(folder) == before
    assert main(["recover", "q.arff", "-o", "q.arff", "--force", "--method", "mcwd"]) == 0
    changed = [path.name for path, now in contents(folder).items() if now != before[path]]
    assert changed == ["q.arff"]


def test_a_read_only_file_is_refused(folder, capsys):
    Path("out.arff").write_text("kept")
    Path("out.arff").chmod(0o444)
    assert main(["recover", "q.arff", "-o", "out.arff", "--force"]) == 1
    assert "out.arff is read-only" in capsys.readouterr().err
    assert Path("out.arff").read_text() == "kept"


@posix_only
@pytest.mark.parametrize("is_foreseen", [True, False])
def test_an_unwritable_folder_is_reported_by_the_users_path(is_foreseen, monkeypatch):
    if not is_foreseen:
        monkeypatch.setattr(os, "access", lambda *_: True)
    is_root = os.getuid() == 0
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o555)
        if is_root:  # Permissions do not bind root, so be nobody for a moment.
            os.setresuid(65534, 65534, 0)
        try:
            with pytest.raises(PermissionError) as caught:
                write_text(Path(name, "out.csv"), "text")
        finally:
            if is_root:
                os.setresuid(0, 0, 0)
    assert f"{name}/out.csv" in str(caught.value) and ".tmp" not in str(caught.value)


@posix_only
def test_a_pipe_gets_the_whole_output_or_nothing(folder):
    os.mkfifo("pipe.arff")
    reader = os.open("pipe.arff", os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(ZeroDivisionError), atomic_file(Path("pipe.arff")) as file:
        file.write(b"half")
        raise ZeroDivisionError
    for name in ("pipe.arff", "file.arff"):
        assert main(["recover", "q.arff", "-o", name, "--force"]) == 0
    with open(reader, "rb") as pipe:
        assert pipe.read() == Path("file.arff").read_bytes() and Path("pipe.arff").is_fifo()


def test_every_command_prints_into_cp1252(folder, monkeypatch):
    def printed(command):
        stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        assert main(command.split()) == 0
        return stream.buffer.getvalue()

    Path("日本語.csv").write_text("日本語,tags\n1.5,a\n2.5,b\n", encoding="utf-8")
    for command in (
        "describe 日本語.csv",
        "recover q.arff -o 日本語.arff",
        "audit q.arff -o 日本語.html",
        "train q.arff -o 日本語.skml",
        "predict 日本語.skml q.arff -o 日本語-tagged.arff",
        "compare 日本語.arff --methods ignore --repeats 1 --quiet",
    ):
        assert rb"\u65e5\u672c\u8a9e" in printed(command), command
    assert "日本語" in printed("suggest q.arff").decode("utf-8")
