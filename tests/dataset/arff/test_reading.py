import bz2
import gzip
import io
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel._io import source
from skml_weaklabel.dataset import FileError, FileLimits, describe, load_arff

from ... import real_data

CASES = Path(__file__).parent / "cases"
NAN = np.nan


def arff(attributes, rows, relation="'r: -C 1'"):
    lines = [f"@relation {relation}", *(f"@attribute {a}" for a in attributes), "@data", *rows]
    return "\n".join(lines) + "\n"


def read(attributes, rows, **arguments):
    return load_arff(io.StringIO(arff(["y {0,1}", *attributes], rows)), **arguments)


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
@pytest.mark.parametrize("chunk_bytes", [5, 2**19])
def test_case(case, chunk_bytes, monkeypatch):
    monkeypatch.setattr(source, "_CHUNK_BYTES", chunk_bytes)
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    if "error" in expected:
        with pytest.raises(FileError) as caught:
            load_arff(case / expected["file"])
        error = pickle.loads(pickle.dumps(caught.value))
        assert expected["file"] in str(error) and "\n" not in str(error)
        assert expected["error"]["line"] in (None, error.line)
        assert all(word.lower() in error.cause.lower() for word in expected["error"]["mentions"])
        return
    data = load_arff(case / expected["file"], **expected.get("arguments", {}))
    assert data.label_names == expected["label_names"]
    np.testing.assert_array_equal(data.y, np.array(expected["labels"], dtype=float))
    for name, values in expected["numeric_features"].items():
        column = to_dense(data.X)[:, data.feature_names.index(name)]
        np.testing.assert_array_equal(column, np.array(values, dtype=float))


def test_garbled_label_names_point_to_the_encoding():
    with pytest.raises(FileError, match=r"'mûrier', but no .* state the file's encoding"):
        load_arff(CASES / "latin1/data.arff", encoding="cp1250")


@pytest.mark.parametrize(
    ("stem", "rows", "attributes", "labels", "cardinality"),
    [
        ("flags/flags", 194, 19, 7, 3.392),
        ("emotions/emotions", 593, 72, 6, 1.868),
        ("cal500/cal500", 502, 68, 174, 26.044),
        ("yeast/yeast", 2417, 103, 14, 4.237),
        ("genbase/genbase", 662, 1186, 27, 1.252),
        ("medical/medical", 978, 1449, 45, 1.245),
        ("enron/enron", 1702, 1001, 53, 3.378),
        ("corel5k/Corel5k-sparse", 5000, 499, 374, 3.522),
        ("bibtex/bibtex", 7395, 1836, 159, 2.402),
        ("delicious/delicious", 16105, 500, 983, 19.020),
        ("tmc2007/tmc2007-500", 28596, 500, 22, 2.158),
        ("mediamill/mediamill_small", 2500, 120, 101, 4.353),
        ("meka/Music", 592, 71, 6, 1.870),
        ("meka/Music_missing_classes", 592, 71, 6, 0),
        ("meka/Enron", 1702, 1001, 53, 3.378),
        ("meka/Imdb", 120919, 1001, 28, 2.000),
    ],
)
@pytest.mark.slow
def test_real_sets_load_from_their_path_alone(stem, rows, attributes, labels, cardinality):
    with warnings.catch_warnings(action="error"):
        data = load_arff(real_data.data_file(stem))
    assert len(data.identifiers) == ("genbase" in stem)
    assert data.y.shape == (rows, labels)
    assert len(data._origin.features) + len(data.identifiers) == attributes
    assert describe(data)["cardinality"] == pytest.approx(cardinality, abs=6e-4)


@pytest.mark.parametrize(
    ("name", "rows", "labels"),
    [
        ("birds", (322, 323), 19),
        ("scene", (1211, 1196), 6),
        ("flags", (129, 65), 7),
        ("emotions", (391, 202), 6),
    ],
)
def test_real_splits_share_their_columns(name, rows, labels):
    train = load_arff(real_data.data_file(f"{name}/{name}-train"))
    test = load_arff(real_data.data_file(f"{name}/{name}-test"), like=train)
    assert (train.y.shape, test.y.shape) == ((rows[0], labels), (rows[1], labels))
    assert train.feature_names == test.feature_names


@pytest.mark.slow
def test_traps_in_the_real_sets():
    assert all(name.startswith("Class-") for name in real_data.load("medical").label_names)
    assert "Swainson's Thrush" in real_data.load("birds").label_names
    assert any("\\'" in name for name in real_data.load("delicious").label_names)
    with pytest.raises(FileError, match="multi-target"):
        load_arff(real_data.data_file("meka/solar_flare"))


