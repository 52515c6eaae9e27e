"""How soon input past a limit is refused, under a 2 GB cap on memory. It needs Linux.

    python -m tests.benchmarks.limits [WORD ...]

With words, only the cases whose names hold one of them run. To add a case, write a function that
makes a file in a folder and returns a command's arguments, and decorate it with ``case``.
"""

import bz2
import gzip
import json
import lzma
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse
from scipy.io import savemat

from skml_weaklabel.dataset import FileLimits

from .measuring import in_a_new_process, show, thread_limits

LIMITS = FileLimits()
MEMORY_CAP, MOST_SECONDS = 2 * 10**9, 60
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
# Two classes of matrix, as a MATLAB file numbers them.
DOUBLE, LOGICAL = 6, 0x209
#: For each name, what makes the input, and words that its refusal must hold.
CASES = {}


def case(words, suffixes=("",)):
    """Register a case. With ``suffixes`` there is one for each, which it gets as ``suffix``."""

    def register(make):
        for suffix in suffixes:
            own = partial(make, suffix=suffix) if suffix else make
            CASES[f"{make.__name__.replace('_', ' ')} {suffix}".strip()] = own, words
        return make

    return register


def repeated(path, start, piece, count, end=""):
    """Write ``piece`` over ``count`` times. Compressed streams can be joined, which is quick."""
    compress = COMPRESSORS.get(path.suffix, bytes)
    per_block = min(count, max(1, 2**22 // len(piece)))
    block = compress((piece * per_block).encode())
    with path.open("wb") as file:
        file.write(compress(start.encode()))
        file.writelines([block] * (count // per_block))
        file.write(compress((piece * (count % per_block + 1) + end).encode()))
    return path


def past_the_size(path, start, line):
    return repeated(path, start, line, LIMITS.decompressed_size // len(line))


def arff_header(*declarations, n_labels=1):
    labels = [f"y{i} {{0,1}}" for i in range(n_labels)]
    attributes = "".join(f"@attribute {each}\n" for each in [*labels, *declarations])
    return f"@relation 'r: -C {n_labels}'\n{attributes}@data\n"


def numbers(count):
    return [f"x{i} real" for i in range(count)]


def nominal(count):
    return "c {" + ",".join(f"v{i}" for i in range(count)) + "}"


@case("decompressed size", COMPRESSORS)
def arff_size(folder, suffix):
    row = "1" + ",0.123456789012345678" * 20 + "\n"
    return "describe", past_the_size(folder / f"a.arff{suffix}", arff_header(*numbers(20)), row)


@case("line length")
def arff_line(folder):
    return "describe", repeated(folder / "a.arff.gz", arff_header(), "1,", 4 * 10**8)


@case("attributes")
def arff_attributes(folder):
    (folder / "a.arff").write_text(arff_header(*numbers(LIMITS.attributes)))
    return "describe", folder / "a.arff"


@case("attributes")
def arff_nominal_values(folder):
    start = "@relation r\n@attribute c {"
    return "describe", repeated(folder / "a.arff.gz", start, "v ", 3 * 10**7, "}\n@data\n")


@case("header comments")
def arff_comments(folder):
    return "describe", repeated(folder / "a.arff.gz", "", "%\n", 5 * 10**8)


@case("rows")
def arff_rows(folder):
    return "describe", repeated(folder / "a.arff.gz", arff_header("x real"), "1,1\n", 25 * 10**7)


@case("cells")
def arff_cells(folder):
    header, row = arff_header(*numbers(99)), "1" + ",1" * 99 + "\n"
    return "describe", repeated(folder / "a.arff.gz", header, row, LIMITS.cells // 100)


@case("cells")
def arff_cells_of_a_nominal(folder):
    header = arff_header(nominal(40), "s string")
    return "describe", repeated(folder / "a.arff.gz", header, "1,v0,a\n", LIMITS.rows - 9)


@case("cells")
def arff_cells_beside_text(folder):
    header, row = arff_header("s string", *numbers(10**4)), "{0 1,1 'a few words'}\n"
    return "describe", repeated(folder / "a.arff.gz", header, row, 10**6)


@case("cells")
def arff_unknown_labels(folder):
    header = arff_header("x real", n_labels=10**4)
    return "describe", repeated(folder / "a.arff.gz", header, "{0 1,1 ?}\n", LIMITS.rows - 9)


@case("xml_depth")
def clus_depth(folder):
    path = "/".join(["a"] * 10**6)
    text = f"@relation r\n@attribute x real\n@attribute c hierarchical {path}\n@data\n1,{path}\n"
    (folder / "a.arff").write_text(text)
    return "describe", folder / "a.arff"


def with_xml(folder, xml):
    (folder / "a.arff").write_text(arff_header("x real") + "1,1\n")
    return "describe", folder / "a.arff", "--xml", xml


@case("xml depth")
def xml_depth(folder):
    (folder / "l.xml").write_text("<labels>" + "".join(f'<label name="{i}">' for i in range(10**6)))
    return with_xml(folder, folder / "l.xml")


@case("attributes")
def xml_labels(folder):
    labels = (f'<label name="{i}"/>' for i in range(LIMITS.attributes + 1))
    (folder / "l.xml").write_text("<labels>" + "".join(labels))
    return with_xml(folder, folder / "l.xml")


@case("header comments")
def xml_comment(folder):
    return with_xml(folder, repeated(folder / "l.xml.gz", "<labels><!--", "a ", 4 * 10**8))


@case("decompressed size", COMPRESSORS)
def libsvm_size(folder, suffix):
    row = "0 " + " ".join(f"{i}:0.123456" for i in range(1, 30)) + "\n"
    return "describe", past_the_size(folder / f"a.svm{suffix}", "", row)


@case("line length")
def libsvm_line(folder):
    return "describe", repeated(folder / "a.svm.gz", "0 ", "1:1 ", 2 * 10**8)


@case("rows")
def libsvm_rows(folder):
    return "describe", repeated(folder / "a.svm.gz", "", "0 1:1\n", 15 * 10**7)


@case("attributes")
def libsvm_index_in_the_last_row(folder):
    row, last = "0 " + " ".join(f"{i}:1" for i in range(1, 21)) + "\n", "0 2000000000:1\n"
    return "describe", repeated(folder / "a.svm.gz", "", row, LIMITS.rows - 9, last)


@case("attributes")
def libsvm_labels(folder):
    rows = (",".join(map(str, range(i, i + 100))) for i in range(0, 10 * LIMITS.attributes, 100))
    (folder / "a.svm").write_text("".join(f"{row} 1:1\n" for row in rows))
    return "describe", folder / "a.svm"


def matlab_with(path, declared, n_zeros, kind=DOUBLE):
    """Write a sound pair, then a packed matrix of bytes that need not be in memory to be made."""
    savemat(path, {"X": np.eye(4, 3), "Y": np.eye(4, 2)})
    flags, shape = struct.pack("<4I", 6, 8, kind, 0), struct.pack("<4I", 5, 8, *declared)
    start = flags + shape + struct.pack("<2H4s2I", 1, 4, b"more", 2, n_zeros)
    packer = zlib.compressobj(1)
    parts = [packer.compress(struct.pack("<2I", 14, len(start) + n_zeros) + start)]
    parts += [packer.compress(bytes(2**20)) for _ in range(n_zeros // 2**20)]
    packed = b"".join([*parts, packer.flush()])
    with path.open("ab") as file:
        file.write(struct.pack("<2I", 15, len(packed)) + packed)
    return "describe", path


@case("decompressed size")
def matlab_packed_variable(folder):
    return matlab_with(folder / "a.mat", (2**16, 2**15), 2**31)


@case("cells")
def matlab_cells(folder):
    return matlab_with(folder / "a.mat", (2**15, 2**14), 2**29)


@case("cells")
def matlab_logical_cells(folder):
    return matlab_with(folder / "a.mat", (2**20, 1023), 1023 * 2**20, LOGICAL)


@case("decompressed size", COMPRESSORS)
def matlab_size(folder, suffix):
    return "describe", past_the_size(folder / f"a.mat{suffix}", "MATLAB 5.0", "\0" * 1024)


@case("rows")
def matlab_sparse_rows(folder):
    savemat(folder / "a.mat", dict.fromkeys("XY", sparse.csc_matrix((2 * 10**9, 2))))
    return "describe", folder / "a.mat"


@case("cells")
def matlab_unknown_labels(folder):
    y = sparse.csc_matrix(([1, np.nan], ([0, 1], [0, 0])), (10**6, 10**4))
    savemat(folder / "a.mat", {"X": y[:, :3], "Y": y})
    return "describe", folder / "a.mat"


def model_with(folder, member, n_bytes, declared=None):
    path = folder / "m.skml"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(member, "w", force_zip64=True) as file:
            file.writelines([b" " * 2**20] * (n_bytes // 2**20))
        archive.getinfo(member).file_size = declared or n_bytes
    (folder / "new.csv").write_text("text\nA tap drips\n")
    return "predict", path, folder / "new.csv", "-o", folder / "out.csv"


@case("unpacks to more")
def model_document(folder):
    return model_with(folder, "model.json", 2**31)


@case("is damaged")
def model_that_understates_its_size(folder):
    return model_with(folder, "model.json", 2**31, declared=1000)


@case("unpacks to more")
def model_arrays(folder):
    return model_with(folder, "arrays/0.npy", 2**20, declared=2**36)


def with_answers(folder, answers):
    (folder / "data.csv").write_text("id,x,tags\na,1,heating\nb,2,doors\n")
    return "recover", folder / "data.csv", "--answers", answers, "-o", folder / "out.csv"


@case("decompressed size", COMPRESSORS)
def answers_size(folder, suffix):
    start, line = "id,label,answer,note\n", f"a,doors,yes,{'so ' * 300}\n"
    return with_answers(folder, past_the_size(folder / f"a.csv{suffix}", start, line))


@case("line length")
def answers_line(folder):
    return with_answers(folder, repeated(folder / "a.csv.gz", "id,tags\na,", "doors|", 10**8))


@case("past the limit")
def answers_cells(folder):
    start, line = "id,label,answer\n", "a,doors,y\n"
    return with_answers(folder, repeated(folder / "a.csv.gz", start, line, LIMITS.cells // 3))


@case("decompressed size", COMPRESSORS)
def csv_size(folder, suffix):
    row = "a few words " * 80 + ",a\n"
    return "describe", past_the_size(folder / f"a.csv{suffix}", "text,tags\n", row)


@case("cells", [".csv", ".tsv"])
def table_cells(folder, suffix):
    between = "," if suffix == ".csv" else "\t"
    header = between.join([*(f"x{i}" for i in range(99)), "tags\n"])
    row = between.join([*"1" * 99, '"a"\n'])
    return "describe", repeated(folder / f"a{suffix}.gz", header, row, LIMITS.cells // 100)


@case("cells")
def csv_cells_of_short_rows(folder):
    header = ",".join([*(f"x{i}" for i in range(9999)), "tags\n"])
    return "describe", repeated(folder / "a.csv.gz", header, "1,1\n", 10**6)


@case("line length")
def csv_line(folder):
    return "describe", repeated(folder / "a.csv.gz", "text,tags\n", "so ", 3 * 10**8)


@case("line length")
def csv_open_quote(folder):
    return "describe", repeated(folder / "a.csv.gz", 'text,tags\n"', "so " * 30 + "\n", 10**7)


@case("attributes")
def csv_columns(folder):
    return "describe", repeated(folder / "a.csv.gz", "tags", ",ab", 2 * 10**7, "\n")


@case("empty lines")
def csv_empty_lines(folder):
    return "describe", repeated(folder / "a.csv.gz", "text,tags\n", "\n", 10**9, "one,a\n")


@case("cells")
def csv_labels(folder):
    rows = "".join(f"{i}.5,t{i}\n" for i in range(10**5))
    (folder / "a.csv").write_text("size,tags\n" + rows)
    return "describe", folder / "a.csv", "--label-encoding", "signed"


@case("cells")
def json_cells(folder):
    row = json.dumps(dict.fromkeys([*"abcdefghi", "tags"], 1), separators=(",", ":")) + "\n"
    return "describe", repeated(folder / "a.jsonl.gz", "", row, LIMITS.cells // 10)


@case("cells")
def json_keys(folder):
    (folder / "a.jsonl").write_text("".join(f'{{"k{i}": 1}}\n' for i in range(10**6)))
    return "describe", folder / "a.jsonl"


@case("decompressed size")
def json_array_size(folder):
    row = json.dumps({"text": "a few words " * 80, "tags": ["a"]}) + ",\n"
    return "describe", past_the_size(folder / "a.json.gz", "[", row)


@case("nesting")
def json_depth(folder):
    return "describe", repeated(folder / "a.json.gz", '[{"tags": ', "[", 10**7)


@case("cells")
def fasttext_lines(folder):
    return "describe", repeated(folder / "a.txt.gz", "", "__label__a b\n", LIMITS.cells // 2)


def parquet_of(folder, batch, count):
    with pq.ParquetWriter(folder / "a.parquet", batch.schema, store_schema=False) as writer:
        for _ in range(count):
            writer.write_table(batch)
    return "describe", folder / "a.parquet"


@case("cells")
def parquet_cells(folder):
    ones = np.ones(10**6, np.int8)
    return parquet_of(folder, pa.table({"size": ones, "tags": ones}), LIMITS.cells // 10**6)


@case("decompressed size")
def parquet_repeated_text(folder):
    texts = pa.DictionaryArray.from_arrays(np.zeros(10**5, np.int32), ["so " * 10**5])
    return parquet_of(folder, pa.table({"text": texts, "tags": np.ones(10**5)}), 1)


def workbook_of(folder, row, count):
    openpyxl.Workbook().save(folder / "empty.xlsx")
    with (
        zipfile.ZipFile(folder / "empty.xlsx") as empty,
        zipfile.ZipFile(folder / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in empty.namelist():
            start, found, end = empty.read(name).partition(b"</sheetData>")
            with book.open(name, "w") as member:
                member.writelines([start, *[row.encode()] * (count if found else 0), found, end])
    return "describe", folder / "a.xlsx"


@case("decompressed size")
def xlsx_size(folder):
    row = "<row>" + "<c><v>1.2345678</v></c>" * 100 + "</row>"
    return workbook_of(folder, row, LIMITS.decompressed_size // len(row) + 1)


@case("cells")
def xlsx_cells(folder):
    return workbook_of(folder, "<row>" + "<c/>" * 1000 + "</row>", LIMITS.cells // 1000 + 9)


@case("cells")
def xlsx_cells_far_apart(folder):
    return workbook_of(folder, '<row><c r="XFD1"><v>1</v></c></row>', 10**6)


def run_capped(arguments):
    """Return the seconds, the peak memory in MB and the last message of a command."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))

    start = time.perf_counter()
    command = [sys.executable, "-m", "skml_weaklabel", *map(str, arguments)]
    environment = os.environ | thread_limits(1)
    ended = subprocess.run(command, capture_output=True, env=environment, preexec_fn=cap)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 // 10**6
    message = ended.stderr.decode().strip().rpartition("\n")[2] or f"status {ended.returncode}"
    return time.perf_counter() - start, peak, message


def main(words):
    rows = []
    for name, (make, expected) in CASES.items():
        if words and not any(word in name for word in words):
            continue
        with tempfile.TemporaryDirectory() as folder:
            # From a new process, whose only child is the command.
            seconds, peak, message = in_a_new_process(run_capped, make(Path(folder)))
        is_refused = ": error: " in message and expected in message
        rows.append((name, round(seconds, 1), peak, "yes" if is_refused else message[-100:]))
        print(*rows[-1], sep="\t", file=sys.stderr, flush=True)
    show("Input past a limit", rows, ["case", "seconds", "peak MB", "refused"])
    return int(any(row[-1] != "yes" for row in rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
