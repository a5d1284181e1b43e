"""From a stored page to the rows of its facts. The same code runs in the stage's process and in its workers."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from openceres._version import installed_version
from openceres.errors import OpenCeresError
from openceres.extract.roundups.extractor import ListExtractor
from openceres.page.document import Page, runs_script
from openceres.page.fact import Fact
from openceres.page.relations import standard_relation
from openceres.page.text import match_key
from openceres.pipeline.evidence import evidence_of
from openceres.pipeline.methods import load_method
from openceres.site.settings import ExtractSwitches, PredicateRules, Site
from openceres.store.database import to_arrow
from openceres.store.model import StoredModel, fingerprint
from openceres.store.packs import StoredPage, parse_stored


class Rules:
    """A site file's predicate rules. Each may name the page's label, or the name that it is given."""

    def __init__(self, rules: PredicateRules) -> None:
        self._drop = set(map(match_key, rules.drop))
        self._rename = {match_key(label): name for label, name in rules.rename.items()}
        self._relations = {match_key(label): name for label, name in rules.relations.items()}

    def predicate(self, label: str) -> str | None:
        """None for a label that is dropped."""
        name = self._rename.get(match_key(label), label) if self._rename else label
        return None if self._drop and not self._drop.isdisjoint((match_key(label), match_key(name))) else name

    def relation(self, label: str, predicate: str) -> str | None:
        if not self._relations:
            return None
        return self._relations.get(match_key(label)) or self._relations.get(match_key(predicate))


@dataclass
class Extracted:
    """Rows for the extract stage's tables of the same names."""

    facts: pa.Table | None = None
    pages: list[tuple[object, ...]] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)


class SiteExtractor:
    """Sends each page to list extraction, detail extraction or neither."""

    def __init__(self, site: Site, model: StoredModel | None, home: Path) -> None:
        self._site = site
        self._model = model
        self.rules = Rules(site.predicates)
        self._lists = list_extractor(site, home)
        self.detail = load_method(site).extractor(model.data) if model and model.data is not None else None
        self._recipe = recipe(site, model, self._lists)

    def __call__(self, batch: Sequence[tuple[StoredPage, bytes]], schema: pa.Schema) -> Extracted:
        result, rows = Extracted(), []
        for stored, frame in batch:
            try:
                with closing(parse_stored(stored, frame)) as page:
                    kind, facts = self.facts(page)
                    rows += list(self._rows(page, stored, kind, facts))
            except Exception as error:  # One bad page never fails its site. The gate notices when many do.
                result.failed.append((stored["page"], describe(error)))
            else:
                result.pages.append((stored["page"], kind, self._model and self._model.id, self._recipe, False))
        result.facts = to_arrow(rows, schema)
        return result

    def facts(self, page: Page) -> tuple[str, list[Fact]]:
        """The page's kind, and its facts at or above the threshold."""
        if self._lists and (items := self._lists.extract(page)):
            return "list", self._confident(items)
        facts = self._confident(self.detail.extract(page)) if self.detail else []
        facts = [fact for fact in facts if _is_wanted(fact, self._site.extract)]
        return "detail" if facts else "other", facts

    def _confident(self, facts: list[Fact]) -> list[Fact]:
        return [fact for fact in facts if fact.confidence >= self._site.threshold and fact.predicate and fact.object]

    def _rows(self, page: Page, stored: StoredPage, kind: str, facts: list[Fact]) -> Iterator[tuple[object, ...]]:
        model = self._lists and self._lists.model_id if kind == "list" else self._model and self._model.id
        record_names = _record_names(facts)
        places: set[tuple[object, ...]] = set()
        repeats: Counter[tuple[str, ...]] = Counter()
        for position, fact in enumerate(facts):
            if (predicate := self.rules.predicate(fact.predicate)) is None:
                continue
            subject = fact.subject or page.title or page.name
            identity: tuple[str, ...] = (subject, predicate, fact.object)
            if (place := (identity, fact.section, fact.item, fact.record)) in places:
                continue
            places.add(place)
            if fact.record is not None:
                identity += (record_names.get(fact.record, ""),)
            relation = self.rules.relation(fact.predicate, predicate) or fact.relation
            label = predicate if standard_relation(predicate) else fact.predicate
            told = evidence_of(label, fact.object, page.language, relation)
            yield (
                fact_id(self._site.name, stored["id_name"], identity, repeats[identity]),
                *(page.name, position, fact.item, subject, predicate, list(fact.section), fact.object),
                None if fact.object_url and runs_script(fact.object_url) else fact.object_url,
                *(relation, told.number, told.unit, told.date),
                *(round(fact.confidence, 4), fact.xpath, stored["snapshot"], model),
                *(fact.predicate, fact.label_xpath, fact.subject_xpath, "model", fact.basis, None, fact.record, told),
            )
            repeats[identity] += 1


def _is_wanted(fact: Fact, switches: ExtractSwitches) -> bool:
    if fact.item is not None:
        return switches.listings
    if fact.record is not None:
        return switches.records
    return switches.bare_values or fact.basis != "inferred"


def _record_names(facts: list[Fact]) -> dict[int, str]:
    """Each record's first cell with a letter in it. Its number, or a rank, would change when a row is put above it."""
    names: dict[int, str] = {}
    for fact in facts:
        if fact.record is not None and fact.record not in names and any(map(str.isalpha, fact.object)):
            names[fact.record] = fact.object
    return names


def fact_id(site: str, page: str, identity: Sequence[str], repeat: int = 0) -> str:
    """Says nothing of where the fact stands, so it outlives a redesign or a reordering.

    `identity` is the subject, predicate and object and, for a cell, the name of its record. `repeat` tells apart the
    same identity in several sections, items or records of a page.
    """
    parts = "\0".join((site, page, *identity, str(repeat)))
    return hashlib.sha256(parts.encode()).hexdigest()[:32]


def list_extractor(site: Site, home: Path) -> ListExtractor | None:
    return None if site.kind == "detail" else ListExtractor(site.lists.relative_to(home), screen=site.kind == "auto")


def recipe(site: Site, model: StoredModel | None, lists: ListExtractor | None) -> str:
    """Stands for everything but the page that decides its rows. While it holds, an unchanged page is not read."""
    rules = site.predicates.model_dump(), site.extract.model_dump()
    models = model and model.id, lists and lists.model_id
    return fingerprint(installed_version(), site.kind, models, site.threshold, rules)


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, OpenCeresError) else f"{type(error).__name__}: {error}"
