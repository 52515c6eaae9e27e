"""Where a server listens and what it takes. ``--help`` lists these, so nothing is imported."""

HOST = "127.0.0.1"
PORT = 8000
REVIEW_PORT = 8765
MAX_BYTES = 2**20
MAX_ROWS = 1000
#: To explain a row takes about fifty times as long as to tag it.
MAX_EXPLAINED_ROWS = 100