@pytest.mark.parametrize(
    "rows", [["1,NO,b,?,hi", "0,YES,a,x,?"], ["{0 1,1 NO,2 b,3 ?,4 hi}", "0 YES a x ?"]]
)
def test_nominals_and_strings(rows):
    data = read(["ok {YES,NO}", "two {a,b}", "three {x,y,z}", "note string"], rows)
    assert data.feature_names == ["ok", "two", "three=x", "three=y", "three=z"]
    np.testing.assert_array_equal(to_dense(data.X), [[0, 1, NAN, NAN, NAN], [1, 0, 1, 0, 0]])
    assert data.identifiers == {"note": ["hi", None]}
    assert sparse.issparse(data.X) == rows[0].startswith("{")


def test_omitted_sparse_values():
    data = read(["ok {YES,NO}", "three {x,y,z}", "note string"], ["{} {2.5}", "{}"])
    assert data.X.toarray().tolist() == [[1, 1, 0, 0]] * 2
    assert data.sample_weight.tolist() == [2.5, 1]


def test_escapes_count_inside_quotes_only():
    data = read(["s string"], [r"1,'a\tb\101\q\''", r"1,a\tb", "1,'?'", "1,it's"])
    assert data.identifiers["s"] == ["a\tbAq'", r"a\tb", "?", "it's"]


@pytest.mark.parametrize(
    ("pattern", "text", "seconds"),
    [
        ("", "1970-01-02T00:00:01", 86401),
        ('"dd MMM yyyy"', "02 Jan 1970", 86400),
        ('"yyyyMMdd h:mm a"', "19700101 1:00 PM", 46800),
        ('"yyyy-MM-dd HH:mm:ss.SSS Z"', "1970-01-01 01:00:00.250 +0100", 0.25),
        ("\"yyyy 'at' HH X\"", "1970 at 03 +02", 3600),
    ],
)
def test_dates_become_seconds(pattern, text, seconds):
    assert read([f"t date {pattern}"], [f"1,'{text}'"]).X.tolist() == [[seconds]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress])
def test_open_binary_files(encoding, compress):
    text = arff(["hé {0,1}", "x real"], ["1,2"])
    data = load_arff(io.BytesIO(compress(text.encode(encoding))))
    assert (data.label_names, data.X.tolist()) == (["hé"], [[2]])


def test_a_header_with_no_rows_is_valid():
    data = read(["x real", "c {a,b,c}"], [])
    assert (data.X.shape, data.y.shape, describe(data)["rows"]) == ((0, 4), (0, 1), 0)


@pytest.mark.parametrize(
    ("declared", "values", "asked", "y", "encoding"),
    [
        ("{0,1}", "1 0", None, [1, 0], "positive_only"),
        ("{0,1}", "1 0", "nan", [1, 0], "nan"),
        ("{0,1}", "1 0 ?", None, [1, 0, NAN], "nan"),
        ("{0,1}", "1 0 ?", "positive_only", [1, 0, NAN], "positive_only"),
        ("{-1,1}", "1 -1", None, [1, 0], "nan"),
        ("real", "1 0 -1", "signed", [1, NAN, 0], "nan"),
        ("real", "1 0 -1", "sentinel", [1, 0, NAN], "nan"),
    ],
)
def test_label_encodings(declared, values, asked, y, encoding):
    data = load_arff(io.StringIO(arff([f"y {declared}"], values.split())), label_encoding=asked)
    np.testing.assert_array_equal(data.y.ravel(), y)
    assert data.label_encoding == encoding


def test_ambiguous_numeric_labels_need_their_encoding():
    text = arff(["y real"], ["1", "0", "-1"])
    with pytest.raises(FileError, match=r"label_encoding='signed'.*label_encoding='sentinel'"):
        load_arff(io.StringIO(text))
    for encoding, y in [("signed", [1, NAN, 0]), ("sentinel", [1, 0, NAN])]:
        np.testing.assert_equal(load_arff(io.StringIO(text), label_encoding=encoding).y.ravel(), y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows, is_identifier", [(range(60), True), (range(9), False), ([0] * 60, False)]
)
def test_a_nominal_is_an_identifier_only_on_the_evidence_of_many_rows(rows, is_identifier):
    values = ",".join(f"v{i}" for i in range(60))
    data = read([f"name {{{values}}}"], [f"1,v{i}" for i in rows])
    assert (list(data.identifiers), data.X.shape[1]) == (
        (["name"], 0) if is_identifier else ([], 60)
    )


@pytest.mark.filterwarnings("error")
def test_mekas_count_is_trusted_unless_a_filter_may_have_moved_the_labels():
    def filtered(name, **arguments):
        relation = f"'r: -C 1-weka.filters.unsupervised.{name}-R1'"
        text = arff(["a {0,1}", "b {0,1}"], ["1,0"], relation)
        return load_arff(io.StringIO(text), **arguments).label_names

    assert filtered("instance.Randomize") == filtered("attribute.Normalize") == ["a"]
    with pytest.raises(FileError, match="label_count=1 and label_location='start'"):
        filtered("attribute.Reorder")
    assert filtered("attribute.Reorder", label_count=1, label_location="start") == ["a"]
    assert filtered("attribute.Reorder", label_names=["b"]) == ["b"]


