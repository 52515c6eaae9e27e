"""Where a ``Dataset`` pickled by release 0.1.0 looks for the record of its file."""

from ._arff.schema import Schema as Schema
