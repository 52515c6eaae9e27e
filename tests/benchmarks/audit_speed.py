"""What ``audit`` with answers costs beside the fit alone, on tables with 2,000 labels.

Run: python -m tests.benchmarks.audit_speed [ROWS ...]

The fit alone has no answers, and leaves out the reading of the file. The audit is all of the
command but its imports. With 3,000 rows all cells are scored, and with 10,000 a shortlist.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from skml_weaklabel.workflows import audit, suggest
from skml_weaklabel.workflows._session import Session

from .measuring import measured, show
from .synthetic import tagged_words

N_LABELS, SHARE_RECORDED = 2000, 0.7


def write_table(path, n_rows):
    """Write texts with some of their tags, and return each row's true tags."""
    words, labels = tagged_words(n_rows, N_LABELS, tags_per_row=4)
    rng = np.random.default_rng(0)
    truth = [[f"tag{label}" for label in row] for row in labels.tolil().rows]
    recorded = [[tag for tag in row if rng.random() < SHARE_RECORDED] for row in truth]
    # The long tail leaves labels without a row, and those would be no part of the table.
    for tag in sorted({f"tag{label}" for label in range(N_LABELS)}.difference(*recorded)):
        row = rng.integers(n_rows)
        recorded[row].append(tag)
        truth[row].append(tag)
    texts = [" ".join(f"word{word}" for word in row) for row in words.tolil().rows]
    pd.DataFrame({"text": texts, "tags": map("|".join, recorded)}).to_csv(path, index=False)
    return truth


def write_answers(table, truth):
    """Answer both kinds of question rightly, and return the files by name."""
    rows_file, cells_file = table.with_name("rows.csv"), table.with_name("answers.csv")
    rows = suggest(table, aim="rows", top=100).table
    right = ["|".join(sorted(set(truth[row]))) for row in rows["row"]]
    rows.assign(tags=right).to_csv(rows_file, index=False)
    cells = suggest(table, aim="both", top=300).table
    is_yes = [label in truth[row] for row, label in zip(cells["row"], cells["label"], strict=True)]
    cells.assign(answer=np.where(is_yes, "yes", "no")).to_csv(cells_file, index=False)
    return {"100 checked rows": rows_file, "300 single answers": cells_file}


def compare(folder, n_rows):
    table = folder / "table.csv"
    answer_files = write_answers(table, write_table(table, n_rows))
    # A session reads and fits when first asked, and with the command's own settings.
    session = Session(table, {})
    _ = session.labels
    with measured() as fit:
        _ = session.model
    del session
    for name, answers in answer_files.items():
        with measured() as whole:
            audit(table, folder / "audit.html", answers=answers, overwrite=True)
        line = {"rows": n_rows, "answers": name}
        for clock in ("wall", "CPU"):
            of_fit, of_audit = fit[f"{clock} s"], whole[f"{clock} s"]
            line[f"fit {clock} s"], line[f"audit {clock} s"] = of_fit, of_audit
            line[f"{clock} ratio"] = of_audit / of_fit
        yield line


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sizes = map(int, sys.argv[1:] or [3000, 10_000])
        lines = [line for n_rows in sizes for line in compare(Path(folder), n_rows)]
    show(f"audit with {N_LABELS:,} labels", lines)
