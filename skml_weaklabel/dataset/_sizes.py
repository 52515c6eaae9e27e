"""How much of a file is held in memory at once, when it is read in batches."""

#: A file with more rows, or more bytes in its features, is sampled down to this size.
SAMPLE_ROWS = 100_000
SAMPLE_BYTES = 40_000_000
BATCH_ROWS = 20_000
BATCH_BYTES = 8_000_000
#: A file with more labels is never sampled.
MOST_LABELS = 1000


def is_small(n_rows: int, n_bytes: int) -> bool:
    return n_rows <= SAMPLE_ROWS and n_bytes <= SAMPLE_BYTES


def rows_in_sample(n_rows: int, n_bytes: int) -> int:
    return _rows_within(SAMPLE_ROWS, SAMPLE_BYTES, n_rows, n_bytes)


def rows_in_batch(n_rows: int, n_bytes: int) -> int:
    return _rows_within(BATCH_ROWS, BATCH_BYTES, n_rows, n_bytes)


def _rows_within(most_rows: int, most_bytes: int, n_rows: int, n_bytes: int) -> int:
    return max(1, min(n_rows, most_rows, n_rows * most_bytes // max(n_bytes, 1)))
