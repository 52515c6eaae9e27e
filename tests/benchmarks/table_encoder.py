"""TableEncoder's CPU time on a table with a column named text.

Run as: python -m tests.benchmarks.table_encoder goemotions.csv.gz
"""

import sys
from time import process_time

import pandas as pd

from skml_weaklabel.preprocessing import TableEncoder

SINGLE_ROWS = 200


def main(path):
    table = pd.read_csv(path, usecols=["text"])
    encoder, start = TableEncoder(), process_time()
    features = encoder.fit_transform(table)
    print(f"fit_transform of {len(table)} rows: {process_time() - start:.1f} s")
    print(f"{features.shape[1]} features, {features.nnz / len(table):.0f} stored per row")
    rows = [table.iloc[[row]] for row in range(SINGLE_ROWS)]
    encoder.transform(rows[0])
    start = process_time()
    for row in rows:
        encoder.transform(row)
    print(f"transform of one row: {(process_time() - start) / SINGLE_ROWS * 1000:.2f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
