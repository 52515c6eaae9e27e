"""The default method's quality where people left the tags out.

Each floor lies about 0.01 under the figure of this one split.
"""

import pytest
from sklearn.metrics import average_precision_score

from skml_weaklabel.metrics import f1_score

from ..natural_splits import Split
from ..real_data import load_table
from ..situations import Situation, careless_tagger, with_column

#: The tagger's F1 without answers; then the completed tags' and the tagger's after 100 rows.
FLOORS = {
    "icon-names": (0.654, 0.825, 0.672),
    "swiss-birds": (0.396, 0.665, 0.394),
    "attack-techniques": (0.361, 0.93, 0.365),
    "docred": (0.57, 0.796, 0.657),
    "brighter-deu": (0.585, 0.743, 0.591),
    "goemotions-rater": (0.467, 0.64, 0.467),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FLOORS)
def test_quality_before_and_after_checking_rows(name):
    split, floors = Split(name, 1000), FLOORS[name]
    alone, review = split.quality(), split.checked(split.review(), 100)
    told = split.quality(review.answers_)
    assert alone["completed"] > f1_score(split.truth, split.y) - 0.005
    assert alone["test"] > floors[0]
    assert told["completed"] > floors[1] and told["test"] > floors[2]
    low, high = review.missing_rate_interval_
    assert abs(review.missing_rate_ - split.rate) < high - low < 0.19


@pytest.mark.slow
def test_missing_tags_are_ranked_well_where_raters_stop_at_one():
    split = Split("goemotions-rater", 1000)
    is_open = split.y == 0
    assert average_precision_score(split.truth[is_open], split.review().scores_[is_open]) > 0.205


@pytest.mark.slow
def test_mending_the_likeliest_cells_does_not_make_the_tagger_timid():
    gains = []
    for seed in range(3):
        split = Split("brighter-deu", seed)
        review = split.review()
        for _ in range(3):
            asked = review.ask(100, "fix")
            review.tell(asked.assign(answer=split.truth_of(asked)))
        gains.append(split.quality(review.answers_)["test"] - split.quality()["test"])
    assert sum(gains) / len(gains) > -0.005


@pytest.mark.slow
def test_rows_that_a_careless_tagger_left_empty_are_given_no_more_tags_than_rows_have():
    # Nearly every comment has a single emotion.
    case, shifts = careless_tagger(Situation.of(*load_table("goemotions", "tags"), 600, seed=0))
    is_emptied = (shifts == "night") & ~case.y.any(axis=1)
    expected = with_column(case, shifts).review().scores_[is_emptied].sum()
    assert expected == pytest.approx(case.truth[is_emptied].sum(), rel=0.2)
