"""Memory follows the stored values, and a file past a limit is refused before it is all read."""

import gzip
import io
import tracemalloc
from contextlib import contextmanager

import pytest

from skml_weaklabel._io import source
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import FileError, FileLimits, load, load_arff, save_arff
from skml_weaklabel.workflows import describe

from .test_reading import arff

REALS = [f"x{i} real" for i in range(6)]


@contextmanager
def at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 10**6
    finally:
        tracemalloc.stop()


def test_a_wide_nominal_in_dense_rows_is_never_dense(tmp_path):
    values = ",".join(f"v{i}" for i in range(3000))
    text = arff(["y {0,1}", f"x {{{values}}}"], [f"1,v{i % 3000}" for i in range(5000)])
    with at_most(20):  # The dense matrix takes 120 MB.
        data = load_arff(io.StringIO(text), sparse=True)
        save_arff(data, tmp_path / "out.arff", "meka")
    for X in (data.X, load_arff(tmp_path / "out.arff").X):
        assert X.shape == (5000, 3000) and X.indices.tolist() == [i % 3000 for i in range(5000)]


def test_describing_many_labels_keeps_them_sparse(tmp_path):
    attributes = [*(f"y{i} {{0,1}}" for i in range(6000)), "x real"]
    rows = [f"{{{i % 6000} 1,6000 2}}" for i in range(20_000)]
    (tmp_path / "wide.arff").write_text(arff(attributes, rows, "'r: -C 6000'"))
    with at_most(40):  # Dense labels take 120 MB as bytes.
        statistics = describe(tmp_path / "wide.arff").statistics
    assert (statistics["cardinality"], statistics["distinct_label_sets"]) == (1, 6000)


@pytest.mark.parametrize("row", ["{}1", "{{{}1}}"], ids=["dense", "sparse"])
def test_a_row_of_millions_of_values_is_not_split(row):
    text = arff(["y {0,1}", "x real"], [row.format("1," * 2_000_000)])
    file = io.BytesIO(gzip.compress(text.encode(), 1))
    with at_most(25), pytest.raises(FileError, match="line 5: the row has far more values"):
        load_arff(file)


@pytest.mark.parametrize("line", ["% a comment\n", " \n", "@attribute a%d real\n"])
def test_an_endless_header_is_refused(line, monkeypatch):
    def endless(self):
        yield "@relation r\n"
        for start in range(0, 10_000, 100):
            yield "".join(line.replace("%d", str(i)) for i in range(start, start + 100))
        pytest.fail("The file was read far past the limit.")

    monkeypatch.setattr(source.Source, "text_chunks", endless)
    with pytest.raises(FileError, match="past the limit of 500"):
        load_arff("endless.arff", limits=FileLimits(attributes=500, header_comments=500))


@pytest.mark.parametrize("limit", ["header_comments", "attributes"])
def test_a_command_names_the_flag(tmp_path, capsys, limit):
    (tmp_path / "a.arff").write_text("% a comment\n" + arff(["y {0,1}", "x real"], ["1,2"]))
    assert main(["describe", str(tmp_path / "a.arff"), "--limit", f"{limit}=1"]) != 0
    assert f"--limit {limit}=N" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("attributes", "rows", "way_out"),
    [
        (["x {a,b,c,d,e,f}"], ["1,a"] * 4, {"sparse": True}),
        (
            ["s string", *(f"x{i} real" for i in range(6))],
            ["{1 'a few words'}"] * 4,
            {"ignore": "s"},
        ),
        (["x real"], ["1,2"] * 10 + ["a fault that is never reached"], None),
        (["x {a,b,c,d,e,f}"], ["{1 ?}"] * 4, None),
    ],
)
def test_dense_cells_are_limited_wherever_they_arise(tmp_path, attributes, rows, way_out):
    (file := tmp_path / "a.arff").write_text(arff(["y {0,1}", *attributes], rows))
    text = {"text": "s"} if "s string" in attributes else {}
    with pytest.raises(
        FileError, match=f"limit of 20 on cells.*{next(iter(way_out or ['raise']))}"
    ):
        load(file, limits=FileLimits(cells=20), **text)
    if way_out:
        assert len(load(file, limits=FileLimits(cells=20), **way_out).y) == 4


@pytest.mark.parametrize(
    ("attributes", "row", "options", "way_out"),
    [
        (["x {a,b,c,d,e,f}"], "1,a", {}, "sparse=True"),
        (["s string", *REALS], "{1 'a few words'}", {}, "'s' in ignore="),
        (REALS, "{0 1}", {"label_count": 6}, "sparse_labels=True"),
        (REALS, "{6 ?}", {"label_count": 6, "sparse_labels": "auto"}, "'positive_only'"),
    ],
)
def test_too_many_cells_are_refused_before_the_last_row(
    tmp_path, attributes, row, options, way_out
):
    rows = [row] * 1000 + ["{'a fault'}" if "{" in row else "a,fault"]
    (file := tmp_path / "a.arff").write_text(arff(["y {0,1}", *attributes], rows))
    with pytest.raises(FileError, match=f"on cells.*{way_out}"):
        load(file, limits=FileLimits(cells=5000), **options)


@pytest.mark.parametrize("values", ["a,b,c,d,e,f", "a b c d e f g h i j k l m n o p"])
def test_the_values_of_nominals_count_as_attributes(values):
    text = arff(["y {0,1}", f"u {{{values}}}", f"v {{{values}}}"], ["1,a,a"])
    with pytest.raises(FileError, match="limit of 10 on attributes"):
        load_arff(io.StringIO(text), limits=FileLimits(attributes=10))
