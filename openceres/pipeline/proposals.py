"""A correction that a person is about to make, tried on the site's stored pages before it is saved."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from openceres.errors import InputError
from openceres.extract.evidence.correcting import SelectorFinder
from openceres.extract.evidence.readings import Reading
from openceres.extract.evidence.shown import ShownPage
from openceres.hints.pointers import SUBJECT, Pointer
from openceres.page.text import label_key
from openceres.pipeline.predicate_rules import Rules
from openceres.pipeline.steps import resume
from openceres.pipeline.teaching import Tutor
from openceres.site.corrections import Sections, sections_of
from openceres.site.home import Home
from openceres.site.settings import Site
from openceres.store.runs import list_runs

_RECENT_RUNS = 30


class Effect(NamedTuple):
    """What a page gives under a name now, and would give."""

    page: str
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Choice:
    """One slot that an example may mean. The examples of `pointer` mean no other."""

    pointer: Pointer
    where: str
    effects: Sequence[Effect]

    @property
    def filled(self) -> int:
        return sum(bool(effect.after) for effect in self.effects)


@contextmanager
def open_tutor(home: Home, site: Site, run_id: str | None = None) -> Iterator[Tutor]:
    """On the given run, else on the last that got as far as its facts."""
    if run_id is None:
        runs = [run for run in list_runs(home.store, site.name, _RECENT_RUNS) if run.ran("crawl")]
        if not runs:
            raise InputError(f"{site.name} has no stored pages yet. First run `openceres run --site {site.name}`.")
        run_id = next((run for run in runs if run.ran("extract")), runs[0]).run_id
    run = resume(home, site.name, run_id)
    with run.read("crawl") as db:
        run.view_base(db)
        yield Tutor(run, db)


def choices(tutor: Tutor, site: Site, name: str, pointer: Pointer, at: int | None = None) -> list[Choice]:
    """The likeliest first. Examples are added to those that the site has under the name, where they fit together.

    With `at`, the number of the element that was clicked on the example's page, there is no choice to make.
    """
    if name != SUBJECT and Rules(site.predicates).predicate(name) is None:
        raise InputError(f'"{name}" is under predicates.drop, so it would not be published. Choose another name.')
    if pointer.selector:
        sample, find = tutor.sample([]), SelectorFinder(pointer)
        found = [[value.text for own in find(page).values() for value in own] for page in sample]
        if not any(found):
            raise InputError(f"{pointer.selector} matches nothing on the {len(sample)} pages that were tried.")
        return [Choice(pointer, pointer.selector, _effects(name, sample, found))]
    if pointer.rows:
        sample, group = tutor.group(pointer)
        found = [[", ".join(hit.value.text for hit in row.hits) for row in group.rows(own.view)] for own in sample]
        pointer = Pointer(rows={tutor.page_named(page): cells for page, cells in pointer.rows.items()})
        return [Choice(pointer, group.describe(), _effects(name, sample, found))]
    given = {tutor.page_named(page): shown for page, shown in pointer.examples.items()}
    pointer = pointer.model_copy(update={"examples": given})
    sample, readings = tutor.readings(name, pointer, at)
    if (earlier := site.pointers.get(name)) and earlier.examples and earlier.attribute == pointer.attribute:
        both = pointer.model_copy(update={"examples": given | tutor.brought_up_to_date(name, earlier).examples | given})
        try:
            wider = tutor.readings(name, both, at)
        except InputError:
            wider = None
        if wider and wider[1][0].agreed == len(both.examples):
            pointer, (sample, readings) = both, wider
    if name == SUBJECT and readings[0].rule.scope == "record":
        raise InputError("That text is a cell of a record, so it cannot be the page's subject.")
    offered = readings[:1] if readings[0].is_pointed_at else readings
    return [_choice(name, pointer, sample, reading, readings) for reading in offered]


def with_pointer(site: Site, name: str, pointer: Pointer | None) -> Sections:
    """None takes the field, or the taught subject, away."""
    sections = sections_of(site)
    parent, key = (sections, "subject") if name == SUBJECT else (sections.setdefault("fields", {}), name)
    if pointer:
        parent[key] = pointer.model_dump(mode="json", exclude_defaults=True)
    else:
        parent.pop(key, None)
    return sections


def with_drop(site: Site, label: str, section: str = "", value: str = "") -> Sections:
    sections = sections_of(site)
    rules = sections.setdefault("predicates", {}).setdefault("drop", [])
    if (rule := drop_rule(label, section, value)) not in rules:
        rules.append(rule)
    return sections


def without_rule(site: Site, rule_as_json: str) -> Sections:
    sections = sections_of(site)
    for key, rules in (("drop", site.predicates.drop), ("names", site.predicates.names)):
        kept = [rule.model_dump() for rule in rules if rule.model_dump_json() != rule_as_json]
        sections.setdefault("predicates", {})[key] = kept
    return sections


def drop_rule(label: str, section: str, value: str) -> str | dict[str, str]:
    """For just that value, whatever its characters mean in a regular expression."""
    pattern = re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", value)
    rule = {key: text for key, text in (("label", label), ("section", section), ("value", pattern)) if text}
    return rule if section or pattern else label


def with_name(site: Site, label: str, name: str) -> Sections:
    sections = sections_of(site)
    rules = sections.setdefault("predicates", {})
    others = {old: new for old, new in rules.get("rename", {}).items() if old != label}
    # Another spelling's rule may reach this label too, unless the label has one of its own.
    is_needed = name != label or label_key(label) in map(label_key, others)
    rules["rename"] = others | ({label: name} if is_needed else {})
    return sections


def with_relation(site: Site, label: str, relation: str | None) -> Sections:
    sections = sections_of(site)
    others = {old: own for old, own in site.predicates.relations.items() if old != label}
    sections.setdefault("predicates", {})["relations"] = others | ({label: relation} if relation else {})
    return sections


def _choice(
    name: str, pointer: Pointer, sample: Sequence[ShownPage], reading: Reading, rivals: Sequence[Reading]
) -> Choice:
    examples = dict(pointer.examples)
    for other in rivals:
        for thing in reading.differs_on(other)[:1]:
            values = tuple(hit.value for hit in reading.hits[thing])
            examples.setdefault(sample[thing[0]].page.name, values if reading.rule.is_list else values[0])
    found: list[list[str]] = [[] for _ in sample]
    for (page, _), hits in reading.hits.items():
        found[page] += (hit.value for hit in hits)
    pointer = pointer.model_copy(update={"examples": examples})
    return Choice(pointer, reading.rule.describe(), _effects(name, sample, found))


def _effects(name: str, sample: Sequence[ShownPage], found: Sequence[list[str]]) -> list[Effect]:
    effects = []
    for shown, after in zip(sample, found, strict=True):
        if name == SUBJECT:
            before = [fact.subject for fact in shown.facts]
        else:
            before = [fact.object for fact in shown.facts if label_key(fact.predicate) == label_key(name)]
        effects.append(Effect(shown.page.name, list(dict.fromkeys(before)), list(dict.fromkeys(after))))
    return effects
