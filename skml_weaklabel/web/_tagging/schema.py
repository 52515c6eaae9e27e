"""The OpenAPI description of /predict, with one model's own columns."""

from collections.abc import Mapping
from typing import Any

from .request import Limits, Row

Schema = dict[str, Any]

_TYPES = {
    "number": ["number", "string"],
    "category": ["string", "number", "boolean"],
    "vector": ["array", "string"],
}
# A model may refuse a category that it does not know, but never null.
_EXAMPLES = {"text": "Some text to tag", "number": 1, "date": "2024-01-31"}
_OPTIONS: dict[str, Schema] = {
    "precision": {
        "type": "number",
        "description": "Keep in `predicted` only the tags that reach this precision, and put the "
        "others in `to_check`. With null, the server's own default does not apply.",
    },
    "explain": {"type": "boolean", "description": "Add `why`: what each tag rests on."},
    "top_k": {
        "type": "integer",
        "minimum": 1,
        "description": "Add the likeliest tags, in `top_1`, `top_1_probability` and so on.",
    },
}
_STRINGS = {"type": "array", "items": {"type": "string"}}
# Labels without names have numbers.
_TAGS = {"type": "array", "items": {"type": ["string", "integer"]}}
_RESULT = {
    "title": "Result",
    "type": "object",
    "required": ["predicted"],
    "properties": {
        "predicted": _TAGS,
        "to_check": _TAGS | {"description": "With `precision`."},
        "why": {"additionalProperties": _STRINGS, "description": "With `explain`."},
        "top_1": {"type": ["string", "integer"], "description": "With `top_k`, up to that rank."},
        "top_1_probability": {"type": "number"},
        "ignored": _STRINGS | {"description": "The row's keys that the model does not use."},
    },
}
_ERROR = {"type": "object", "properties": {"detail": {"type": "string"}}}


def example_row(columns: Mapping[str, str]) -> Row:
    return {name: _EXAMPLES.get(role) for name, role in columns.items()}


def predict_operation(columns: Mapping[str, str], limits: Limits) -> Schema:
    row = example_row(columns)
    examples = {
        "row": {"summary": "One row", "value": row},
        "batch": {"summary": "Rows and options", "value": {"rows": [row], "top_k": 2}},
    }
    results = {"anyOf": [_RESULT, {"type": "array", "items": _RESULT}]}
    faults = {
        "400": "The body is not valid JSON.",
        "413": f"More than {limits.max_bytes:,} bytes or {limits.max_rows:,} rows, or "
        f"{limits.max_explained_rows:,} rows with `explain`.",
        "415": "The body is of another type than JSON.",
        "422": "A row or an option is wrong.",
    }
    return {
        "parameters": [
            {"name": name, "in": "query", "description": option["description"], "schema": option}
            for name, option in _OPTIONS.items()
        ],
        "requestBody": {"required": True} | _json(_body(columns, limits), examples=examples),
        "responses": {
            "200": {"description": "A result, or a list of them for a list."} | _json(results),
            **{status: {"description": text} | _json(_ERROR) for status, text in faults.items()},
        },
    }


def _body(columns: Mapping[str, str], limits: Limits) -> Schema:
    cells = {
        name: {"type": [*_TYPES.get(role, ["string"]), "null"], "description": f"A {role}."}
        | ({"items": {"type": "number"}} if role == "vector" else {})
        for name, role in columns.items()
    }
    rows: list[Schema] = [
        {"title": "Row", "type": "object", "properties": cells, "required": list(columns)}
    ]
    if list(columns.values()) == ["text"]:
        rows.append({"title": "Text", "type": "string"})
    batch = {"type": "array", "items": {"anyOf": rows}, "minItems": 1, "maxItems": limits.max_rows}
    envelope = {
        "title": "Rows and options",
        "type": "object",
        "properties": {"rows": {"anyOf": [batch, *rows]}, **_OPTIONS},
        "required": ["rows"],
        "additionalProperties": False,
    }
    return {"anyOf": [*rows, batch, envelope]}


def _json(schema: Schema, **more: Any) -> Schema:
    return {"content": {"application/json": {"schema": schema, **more}}}
