"""Names and descriptions as evidence, and labels that no row has."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.preprocessing import TableEncoder, fit_features
from skml_weaklabel.propensity._cells import Cells
from skml_weaklabel.propensity._meaning.mentions import Mentions, readable
from skml_weaklabel.recovery import PropensityRecoverer
from skml_weaklabel.workflows import load_model, save_model

from ..natural_splits import Split
from ..word_model import WordModel

CUES = {
    "love": ["love", "adore", "darling"],
    "death": ["death", "grave", "funeral"],
    "money": ["money", "coins", "salary"],
    "nature": ["nature", "forest", "river"],
    "music": ["music", "violin", "melody"],
}
NAMES = list(CUES)


def quotations(n_rows, seed):
    """Return texts of filler and one cue for each true tag, and those tags."""
    rng = np.random.default_rng(seed)
    truth = (rng.random((n_rows, len(NAMES))) < 0.25).astype(int)
    texts = []
    for row in truth:
        words = [f"w{number}x" for number in rng.integers(40, size=4)]
        words += [rng.choice(CUES[NAMES[label]]) for label in row.nonzero()[0]]
        texts.append(" ".join(rng.permutation(words)))
    return texts, truth


TEXTS, TRUTH = quotations(400, 0)
NEW_TEXTS, NEW_TRUTH = quotations(100, 1)
SAYS_LOVE = np.array(["love" in text for text in TEXTS])
#: People seldom tag Love where the text says it.
UNSAID = TRUTH.copy()
UNSAID[SAYS_LOVE & (np.arange(400) % 9 > 0), 0] = 0


def frame(y, names=NAMES):
    return pd.DataFrame(y.astype(float), columns=names)


def answer(review, asked):
    truth = TRUTH[asked["row"], pd.Index(NAMES).get_indexer(asked["label"])]
    return review.tell(asked.assign(answer=truth))


def mentions(texts, names, descriptions=None, cells=None):
    features = fit_features(TableEncoder(), texts)
    X = features.matrix()
    found = Mentions.fit(features, X, list(map(readable, names)), descriptions or [""] * len(names))
    return found and found.of(X, cells or Cells.every(len(names)))


@pytest.mark.parametrize(
    ("name", "exact", "related", "other"),
    [
        ("Love", "all is LOVE", "the lovers left", "all is lost"),
        ("paperJam", "a paper jam", "two papers", "no toner"),
        ("Food / Drink", "food and drink", "drinking", "a flood"),
        ("Freude", "große Freude", "Freudentränen", "große Angst"),
        ("любовь", "это любовь", "без любовью", "это война"),
        ("प्रेम", "यह प्रेम है", "यह प्रेमी है", "यह घर है"),
        ("機械学習", "これは機械学習です", "機械学を読む", "これは料理です"),
        ("C++", "written in C++", None, "written in C"),
    ],
)
def test_a_name_is_found_in_any_language(name, exact, related, other):
    texts = [exact, related or exact, other, "nothing here", "nor there"]
    _, whole, _ = mentions(texts, [name, "class7"])
    assert whole[0, 0] == pytest.approx(1, abs=1e-5)
    assert related is None or 0 < whole[1, 0] < 1
    assert not whole[2:].any() and not whole[:, 1].any()


def test_a_descriptions_shared_words_count_less_than_its_own():
    texts = ["asks nothing", "a wasp", "a tap", "other", "words"]
    *_, described = mentions(texts, ["a1", "a2", "a3"], ["asks wasp", "asks tap", "asks door"])
    assert described[1, 0] > described[0, 0] > described[2, 0] == 0


def test_names_that_no_row_holds_give_no_evidence():
    assert mentions(TEXTS[:20], ["class1", "class2"]) is None


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_a_shortlist_gets_the_mentions_of_its_own_labels(seed):
    labels = np.random.default_rng(seed).random((30, 5)).argsort(axis=1)[:, :2]
    listed = mentions(TEXTS[:30], NAMES, cells=Cells(labels, 5))
    for own, every in zip(listed, mentions(TEXTS[:30], NAMES), strict=True):
        assert_array_equal(own, np.take_along_axis(every, labels, axis=1))


@pytest.fixture(scope="module")
def cache():
    return {}


def test_meaningless_names_give_what_no_names_do(cache):
    named, numbered = (
        PropensityRecoverer(random_state=0).fit(TEXTS, y, cache=cache).scores_
        for y in (frame(UNSAID, [f"class{n}" for n in range(5)]), UNSAID.astype(float))
    )
    assert_array_equal(named, numbered)


def test_a_name_alone_adds_no_tag_but_brings_its_rows_to_the_top(cache):
    named, numbered = (
        Review(TEXTS, y, random_state=0, cache=cache) for y in (frame(UNSAID), UNSAID.astype(float))
    )
    assert not named.labels_[TRUTH == 0].any()
    is_lost = TRUTH > UNSAID
    assert named.scores_[is_lost].mean() > 3 * numbered.scores_[is_lost].mean()


def test_checked_rows_show_that_a_mention_means_the_tag(cache):
    review = Review(TEXTS, frame(UNSAID), random_state=0, cache=cache)
    rows = review.ask_rows(100)
    right = [np.array(NAMES)[TRUTH[row] == 1] for row in rows["row"]]
    is_left = (TRUTH > UNSAID) & (review.tell_rows(rows.assign(tags=right)).answers_.toarray() == 0)
    assert is_left.sum() > 10 and review.labels_[is_left].mean() > 0.7
    assert not review.labels_[TRUTH == 0].any()


@pytest.mark.slow
def test_answers_about_one_tag_find_the_other_rows_that_say_it():
    split = Split("nlupp-banking", 1000)
    is_lost = split.X["text"].str.contains("card").to_numpy() & (np.arange(len(split.y)) % 9 > 0)
    split.y[is_lost, split.names.index("card")] = 0
    review = split.review()
    for _ in range(3):
        asked = review.ask(20, label="Card")
        assert set(asked["label"]) == {"card"}
        review.tell(asked.assign(answer=split.truth_of(asked)))
    is_left = (split.truth > split.y) & (review.answers_.toarray() == 0)
    assert is_left.sum() > 50 and review.labels_[is_left].mean() > 0.4
    assert (review.labels_ > split.truth).sum() < 5


def test_one_label_cannot_be_sampled_nor_an_unknown_one_asked_about(cache):
    review = Review(TEXTS, frame(UNSAID), random_state=0, cache=cache)
    with pytest.raises(ValueError, match="Leave out label"):
        review.ask(5, "measure", label="love")
    with pytest.raises(ValueError, match="no label 'hate'"):
        review.ask(5, label="hate")


WITHOUT_MUSIC = frame(TRUTH).drop(columns="music")


@pytest.mark.slow
def test_a_tag_on_no_row_is_ranked_by_its_description_and_added_only_after_a_yes():
    guide = {"music": "a violin or a melody"}
    review = Review(TEXTS, WITHOUT_MUSIC, guide=guide, random_state=0)
    assert average_precision_score(TRUTH[:, 4], review.scores_[:, 4]) > 0.99
    assert not review.labels_[:, 4].any()
    tagger = PropensityClassifier(guide=guide, random_state=0, sparse_output=False)
    tagger.fit(TEXTS, WITHOUT_MUSIC)
    assert average_precision_score(NEW_TRUTH[:, 4], tagger.predict_proba(NEW_TEXTS)[:, 4]) > 0.99
    assert not tagger.predict(NEW_TEXTS)[:, 4].any()
    plain = PropensityClassifier(random_state=0, sparse_output=False).fit(TEXTS, WITHOUT_MUSIC)
    assert (tagger.predict(NEW_TEXTS)[:, :4] == plain.predict(NEW_TEXTS)).mean() > 0.99

    for _ in range(3):
        answer(review, review.ask(10, label="music"))
    assert (review.labels_[:, 4] == TRUTH[:, 4]).mean() > 0.97
    tagger.fit(TEXTS, WITHOUT_MUSIC, answers=review.answers_)
    assert (tagger.predict(NEW_TEXTS)[:, 4] == NEW_TRUTH[:, 4]).mean() > 0.95


def test_answers_teach_a_new_tag_the_words_that_its_name_lacks():
    review = Review(TEXTS, WITHOUT_MUSIC, guide={"music": ""}, random_state=0)
    is_unnamed = np.array(["music" not in text for text in TEXTS])
    rows = np.arange(40)
    review.tell(pd.DataFrame({"row": rows, "label": "music", "answer": TRUTH[rows, 4]}))
    is_unnamed[rows] = False
    assert average_precision_score(TRUTH[is_unnamed, 4], review.scores_[is_unnamed, 4]) > 0.9


@pytest.mark.slow
def test_a_tag_that_may_not_be_guessed_never_is():
    half = frame(TRUTH * (np.random.default_rng(5).random(TRUTH.shape) < 0.5))
    guide = {"money": {"guess": "no"}, "music": {"parent": "money"}}
    free, barred = (
        Review(TEXTS, half, guide=own, missing_rate=0.5, random_state=0) for own in (None, guide)
    )
    assert (free.labels_ > half)["money"].any()
    assert_array_equal(barred.labels_[:, 2], half["money"])
    assert (barred.labels_ > half)["music"].any()
    asked = barred.ask(200, "fix")
    offered = [*barred.missing(200)["label"], *asked["label"][~asked["recorded"]]]
    offered += barred.ask_rows(100)["suggested"].sum()
    assert set(offered) == set(NAMES) - {"money"}
    tagger = PropensityClassifier(guide=guide, random_state=0).fit(TEXTS, half)
    assert not tagger.predict_proba(NEW_TEXTS)[:, 2].nnz
    assert "money" not in tagger.predict_top_k(NEW_TEXTS, 2)[0]


@pytest.mark.slow
def test_vectors_know_a_tag_by_its_description_and_survive_a_file(embedding_models, tmp_path):
    class Synonyms(WordModel):
        def vector(self, text):
            return super().vector(text.replace("sound", " ".join(CUES["music"])))

    embedding_models["model"] = Synonyms(size=64)
    guide = {"tag9": "sound"}
    model = PropensityClassifier(embed="model", guide=guide, random_state=0, sparse_output=False)
    chances = model.fit(TEXTS, WITHOUT_MUSIC).predict_proba(NEW_TEXTS)
    assert average_precision_score(NEW_TRUTH[:, 4], chances[:, 4]) > 0.6
    assert_allclose(model.predict_proba(NEW_TEXTS[:1]), chances[:1], atol=1e-6)
    save_model(model, tmp_path / "model.skml")
    for stored in (
        load_model(tmp_path / "model.skml", embed="model"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert_allclose(stored.predict_proba(NEW_TEXTS), chances, atol=1e-6)


@pytest.mark.slow
def test_a_column_of_vectors_is_learned_from_beside_a_text_that_says_nothing():
    def table(truth, seed):
        rng = np.random.default_rng(seed)
        points = np.hstack([truth, np.zeros((len(truth), 3))]) + rng.normal(0, 0.2, (len(truth), 8))
        words = rng.integers(300, size=(len(truth), 5))
        return pd.DataFrame({"text": [" ".join(map(str, own)) for own in words], "v": list(points)})

    model = PropensityClassifier(random_state=0, sparse_output=False)
    predicted = model.fit(table(TRUTH, 0), TRUTH.astype(float)).predict(table(NEW_TRUTH, 1))
    assert (predicted == NEW_TRUTH).mean() > 0.97


def test_a_reason_points_out_a_new_tags_name():
    review = Review(TEXTS, WITHOUT_MUSIC, guide={"Music": ""}, random_state=0)
    asked = review.ask(3, label="music")
    assert set(asked["reason"]) == {'No other row has this tag. This one says "music".'}


@pytest.mark.slow
def test_a_model_file_does_not_point_at_the_vector_of_a_tags_only_row(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(400, 200))
    table, y = pd.DataFrame({"text": TEXTS, "v": list(vectors)}), frame(TRUTH)
    # Enough words for the features to stay sparse beside the vectors.
    table["text"] += [f" {number % 197}q{number % 197} z{number % 191}z" for number in range(400)]
    model = PropensityClassifier(random_state=0).fit(table, y.assign(once=np.arange(400) == 7))
    save_model(model, tmp_path / "model.skml")

    def likeness(own):
        scorers = [getattr(each, "scorer", None) for each in own._learner.which_labels.scorers]
        weights = [to_dense(each.weights)[:-1, -1] for each in scorers if hasattr(each, "weights")]
        return cosine_similarity(weights, vectors[[7]]).max()

    assert likeness(load_model(tmp_path / "model.skml")) < 0.1 < 0.7 < likeness(model)


def test_what_very_many_names_share_ties_no_row_to_them():
    names = [f"lib{first}{second}-dev" for first in "bcdfghjk" for second in "aeioulmn"]
    found, *_ = mentions(["libraries for dev work", "the libba files", "other"], names)
    assert not found[0].any() and np.flatnonzero(found[1] > 0.5).tolist() == [0]


def test_known_negatives_show_that_a_tag_on_no_row_is_rare():
    y = frame(TRUTH).assign(music=0.0).mask(np.random.default_rng(5).random(TRUTH.shape) < 0.3)
    review = Review(TEXTS, y, label_encoding="nan", guide={"music": ""}, random_state=0)
    assert review.scores_[y["music"].isna(), 4].mean() < 0.03


def test_an_empty_column_is_taken_for_a_new_tag_only_if_the_guide_names_it():
    y, cache = frame(TRUTH).assign(music=0.0), {}
    rare, new = (
        Review(TEXTS, y, guide=own, random_state=0, cache=cache).scores_[:, 4]
        for own in ({"love": ""}, {"music": ""})
    )
    assert rare.max() < 0.01 and new.max() > 0.5


def test_a_judge_does_not_pass_a_new_tags_guesses_on_to_other_tags():
    def judge(question):
        return question.tag != "music" and bool(TRUTH[question.row, NAMES.index(question.tag)])

    half = WITHOUT_MUSIC * (np.random.default_rng(5).random(WITHOUT_MUSIC.shape) < 0.5)
    settings = {"guide": {"music": ""}, "missing_rate": 0.5, "random_state": 0}
    plain, judged = (Review(TEXTS, half, judge=own, **settings).scores_ for own in (None, judge))
    assert not np.allclose(judged, plain)
    assert judged[:, :4].sum() == pytest.approx(plain[:, :4].sum())
