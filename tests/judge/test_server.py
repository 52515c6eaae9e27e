from numpy.testing import assert_array_equal

from .helpers import LABELS, ROWS, TRUTH, consult, serving


def test_a_server_is_asked_each_question_once(tmp_path):
    with serving() as (url, requests):
        for _ in range(2):
            assert_array_equal(consult(url, tmp_path / "j.csv").ask(ROWS, LABELS), TRUTH)
    assert [request.path for request in requests] == ["/v1/chat/completions"] * 8
