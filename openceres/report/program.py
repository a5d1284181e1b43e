"""A site's fields and its wrapper, told for a person."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from openceres.errors import InputError
from openceres.extract.evidence.groups import TaughtGroup
from openceres.extract.evidence.labelled import TaughtLabel
from openceres.extract.evidence.taught import TaughtRule
from openceres.extract.learned import Learned
from openceres.extract.wrapper.language import Field, Keyed, Rows, Rule
from openceres.extract.wrapper.printing import as_css, field_text, print_wrapper
from openceres.hints.pointers import SUBJECT, Pointer
from openceres.site.home import Home
from openceres.store.database import connect, dicts, script
from openceres.store.model import StoredModel
from openceres.store.version_views import view_version
from openceres.store.versions import Version, current_version

_SHOWN_STEPS = 3


class Line(NamedTuple):
    """`share` is of the pages of its type or, for what is left out, of those learned from."""

    name: str
    basis: str
    share: float
    where: str
    samples: Sequence[str]


class TypeDescription(NamedTuple):
    name: str
    pages: int
    fields: list[Line]


@dataclass(frozen=True)
class SiteDescription:
    version: int
    subject: str
    page_types: list[TypeDescription]
    left_out: list[Line]
    wrapper: str

    @property
    def pages(self) -> int:
        return sum(own.pages for own in self.page_types)


def describe_site(home: Home, site: str) -> SiteDescription:
    if not (version := current_version(home.store, site)):
        raise InputError(f"{site} has never been published. `openceres site list` shows the sites.")
    program = _program(home, version)
    with connect(None) as db:
        view_version(db, home.store, version)
        rows = dicts(db, script("inspect/fields"))
    page_types = [
        TypeDescription(name, total, [_line(row, version, program) for row in own])
        for (name, total), own in groupby(rows, itemgetter("page_type", "total"))
    ]
    subject = next(_subject_places(version, program), "the page's heading or title")
    left_out = [
        Line(part.label, "", part.pages / max(program.sample_pages, part.pages), _ending(part.place), part.samples)
        for part in (program.left_out if program else ())
        if program and not any(set(part.samples) <= set(row["taught_values"] or ()) for row in rows)
    ]
    text = print_wrapper(program.wrapper) if program else ""
    return SiteDescription(version.number, subject, page_types, left_out, text)


def _line(row: dict[str, Any], version: Version, program: Learned | None) -> Line:
    where = _where(row, version, program)
    return Line(row["predicate"], row["basis"], row["pages"] / row["total"], where, row["samples"])


def _program(home: Home, version: Version) -> Learned | None:
    if not (version.model and version.approach.endswith("full")):
        return None
    data = StoredModel.from_json(home.store.read(version.model_key)).data
    return Learned.from_data(data) if data else None


def _subject_places(version: Version, program: Learned | None) -> Iterator[str]:
    if taught := _taught_place(version, SUBJECT):
        yield f"{taught} (taught)"
    for rule in _rules(program, "page"):
        yield from [field_text(rule)] if isinstance(rule, Field) and rule.predicate.name == SUBJECT else ()


def _rules(program: Learned | None, scope: str) -> Iterator[Rule]:
    for rule in (rule for template in (program.wrapper.templates if program else ()) for rule in template.rules):
        if isinstance(rule, Rows):
            yield from rule.rules if rule.kind == scope else ()
        elif scope == "page":
            yield rule


def _where(row: dict[str, Any], version: Version, program: Learned | None) -> str:
    if row["basis"] in ("taught", "label") and (taught := _taught_place(version, row["label"])):
        return taught
    within = "" if row["scope"] == "page" else f", in each {row['scope']}"
    for rule in _rules(program, row["scope"]):
        if isinstance(rule, Field) and rule.predicate.name == row["label"]:
            return as_css(rule.path) + within
        if isinstance(rule, Keyed) and any(entry.predicate.name == row["label"] for entry in rule.entries):
            return f"{'in the column of' if rule.side == 'column' else rule.side} its label, at {as_css(rule.path)}"
    return _ending(re.sub(r"\[\d+\]", "", row["xpath"])) + within


def _taught_place(version: Version, name: str) -> str | None:
    if not (entry := version.taught.get(name)):
        return None
    pointer = Pointer(**entry["pointer"])
    kind = TaughtGroup if pointer.rows else TaughtLabel if pointer.label else TaughtRule
    return pointer.selector or kind.stored_in(entry).describe()


def _ending(place: str) -> str:
    return " > ".join(place.strip("/").split("/")[-_SHOWN_STEPS:])
