"""What /predict takes and gives, and the routes beside it."""

import asyncio
import re
import threading

import numpy as np
import pandas as pd
import pytest
from fastapi import FastAPI

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.web import tagging_app
from skml_weaklabel.workflows import load_model, predict, save_model, train

from .clients import ask, client_of, post

LEAK = "The bedroom tap leaks"
PLUMBING = {"predicted": ["plumbing"]}
ROW = {"text": "hot key", "wing": "north", "cost": 21.75, "opened": "2024-02-13"}


@pytest.mark.parametrize("kind", ["text", "table"])
def test_answers_are_those_of_predict(kind, request, tmp_path):
    model, app = (request.getfixturevalue(f"{kind}_{part}") for part in ("model", "app"))
    predict(model, model.with_name("new.csv"), tmp_path / "tagged.csv", top_k=2)
    rows = pd.read_csv(model.with_name("new.csv"))
    written = pd.read_csv(tmp_path / "tagged.csv", keep_default_na=False).drop(columns=[*rows])
    served = pd.DataFrame(post(app, rows.to_dict("records"), "?top_k=2").json())
    assert served.pop("ignored").tolist() == [["id"]] * len(rows)
    served["predicted"] = served["predicted"].str.join("|")
    assert served.to_dict("records") == written.to_dict("records")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (LEAK, PLUMBING),
        ({"text": LEAK}, PLUMBING),
        ({"TEXT": LEAK}, PLUMBING),
        ([LEAK], [PLUMBING]),
        ([LEAK, {"text": LEAK}], [PLUMBING] * 2),
        ({"rows": [LEAK]}, [PLUMBING]),
        ({"rows": LEAK}, PLUMBING),
        ({"rows": {"text": LEAK}}, PLUMBING),
        ({"text": LEAK, "rows": 3, "decision": []}, PLUMBING | {"ignored": ["rows", "decision"]}),
        ([{"text": LEAK, "top_k": 1}], [PLUMBING | {"ignored": ["top_k"]}]),
        ({"rows": {"text": LEAK, "topk": 1}}, PLUMBING | {"ignored": ["topk"]}),
    ],
)
def test_the_result_has_the_shape_of_the_rows(text_app, body, expected):
    assert post(text_app, body).json() == expected


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain", ""])
def test_json_is_read_under_any_type_and_after_a_byte_order_mark(text_app, kind):
    request = {"content": f'\ufeff"{LEAK}"'.encode(), "headers": {"content-type": kind}}
    assert ask(text_app, "POST", "/predict", **request).json() == PLUMBING


def test_options_mean_the_same_in_each_place(text_app, text_model):
    options = {"precision": 0.5, "explain": True, "top_k": 2}
    [expected] = load_model(text_model).tag(LEAK, **options).to_dict("records")
    assert post(text_app, {"rows": LEAK, **options}).json() == expected
    assert post(text_app, {"text": LEAK, **options}).json() == expected
    assert post(text_app, LEAK, "?precision=0.5&explain=True&top_k=2").json() == expected
    assert post(text_app, {"rows": LEAK, **options}, "?explain&top_k=2").json() == expected


def test_a_request_can_lift_the_default_precision(text_model):
    app = tagging_app(text_model, precision=0.5)
    assert "to_check" in post(app, LEAK).json()
    assert post(app, {"rows": LEAK, "precision": None}).json() == PLUMBING
    assert post(app, LEAK, "?precision=null").json() == PLUMBING


def test_columns_may_be_named_rows_and_precision(trained, tmp_path):
    table = pd.read_csv(trained[0] / "tickets.csv").rename(columns={"text": "rows"})
    table["precision"] = np.random.default_rng(0).normal(size=len(table))
    table.to_csv(tmp_path / "odd.csv", index=False)
    train(tmp_path / "odd.csv", tmp_path / "odd.skml")
    app, row = tagging_app(tmp_path / "odd.skml"), {"rows": LEAK, "precision": 0.3}
    assert post(app, row).json() == PLUMBING
    assert post(app, {"rows": [row]}).json() == [PLUMBING]
    assert "to_check" in post(app, {"rows": row, "precision": 0.3}).json()
    assert "to_check" in post(app, row, "?precision=0.3").json()


