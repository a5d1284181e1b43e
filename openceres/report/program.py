"""A site's program, told for a person."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from openceres.errors import InputError
from openceres.extract.program.program import ACCEPTED, Program
from openceres.extract.program.subject import TITLE
from openceres.extract.taught.rules import FieldRule
from openceres.hints.pointers import SUBJECT, Pointer
from openceres.site.home import Home
from openceres.store.database import connect, dicts, script
from openceres.store.model import StoredModel
from openceres.store.version_views import view_version
from openceres.store.versions import Version, current_version

_SHOWN_STEPS = 3


class Line(NamedTuple):
    """`share` is of the pages that have any fact or, for what is left out, of those learned from."""

    name: str
    basis: str
    share: float
    where: str
    samples: Sequence[str]


@dataclass(frozen=True)
class SiteDescription:
    version: int
    pages: int
    subject: str
    fields: list[Line]
    left_out: list[Line]


def describe_site(home: Home, site: str) -> SiteDescription:
    if not (version := current_version(home.store, site)):
        raise InputError(f"{site} has never been published. `openceres site list` shows the sites.")
    program = _program(home, version)
    with connect(None) as db:
        view_version(db, home.store, version)
        rows = dicts(db, script("inspect/fields"))
    fields = [
        Line(row["predicate"], row["basis"], row["pages"] / row["total"], _where(row, version, program), row["samples"])
        for row in rows
    ]
    subject = next(_subject_places(version, program), "the page's heading or title")
    left_out = [
        Line(part.label, "", part.pages / max(program.sample_pages, part.pages), _ending(part.place), part.samples)
        for part in (program.left_out if program else ())
        if program and not any(set(part.samples) <= set(row["taught_values"] or ()) for row in rows)
    ]
    return SiteDescription(version.number, rows[0]["total"] if rows else 0, subject, fields, left_out)


def _program(home: Home, version: Version) -> Program | None:
    if not (version.model and version.approach.endswith("full")):
        return None
    data = StoredModel.from_json(home.store.read(version.model_key)).data
    return Program.from_data(data) if data else None


def _subject_places(version: Version, program: Program | None) -> Iterator[str]:
    if taught := _taught_place(version, SUBJECT):
        yield f"{taught} (taught)"
    for name in program.subject.places if program else ():
        yield "the page's title" if name.place == TITLE else _ending(name.place)


def _where(row: dict[str, Any], version: Version, program: Program | None) -> str:
    if row["basis"] == "taught" and (taught := _taught_place(version, row["label"])):
        return taught
    rules = [rule for rule in (program.slots if program else ()) if rule.label == row["label"]]
    if row["scope"] == "page" and (believed := [rule for rule in rules if rule.confidence >= ACCEPTED]):
        rule = max(believed, key=lambda rule: rule.pages)
        return f"{'in the column of' if rule.side == 'column' else rule.side} its label, at {_ending(rule.place)}"
    return _ending(re.sub(r"\[\d+\]", "", row["xpath"])) + (
        "" if row["scope"] == "page" else f", in each {row['scope']}"
    )


def _taught_place(version: Version, name: str) -> str | None:
    if not (entry := version.taught.get(name)):
        return None
    ways = FieldRule.from_data(entry.get("ways", ())).ways
    return Pointer(**entry["pointer"]).selector or ", else ".join(way.describe() for way in ways)


def _ending(place: str) -> str:
    return " > ".join(place.strip("/").split("/")[-_SHOWN_STEPS:])
