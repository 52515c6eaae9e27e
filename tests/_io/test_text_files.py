import bz2
import gzip
import lzma
import warnings

import pytest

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


CODE_PAGES = [
    ("cp1250", "Łańcuch spada na najwyższym biegu", "Przednie światło już nie świeci"),
    ("cp1250", "Řetěz přeskakuje při řazení", "Přední světlo vůbec nesvítí"),
    ("cp1251", "Цепь проскакивает на высшей передаче", "Передняя фара не горит"),
    ("cp1252", "La chaîne saute à chaque côte", "Le feu arrière reste éteint"),
    ("cp1252", "Die Kette springt über", "Das Rücklicht ist “kaputt”, für 5 €"),
    ("cp1253", "Η αλυσίδα πηδάει στην ανηφόρα", "Το μπροστινό φως δεν ανάβει"),  # noqa: RUF001
    ("cp1254", "Zincir yokuşta sürekli atıyor", "Ön ışık çalışmıyor, değiştirin"),  # noqa: RUF001
    ("cp1255", "השרשרת קופצת בהילוך הגבוה", "הפנס הקדמי לא נדלק"),
    ("cp1256", "السلسلة تقفز عند صعود التل", "المصباح الأمامي لا يعمل"),
    ("cp1257", "Grandinė šokinėja važiuojant į kalną", "Priekinis žibintas nešviečia"),
    ("cp1258", "Xi\u0301ch bi\u0323 tuô\u0323t khi lên dô\u0301c", "Đèn trươ\u0301c không sáng"),
    ("cp874", "โซ่หลุดเวลาขึ้นเขา", "ไฟหน้าไม่ติดเลย"),
    ("cp932", "坂道でチェーンが外れる", "前のライト①がつかない"),
    ("cp936", "上坡的时候链条会打滑", "前面的车灯不亮了"),
    ("cp949", "오르막에서 체인이 빠집니다", "앞쪽 전등이 켜지지 않습니다"),
    ("cp950", "上坡的時候鏈條會打滑\uff5e", "前面的車燈不亮了"),
]


@pytest.mark.parametrize("codec, first, second", CODE_PAGES, ids=[row[0] for row in CODE_PAGES])
def test_the_code_pages_of_excel_are_read_without_a_notice(path, codec, first, second):
    text = f"text;tags\r\n{first};a|b\r\n{second};b\r\n"
    path.write_bytes(text.encode(codec))
    with warnings.catch_warnings(action="error"):
        assert read(path) == text


def test_a_stated_encoding_wins(path):
    path.write_bytes("café".encode())
    assert (read(path), read(path, "cp1252")) == ("café", "cafÃ©")


@pytest.mark.parametrize("offset", [15_999, 16_000, 2**14 - 1, 199_999, 2**19 - 1, 1_200_000])
def test_utf_8_is_read_however_late_it_shows(path, offset):
    text = ("plain row\n" * 120_000)[:offset] + "Łódź\n"
    path.write_bytes(text.encode())
    assert read(path) == text


@pytest.mark.parametrize("codec, word", [("cp1252", "café"), ("cp1251", "цепь")])
def test_a_code_page_that_shows_late_is_never_guessed(path, codec, word):
    text = "1,2.5,a|b\n" * 2000 + word
    path.write_bytes(text.encode(codec))
    with pytest.raises(ValueError, match=r"line 2001: .* state the encoding"):
        read(path)
    assert read(path, codec) == text


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1251"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("n_rows", [5, 60_000])
def test_a_nul_is_located(path, codec, ending, n_rows):
    lines = ["text,tags", *["цепь,a"] * n_rows, "abc\0d,b", ""]
    path.write_bytes(ending.join(lines).encode(codec))
    with pytest.raises(ValueError, match=f"line {n_rows + 2}: character 4 .* NUL") as refusal:
        read(path)
    assert "encoding" not in refusal.value.cause


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("limit", ["decompressed_size", "line_length"])
def test_a_reader_gets_nothing_of_a_file_past_a_limit(path, compress, limit):
    path.write_bytes(compress(b"a,b\n" * 300_000 + b"c" * 1_500_000))
    source = Source(path, FileLimits(**{limit: 1_400_000}), "utf-8")
    with pytest.raises(ValueError, match=r"file\.txt.*past the limit of 1,400,000"):
        next(source.lines())


def test_the_binary_stream_is_unpacked_and_measured(path):
    path.write_bytes(gzip.compress(b"a,b\n" * 99))
    with Source(path, None).binary() as stream:
        assert stream.read() == b"a,b\n" * 99
    small = Source(path, FileLimits(decompressed_size=395))
    with pytest.raises(ValueError, match="past the limit"), small.binary():
        pass


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text", ["plain row\n" * 120_000 + "café\n", "a" + "é, déjà\n" * 60_000], ids=["late", "long"]
)
def test_large_files(path, codec, text):
    path.write_bytes(text.encode(codec))
    assert file_encoding(path) == Encoding(codec)


@pytest.mark.parametrize("text", ["", "a,b\n1,2\n", "ID3,b\n1,2\n", "a\n+AOk- ~{ab~}\n"])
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
