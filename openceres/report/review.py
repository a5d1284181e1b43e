"""The review screen: a sheet's parts with the least sure first, the spot of each, and the answers that come back."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from openceres.errors import InputError
from openceres.pipeline.review.parts import Answer, Part, TypeSheet, Verdict
from openceres.pipeline.review.session import Review
from openceres.pipeline.review.text import remarks

Way = Literal["", "label", "record", "join", "split"]


class Entry(BaseModel):
    """What the screen's controls say of a part."""

    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=200)

    verdict: Verdict
    name: str = ""
    relation: str = ""
    way: Way = ""

    def as_answer(self) -> Answer:
        if self.verdict != "keep":
            return Answer(self.verdict)
        label, split = "" if self.way == "label" else None, {"join": False, "split": True}.get(self.way)
        owner: Literal["record"] | None = "record" if self.way == "record" else None
        return Answer("keep", self.name or None, self.relation or None, label, owner, split)


class Line(NamedTuple):
    """`group` is the id of the one that it is in. `ways` are the other ways to read it, with their names."""

    part: Part
    remarks: list[str]
    group: str
    ways: list[tuple[Way, str]]


class Screen(NamedTuple):
    name: str
    pages: int
    given: list[Line]
    left_out: list[Line]


def screen_of(sheet: TypeSheet) -> Screen:
    members = {member for part in sheet.parts for member in part.members}
    outer = [part for part in sheet.parts if part not in members and part.kind != "left out"]
    left_out = sorted((part for part in sheet.parts if part.kind == "left out"), key=lambda part: -part.promise)

    def lines(parts: list[Part], group: str = "") -> Iterator[Line]:
        for part in sorted((part for part in parts if not part.is_folded), key=lambda part: part.confidence):
            yield Line(part, remarks(part, sheet.pages), group, list(_ways(part)))
            yield from lines(part.members, part.id)

    return Screen(sheet.name, sheet.pages, list(lines(outer)), list(lines(left_out)))


def read_entries(given: str) -> dict[str, Entry]:
    try:
        return TypeAdapter(dict[str, Entry]).validate_json(given)
    except ValidationError:
        raise InputError(
            "The form has no verdicts, or a name of over 200 characters. Go back, and try again."
        ) from None


def answers_of(review: Review, entries: dict[str, Entry]) -> dict[Part, Answer]:
    return {part: entry.as_answer() for name, entry in entries.items() if (part := review.part_named(name))}


def _ways(part: Part) -> Iterator[tuple[Way, str]]:
    if part.beside and (part.kind != "left out" or part.row or not part.label):
        yield "label", f"As all under “{part.beside[:30]}”"
    if part.row and part.kind == "field":
        yield "record", "As records"
    if part.kind in ("field", "left out") and part.of == "topic":
        if any(len(own) > 1 for own in part.values.values()):
            yield "join", "As one value"
        yield "split", "As several values"
