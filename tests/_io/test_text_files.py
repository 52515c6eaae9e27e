import bz2
import gzip
import lzma
import warnings

import pytest

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel._io.limits import FileLimits
from skml_weaklabel._io.source import Source
from skml_weaklabel._io.text_files import Encoding, atomic_text

WESTERN = ["café", "naïve", "São Paulo", "€5", "“quoted”", "Größe", "£10", "½", "É", "µg", "plain"]
LAYOUTS = [
    "a,b\n{},1\n",
    "id;text;tags\r\n1;{};a|b\r\n",
    "@relation r\n@attribute '{}' numeric\n@attribute y {{0,1}}\n@data\n1,0\n",
]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.txt"


def read(path, encoding=None):
    source = Source(path, FileLimits(), encoding)
    with source.blamed():
        return "".join(source.lines())


def file_encoding(path):
    return Source(path, FileLimits()).encoding


@pytest.mark.parametrize("codec", UNICODE)
def test_short_unicode_files_are_read_without_a_notice(path, codec):
    for word in [*WESTERN, "日本語", "Привет", "Łódź", "😀"]:
        for layout in LAYOUTS:
            path.write_bytes(layout.format(word).encode(codec))
            with warnings.catch_warnings(action="error"):
                assert read(path) == layout.format(word)


@pytest.mark.parametrize("word", WESTERN[:-1])
def test_short_windows_files_are_read_with_a_notice(path, word):
    for layout in LAYOUTS:
        path.write_bytes(layout.format(word).encode("cp1252"))
        with pytest.warns(WeakLabelWarning, match=word.split()[0]):
            assert read(path) == layout.format(word)


def test_another_code_page_gets_a_notice_and_can_be_stated(path):
    path.write_bytes("town\nŁódź\n".encode("cp1250"))
    with pytest.warns(WeakLabelWarning, match="state the encoding"):
        read(path)
    assert read(path, "cp1250") == "town\nŁódź\n"


@pytest.mark.filterwarnings("ignore:.*Western European")
@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize(
    "text", ["plain row\n" * 120_000 + "café\n", "a" + "é, déjà\n" * 60_000], ids=["late", "long"]
)
def test_large_files(path, codec, text):
    path.write_bytes(text.encode(codec))
    assert file_encoding(path) == Encoding(codec)


@pytest.mark.parametrize("text", ["", "a,b\n1,2\n", "a\n\x01\x02\x1b\n", "a\n+AOk- ~{ab~}\n"])
def test_ascii_counts_as_utf_8(path, text):
    path.write_bytes(text.encode())
    assert file_encoding(path) == Encoding("utf-8")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("suffix, module", [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_a_copy_has_the_same_bytes(path, codec, mark, suffix, module):
    content = f"{mark}name\r\ncafé\n".encode(codec)
    path.write_bytes(module.compress(content))
    source = Source(path, FileLimits(), None if mark else codec)
    with atomic_text(path.with_suffix(suffix), source.encoding) as copy:
        assert copy.write("".join(source.lines())) == len("name\r\ncafé\n")
    assert module.decompress(path.with_suffix(suffix).read_bytes()) == content


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_file_cut_short(path, module):
    path.write_bytes(module.compress(b"a,b\n" * 99)[:-9])
    with pytest.raises(ValueError, match=r"file\.txt: the file is damaged or cut short"):
        read(path)


def test_a_wrong_encoding(path):
    path.write_bytes(b"caf\xe9 noir")
    with pytest.raises(ValueError, match=r"not valid utf-8 near 'caf. noir'"):
        read(path, "utf8")
    for name in ["klingon", "hex"]:
        with pytest.raises(ValueError, match="not a text encoding"):
            read(path, name)


def test_text_that_the_encoding_cannot_hold_writes_nothing(path):
    with pytest.raises(ValueError, match="'日本'"), atomic_text(path, Encoding("cp1252")) as file:
        file.write("a 日本")
    assert not list(path.parent.iterdir())