def test_a_request_is_read_as_a_file_is(table_app):
    def answers(column, cells):
        return post(table_app, [ROW | {column: cell} for cell in cells], "?top_k=1").json()

    assert answers("cost", ["1,234", "1,5"]) == answers("cost", [1.234, 1.5])
    assert answers("cost", ["1,234"]) == answers("cost", [1234]) != answers("cost", [1.234])
    days = answers("opened", ["13/02/2024", "01/02/2024"])
    assert days == answers("opened", ["2024-02-13", "2024-02-01"])
    assert re.match(
        r"Row 1,.* two ways.* --date-order", answers("opened", ["01/02/2024"])["detail"]
    )


def test_a_batch_is_explained_as_its_rows_are_alone(table_app):
    changes = [{}, {"text": "tap", "cost": 2}, {"wing": None, "opened": "2024-06-01"}, {"text": ""}]
    rows, query = [ROW | change for change in changes], "?explain&top_k=3"
    assert post(table_app, rows, query).json() == [post(table_app, r, query).json() for r in rows]


def test_stated_conventions_are_followed(table_model, table_app):
    app = tagging_app(table_model, decimal=",", date_order="month-first")
    spelled, plain = (
        {"cost": "1,234", "opened": "01/02/2024"},
        {"cost": 1.234, "opened": "2024-01-02"},
    )
    expected = post(table_app, ROW | plain, "?top_k=3").json()
    assert post(app, ROW | spelled, "?top_k=3").json() == expected


def test_concurrent_requests_get_their_own_answers(text_app, trained):
    texts = pd.read_csv(trained[0] / "tickets.csv").text[:12]
    bodies = [{"text": text, "top_k": n % 3 + 1} for n, text in enumerate(texts)]

    async def all_at_once():
        async with client_of(text_app) as client:
            return await asyncio.gather(*(client.post("/predict", json=body) for body in bodies))

    expected = [post(text_app, body).json() for body in bodies]
    assert [response.json() for response in asyncio.run(all_at_once())] == expected


def test_health_answers_while_rows_are_tagged(text_model):
    tagger = load_model(text_model)
    app, tag = tagging_app(tagger), tagger.tag
    has_begun, may_end = threading.Event(), threading.Event()

    def held(*rows, **options):
        has_begun.set()
        assert may_end.wait(20)
        return tag(*rows, **options)

    async def both():
        async with client_of(app) as client:
            tagging = asyncio.create_task(client.post("/predict", json=LEAK))
            await asyncio.to_thread(has_begun.wait, 20)
            health = await client.get("/health")
            may_end.set()
            return health.json(), (await tagging).json()

    tagger.tag = held
    assert asyncio.run(both()) == ({"status": "ok"}, PLUMBING)


def check_the_schema(app, columns):
    operation = ask(app, "GET", "/openapi.json").json()["paths"]["/predict"]["post"]
    body = operation["requestBody"]["content"]["application/json"]
    assert body["schema"]["anyOf"][0]["required"] == columns
    assert [post(app, each["value"]).status_code for each in body["examples"].values()] == [200] * 2


def test_the_schema_has_the_columns_and_examples_that_work(text_app, table_app):
    check_the_schema(text_app, ["text"])
    check_the_schema(table_app, list(ROW))


def test_a_matrix_model_from_python_is_served(weak, tmp_path):
    save_model(PropensityClassifier(random_state=0).fit(*weak), tmp_path / "matrix.skml")
    check_the_schema(tagging_app(tmp_path / "matrix.skml"), [f"x{n}" for n in range(12)])


def test_a_table_model_from_python_is_served(weak, tmp_path):
    X, y = weak
    days = pd.date_range("2024-01-01", periods=len(X))
    table = pd.DataFrame({"size": X[:, 0], "day": days, "kind": np.where(X[:, 1] > 4, "a", "b")})
    save_model(PropensityClassifier(random_state=0).fit(table, y), tmp_path / "table.skml")
    check_the_schema(tagging_app(tmp_path / "table.skml"), list(table))


def test_a_mounted_app_has_its_page_and_all_that_the_page_loads(text_app):
    outer = FastAPI()
    outer.mount("/tags", text_app)
    page = ask(outer, "GET", "/tags/", follow_redirects=True).text
    links = re.findall(r"""(?:src=|href=|url: )["'](.*?)["']""", page)
    assert len(links) >= 3 and all(link.startswith("/tags/") for link in links)
    assert {ask(outer, "GET", link).status_code for link in links} == {200}
    assert ask(outer, "POST", "/tags/predict", json=LEAK).json() == PLUMBING


def test_arguments_that_cannot_apply_are_refused(text_model):
    with pytest.raises(ValueError, match="give them to load_model"):
        tagging_app(load_model(text_model), decimal=",")
    with pytest.raises(TypeError, match="model file or a Tagger"):
        tagging_app(PropensityClassifier())
