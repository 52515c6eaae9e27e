import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.preprocessing import TableEncoder, fit_features

TABLE = pd.DataFrame(
    {
        "title": ["paper jam", "no toner", "jam again", "slow"],
        "queue": pd.Categorical(list("abab")),
        "pages": [3, 40, 7, 1],
        "day": pd.to_datetime(["2024-01-01", "2024-02-02", "2024-03-05", "2024-03-06"]),
    }
)


def test_each_block_says_what_it_holds():
    blocks = fit_features(TableEncoder(), TABLE).blocks
    assert [(block.column, block.kind) for block in blocks] == [
        *[("title", "words"), ("title", "characters"), ("queue", "categories")],
        *[("pages", "numbers"), ("day", "dates"), ("day", "dates"), ("day", "dates")],
    ]
    jam = blocks[0].values[:, blocks[0].terms.index("jam")]
    assert jam.nonzero()[0].tolist() == [0, 2]


@pytest.mark.parametrize("columns", [list(TABLE), ["queue"], ["pages", "day"]])
def test_the_blocks_side_by_side_are_the_encoders_output(columns):
    encoder, rows = TableEncoder(), np.array([3, 0])
    features = fit_features(encoder, TABLE[columns])
    expected = encoder.transform(TABLE.iloc[rows])
    assert type(features.matrix()) is type(expected)
    assert_array_equal(to_dense(features[rows].matrix()), to_dense(expected))
    names = encoder.get_feature_names_out()
    assert_array_equal(features.kinds == "dates", [name.startswith("day") for name in names])