def test_a_label_file_of_a_shorter_name_must_agree_with_mekas_count(tmp_path):
    file, xml = tmp_path / "ponds-big.arff", tmp_path / "ponds.xml"
    file.write_text(arff(["a {0,1}", "b {0,1}", "c {0,1}"], ["1,0,1"], "'r: -C -1'"))
    xml.write_text('<labels><label name="a"/><label name="b"/></labels>')
    with pytest.raises(FileError, match=r"pass xml='.*ponds\.xml' or label_count=1$"):
        load_arff(file)
    assert load_arff(file, xml=xml).label_names == ["a", "b"]
    assert load_arff(file, label_count=1).label_names == ["c"]


def test_arguments_win_over_the_file():
    path = CASES / "xml-hierarchy/data.arff"
    assert load_arff(path).hierarchy == {"frog": "animal", "newt": "animal"}
    assert load_arff(path, label_count=1).label_names == ["plant"]
    chosen = load_arff(path, label_names=["plant", "frog"], id_columns=["depth"], sparse=True)
    assert (chosen.label_names, chosen.X.shape) == (["frog", "plant"], (3, 3))
    assert chosen.identifiers == {"depth": [1.5, 0.25, 3]}
    with pytest.raises(ValueError, match="only one of"):
        load_arff(path, label_count=1, label_names=["frog"])


def test_like_recodes_nominals_or_says_how_the_headers_differ():
    train = read(["c {a,b,c}", "d {p,q}"], ["1,a,p"])
    for row in ("1,b,q", "{0 1}"):
        test = read(["c {b,a}", "d {q,p}"], [row], like=train)
        assert test.X.tolist() == [[0, 1, 0, 1]] and test.feature_names == train.feature_names
    for attributes, row, message in [
        (["c {a,z}", "d {p,q}"], "1,z,p", "'z' here"),
        (["c real", "d {p,q}"], "1,1,p", "numeric here and nominal there"),
        (["c {a,b,c}"], "1,a", "absent here and 'd' there"),
    ]:
        with pytest.raises(FileError, match=message):
            read(attributes, [row], like=train)


@pytest.mark.parametrize(
    ("attribute", "row", "line", "message"),
    [
        ("x real", "1,1_000", 5, "not a number"),
        ("x real", "1,1e999", 5, "fits a double"),
        ("x real", "1.0,1", 5, "'1.0' is not a value"),
        ("x real", "1,,", 5, "1 values for 2"),
        ("x real", "1,2,{-1}", 5, "weight"),
        ("x real", "{0 1,1}", 5, "pairs"),
        ("x real", "{0 1", 5, "closing brace"),
        ("x string", "1,'open", 5, "never closed"),
        ("x date", "1,2020-13-01T00:00:00", 5, "not a date"),
        ("x relational", "", 3, "multi-instance"),
        ("two words real", "", 3, "needs quotes"),
        ("x {a,a}", "", 3, "twice"),
    ],
)
def test_faults_name_their_line(attribute, row, line, message):
    with pytest.raises(FileError, match=f"line {line}: .*{message}"):
        read([attribute], [row])


def test_a_truncated_archive_is_refused():
    with pytest.raises(FileError, match="cut short"):
        load_arff(io.BytesIO(gzip.compress(arff(["y {0,1}"], ["1"] * 99).encode())[:-9]))


@pytest.mark.parametrize(
    "limit", [{"line_length": 22}, {"attributes": 5}, {"xml_depth": 1}, {"decompressed_size": 99}]
)
def test_limits(limit):
    with pytest.raises(FileError, match=f"FileLimits.{next(iter(limit))}"):
        load_arff(CASES / "xml-hierarchy/data.arff", limits=FileLimits(**limit))


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE l [<!ENTITY e "y">]><labels><label name="&e;"/></labels>', "entities"),
        ('<!DOCTYPE l [<!ENTITY e SYSTEM "absent.txt">]><labels>&e;</labels>', "entities"),
        ('<labels>\n<label name="y"></labels>', "line 2.*malformed"),
        ('<labels><label name="y"/><label name="y"/></labels>', "twice"),
        ("<labels><label/></labels>", "no name"),
        ("<labels/>", "no label"),
        ("<html/>", "<labels>"),
    ],
)
def test_bad_xml(xml, message):
    with pytest.raises(FileError, match=message):
        read([], ["1"], xml=io.StringIO(xml))
