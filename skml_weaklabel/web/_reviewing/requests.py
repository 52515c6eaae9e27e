"""What the page sends."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class FromATab(BaseModel):
    model_config = ConfigDict(strict=True)

    tab: str = Field(max_length=100)


class Next(FromATab):
    aim: Literal["sample", "mistakes", "tag"] | None = None
    tag: str | None = None


class AboutARow(FromATab):
    row: int
    tag: str | None = None


class Line(BaseModel):
    model_config = ConfigDict(strict=True)

    row: int
    tag: str | None = None
    answer: list[str] | bool | None
    chosen: Literal["sampled", "asked"]
    suggested: list[str] = []
    version: str


class Answers(FromATab):
    answers: list[Line]
    reviewer: str = ""
