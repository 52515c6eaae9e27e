"""A small table, and ways to save it, for the tests of the table formats."""

import json

import numpy as np
import pandas as pd

from skml_weaklabel.dataset import Tagged, layout_of, load, prepare_copy, tag_file

TICKETS = """id,text,channel,amount,opened,tags
T-1,"Café order came late, and cold",web,1234.5,2024-01-02,late|damage
T-2,"The crème jar
was broken",phone,12.25,2024-03-25,
T-3,Please send the money back,web,-3.5,2024-11-05,refund
T-4,Still no parcel after a week,web,18,2024-11-06,late
"""
LABELS = ["damage", "late", "refund"]
Y = [[1, 1, 0], [0, 0, 0], [0, 0, 1], [0, 1, 0]]
SUFFIXES = ["csv", "csv.gz", "tsv", "tsv.bz2", "jsonl", "jsonl.xz", "parquet", "xlsx"]


def written(folder, text, name="table.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def saved_by_pandas(folder, suffix):
    frame = pd.read_csv(written(folder, TICKETS, "source.csv"))
    path = folder / f"table.{suffix}"
    match suffix.partition(".")[0]:
        case "csv":
            frame.to_csv(path, index=False)
        case "tsv":
            frame.to_csv(path, index=False, sep="\t")
        case "jsonl":
            frame.to_json(path, orient="records", lines=True)
        case "parquet":
            frame.astype({"opened": "datetime64[ns]"}).to_parquet(path)
        case "xlsx":
            frame.astype({"opened": "datetime64[ns]"}).to_excel(path, index=False, startrow=2)
    return path


def with_column(folder, name, cells, separator=","):
    """Return a table of texts and tags, in which one column has the given cells."""
    columns = {"text": [f"note number {i}" for i in range(len(cells))], "tags": "a", name: cells}
    return written(folder, pd.DataFrame(columns).to_csv(index=False, sep=separator))


#: The tags of some plants, as their rows record them. No tag is alone in its place or its rows.
PLANT_TAGS = [
    *(["hardy", "shade"], ["edible"], [], ["edible", "hardy", "scented"], ["shade"]),
    *(["scented", "shade"], ["edible", "scented"], ["hardy"], ["hardy", "scented"], []),
    *(["edible", "hardy", "shade"], ["scented"], ["edible", "shade"], ["hardy", "shade"]),
]
PLANT_LABELS = ["edible", "hardy", "scented", "shade"]
PLANT_TEXTS = [f"Plant {i} grows {i * 7} cm high in bed {i * 31}" for i in range(len(PLANT_TAGS))]


def matrix_of(rows, labels=PLANT_LABELS):
    return np.array([[label in row for label in labels] for row in rows], dtype=int)


def relabelled(path, y, added_column=None, **options):
    output = path.with_name("out-" + path.name)
    data = load(path, **options)
    prepare_copy(data, path, output, overwrite=True, added_column=added_column)(np.array(y))
    return output


def tagged(train, path, output, tagger=lambda X: Tagged([["a", "b"]] * len(X)), **options):
    data = load(train, labels=options.pop("labels", None))
    tag_file(json.loads(json.dumps(layout_of(data))), path, output, tagger, **options)
    return output
