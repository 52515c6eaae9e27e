"""The words that speak for a tag, and their places in the text."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.preprocessing import Block, Features, TableEncoder, fit_features, words_in
from skml_weaklabel.review import Reasons, word_spans
from skml_weaklabel.review._row_sets import RowSets


def of_matrices(words, tags):
    terms = [f"w{at}" for at in range(words.shape[1])]
    block = Block("words", "text", sparse.csr_matrix(words, dtype=float), terms)
    return Reasons(Features([block]), parse_labels(sparse.csr_matrix(tags), None))


def of_groups(*groups):
    """Take (text, rows with the one tag, rows without it) for each kind of row."""
    rows = [(text, at < on) for text, on, off in groups for at in range(on + off)]
    features = fit_features(TableEncoder(), [f"{text} n{at}" for at, (text, _) in enumerate(rows)])
    return Reasons(features, parse_labels(sparse.csr_matrix([[tag] for _, tag in rows]), None))


def telling(reasons, row, label=0):
    return [word for _, word in reasons.telling_words(row, [label])[0]]


def topics(seed, n_rows):
    rng = np.random.default_rng(seed)
    topic = rng.integers(6, size=(n_rows, 1))
    words = rng.random((n_rows, 30)) < np.where(np.arange(30) % 6 == topic, 0.6, 0.04)
    return words, rng.random((n_rows, 6)) < np.where(np.arange(6) == topic, 0.8, 0.03)


def by_plain_loop(words, tags, row, label):
    own = np.flatnonzero(words[row])
    words, has_tag = np.delete(words, row, axis=0), np.delete(tags[:, label], row)
    usual = max(has_tag.mean(), words[has_tag].sum() / words.sum())
    least_share = 4 * usual / (1 + 3 * usual) - 1e-12
    bounds = {}
    for word in own:
        among = has_tag[words[:, word]]
        if among.sum() > 1 and among.mean() >= least_share:
            test = stats.binomtest(int(among.sum()), len(among), usual, alternative="greater")
            if test.pvalue < 0.1 / len(own):
                bounds[word] = test.proportion_ci(1 - 0.1 / len(own)).low
    chosen = []
    for word in sorted(bounds, key=bounds.get, reverse=True):
        among = has_tag[words[:, word] & ~words[:, chosen].any(axis=1)]
        if not len(among) or among.mean() >= least_share:
            chosen.append(word)
    return [f"w{word}" for word in chosen[:4]]


@pytest.mark.parametrize("seed", range(3))
def test_words_match_a_plain_loop_over_the_other_rows(seed):
    words, tags = topics(seed, 150)
    reasons = of_matrices(words, tags)
    expected = [[by_plain_loop(words, tags, row, tag) for tag in range(6)] for row in range(20)]
    assert any(len(found) > 1 for row in expected for found in row)
    for row in range(20):
        assert reasons.telling_words(row, range(6)) == [
            [("text", word) for word in found] for found in expected[row]
        ]


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(1, 80))
def test_the_rows_own_tags_are_no_evidence(seed, n_rows):
    words, tags = topics(seed, n_rows)
    before = of_matrices(words, tags).telling_words(0, range(6))
    tags[0] = ~tags[0]
    assert of_matrices(words, tags).telling_words(0, range(6)) == before


def test_a_word_that_only_keeps_a_telling_one_company_is_left_out():
    reasons = of_groups(("thanks for it", 20, 0), ("wait for it", 0, 20), ("so it is", 0, 200))
    assert telling(reasons, 0) == ["thanks"]


def test_a_slight_lean_says_nothing_however_many_rows_show_it():
    assert telling(of_groups(("the", 300, 700), ("a", 100, 900)), 0) == []


def test_a_question_word_or_an_emoji_can_tell_but_punctuation_cannot():
    reasons = of_groups(("why is it?", 10, 0), ("it is 🤔", 10, 0), ("it is", 0, 80))
    assert [telling(reasons, 0), telling(reasons, 10)] == [["why"], ["🤔"]]


def test_the_characters_of_a_chinese_word_tell_together():
    reasons = of_groups(("我的打印机", 10, 0), ("我的电脑", 0, 40))
    assert sorted(telling(reasons, 0)) == sorted("打印机")


def test_a_tag_of_long_texts_gets_no_words_from_their_length():
    rng = np.random.default_rng(0)
    is_long = np.arange(1000)[:, None] < 100
    reasons = of_matrices(rng.random((1000, 500)) < np.where(is_long, 0.4, 0.02), is_long)
    assert sum(bool(telling(reasons, row)) for row in range(100)) <= 10


def test_each_word_comes_with_its_column():
    jam = sparse.csr_matrix((np.arange(40) < 8)[:, None], dtype=float)
    all_but_last = sparse.csr_matrix((np.arange(40) < 39)[:, None], dtype=float)
    blocks = [Block("words", "title", all_but_last, ["jam"]), Block("words", "body", jam, ["jam"])]
    reasons = Reasons(Features(blocks), parse_labels(jam, None))
    assert reasons.telling_words(0, [0]) == [[("body", "jam")]]
    assert reasons.telling_words(39, [0]) == [[]]
    assert reasons.telling_words(0, []) == []


@pytest.mark.parametrize("features", [None, Features.of_numbers(np.array([[0.0], [5.0], [1.0]]))])
def test_without_text_there_are_no_words(features):
    reasons = Reasons(features, parse_labels([[1, 0], [0, 1], [1, 0]], None))
    reasons.prepare()
    assert reasons.telling_words(0, [0, 1]) == [[], []]
    assert reasons.similar_rows(0) == ([2, 1] if features else [])


def test_rare_and_common_columns_give_their_rows():
    present = np.random.default_rng(0).random((3000, 4)) < [0, 0.001, 0.1, 1]
    sets = RowSets(sparse.csr_matrix(present))
    for column in range(4):
        assert sets[column] == sum(2**row for row in range(3000) if present[row, column])


@pytest.mark.parametrize(
    ("text", "word", "written"),
    [
        ("Tap, taps and TAP.", "tap", ["Tap", "TAP"]),
        ("Große Straße, STRASSE", "strasse", ["Straße", "STRASSE"]),
        ("cafe\u0301 or CAFÉ or cafe", "café", ["cafe\u0301", "CAFÉ"]),
        ("İ ½ 😀 \ufb01x \uff26\uff29\uff38", "fix", ["\ufb01x", "\uff26\uff29\uff38"]),
        ("打印机\uff0c打不开", "打", ["打", "打"]),
        ("ｶﾞｽとガス", "ガ", ["ｶﾞ", "ガ"]),
        ("\u1112\u1161\u11ab 한", "한", ["\u1112\u1161\u11ab", "한"]),
        ("यह किताब है", "किताब", ["किताब"]),
        ("wait‼", "!", ["‼"]),
        ("", "tap", []),
    ],
)
def test_spans_by_hand(text, word, written):
    spans = word_spans(text, [word])
    assert list(spans) == [word]
    assert [text[start:end] for start, end in spans[word]] == written


def folded(text):
    return unicodedata.normalize("NFKC", text).casefold()


@given(
    st.text() | st.text("aE ßİ½\ufb01\u0301\u0323\u0345\u1112\u1161\u11abｶﾞ¨\u0f73\u0b47\u0b3e\n")
)
def test_every_word_of_any_text_is_found_where_it_stands(text):
    words = words_in(text)[1::2]
    for word, spans in word_spans(text, words).items():
        assert spans and spans == sorted(spans) and len(spans) <= words.count(word)
        assert all(word in folded(text[start:end]) for start, end in spans)
