"""From a stored page to the rows of its facts. The same code runs in the stage's process and in its workers."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from openceres._version import installed_version
from openceres.errors import OpenCeresError
from openceres.extract.evidence.correcting import Corrector, Taught
from openceres.extract.learned import WrapperExtractor
from openceres.extract.page_types.telling import ROUND_UP, Looks, type_of
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.rows import confident, kept_facts, rows_of
from openceres.extract.typed.evidence import Evidence
from openceres.extract.wrapper.reading import Misfit, PageResult
from openceres.page.addresses import Addresses, addresses_of
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.pipeline.methods import load_extractor
from openceres.pipeline.predicate_rules import Rules, is_wanted
from openceres.site.settings import Site
from openceres.store.database import to_arrow
from openceres.store.model import StoredModel, fingerprint
from openceres.store.packs import StoredPage, parse_stored

_MANY_LABELS = 5


class FactRow(NamedTuple):
    """A row of `facts` in sql/stages/extract.sql."""

    id: str
    page: str
    position: int
    item: int | None
    subject: str
    predicate: str
    section: list[str]
    object: str
    object_url: str | None
    relation: str | None
    number: float | None
    unit: str | None
    date: date | None
    confidence: float
    xpath: str
    snapshot: str
    model: str
    label: str
    label_xpath: str | None
    subject_xpath: str | None
    origin: str
    basis: str
    term: str | None
    record: int | None
    evidence: Evidence
    page_type: str


class PageRow(NamedTuple):
    """A row of `pages` there."""

    page: str
    kind: str
    model: str | None
    recipe: str
    reused: bool
    addresses: Addresses
    lacks_cards: bool = False


@dataclass
class Extracted:
    """Rows for the extract stage's tables of the same names, and the pages that are `misfits` of the wrapper."""

    facts: pa.Table | None = None
    pages: list[PageRow] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)
    taught_pages: list[tuple[str, str]] = field(default_factory=list)
    ruled_labels: set[str] = field(default_factory=set)
    misfits: list[str] = field(default_factory=list)


class PageFacts(NamedTuple):
    """`kind` is that of a `PageRow`."""

    kind: str
    facts: list[Fact]
    misfits: Sequence[Misfit] = ()


class SiteExtractor:
    """Sends each page to list extraction, detail extraction or neither. `labels` are as for `Rules`."""

    def __init__(
        self,
        site: Site,
        model: StoredModel | None,
        home: Path,
        taught: Taught | None = None,
        labels: Iterable[str] = (),
    ) -> None:
        self._site = site
        self._model_id = model.id if model else None
        self.rules = Rules(site.predicates, labels)
        self._lists = list_extractor(site, home)
        self.detail = load_extractor(site, model.data) if model and model.data is not None else None
        self.wrapper = self.detail if isinstance(self.detail, WrapperExtractor) else None
        self._page_types = self.wrapper.learned.page_types if self.wrapper else ()
        self._recipe = recipe(site, model, self._lists, taught or {}, self.rules)
        self._corrector = Corrector(taught, self.rules.predicate) if taught else None

    def __call__(self, batch: Sequence[tuple[StoredPage, bytes]], schema: pa.Schema) -> Extracted:
        result, rows = Extracted(), []
        for stored, frame in batch:
            try:
                with closing(parse_stored(stored, frame)) as page:
                    rows += self._add(result, stored, page, None)
            except Exception as error:  # One bad page never fails its site. The gate notices when many do.
                result.failed.append((stored["page"], describe(error)))
        result.facts = to_arrow(rows, schema)
        return result

    def rows_of(self, stored: StoredPage, page: Page, read: PageResult, schema: pa.Schema) -> Extracted:
        """Of one page, with `read` in the place of what the wrapper reads."""
        result = Extracted()
        result.facts = to_arrow(self._add(result, stored, page, read), schema)
        return result

    def _add(self, result: Extracted, stored: StoredPage, page: Page, read: PageResult | None) -> list[FactRow]:
        addresses, (kind, learned, misfits) = addresses_of(page), self.learned(page, read)
        kind, facts, found = self._corrected(page, kind, list(learned))
        learned_type = self.type_of(page, kind, learned or facts)
        if page_type := self._site.page_types.published_as(learned_type):
            rows = list(self._rows(page, stored, kind, facts, (learned_type, page_type)))
            result.misfits += [stored["page"]] if misfits else []
        else:
            rows, kind = [], "other"
        result.taught_pages += ((stored["page"], name) for name in found)
        result.ruled_labels.update(filter(self.rules.concerns, (fact.predicate for fact in facts)))
        result.pages.append(PageRow(stored["page"], kind, self._model_id, self._recipe, False, addresses))
        return rows

    def type_of(self, page: Page, kind: str, facts: Sequence[Fact]) -> str:
        """Under the name that was learned."""
        return ROUND_UP if kind == "list" else type_of(self._page_types, Looks.of(page, facts))

    def facts(self, page: Page) -> PageFacts:
        """Learned and taught."""
        kind, facts, misfits = self.learned(page)
        return PageFacts(*self._corrected(page, kind, facts)[:2], misfits)

    def _corrected(self, page: Page, kind: str, facts: list[Fact]) -> tuple[str, list[Fact], list[str]]:
        if not self._corrector:
            return kind, facts, []
        facts, found = self._corrector.correct(page, facts, self.subject_of)
        return kind if kind == "list" else "detail" if facts else "other", facts, found

    def subject_of(self, page: Page) -> tuple[str, str | None]:
        return self.wrapper.read(page)[:2] if self.wrapper else (page.title or page.name, None)

    def learned(self, page: Page, read: PageResult | None = None) -> PageFacts:
        """Those at or above the threshold."""
        is_given, read = read is not None, read or (self.wrapper.read(page) if self.wrapper else None)
        if self._lists and not (is_given or self._is_data_sheet(read)) and (items := self._lists.extract(page)):
            return PageFacts("list", confident(items, self._site.threshold))
        if self._site.kind == "list" and self._site.extract.listings:
            # The model is slow to import, and no other site needs it here.
            from openceres.extract.learn.marking import mark_listing

            facts = mark_listing(page)
        elif self.wrapper and read:
            facts = self.wrapper.facts(page, read)
        else:
            facts = self.detail.extract(page) if self.detail else []
        facts = kept_facts(page, facts, self._site.threshold, lambda fact: is_wanted(fact, self._site.extract))
        misfits = read.misfits if read and read.template is not None else ()
        return PageFacts("detail" if facts else "other", facts, misfits)

    def _is_data_sheet(self, read: PageResult | None) -> bool:
        """A page with all of its template's many labelled fields is no round-up, unless selectors say so."""
        if (
            not (self.wrapper and read)
            or read.template is None
            or read.misfits
            or self._site.lists.selectors.product_name
        ):
            return False
        labels = {fact.predicate for fact in read.facts if fact.basis == "label" and fact.item is fact.record is None}
        return len(labels.intersection(self.wrapper.learned.wrapper.templates[read.template].required)) >= _MANY_LABELS

    def _rows(
        self, page: Page, stored: StoredPage, kind: str, facts: list[Fact], page_types: tuple[str, str]
    ) -> Iterator[FactRow]:
        """`page_types` are the learned name of the page's type, and the published one."""
        is_listed = "list" in (kind, self._site.kind)
        model = self._lists.model_id if self._lists and is_listed else self._model_id
        record_names = _record_names(facts)
        repeats: Counter[tuple[str, ...]] = Counter()
        rows = rows_of(page, facts, self.rules, page_types)
        for position, fact, subject, predicate, object_url, told in rows:
            identity: tuple[str, ...] = (subject, predicate, fact.object)
            if fact.record is not None:
                identity += (record_names.get(fact.record, ""),)
            yield FactRow(
                id=fact_id(self._site.name, stored["id_name"], identity, repeats[identity]),
                page=page.name,
                position=position,
                item=fact.item,
                subject=subject,
                predicate=predicate,
                section=list(fact.section),
                object=fact.object,
                object_url=object_url,
                relation=told.relation,
                number=told.number,
                unit=told.unit,
                date=told.date,
                confidence=round(fact.confidence, 4),
                xpath=fact.xpath,
                snapshot=stored["snapshot"],
                model=model or "taught",
                label=fact.predicate,
                label_xpath=fact.label_xpath,
                subject_xpath=fact.subject_xpath,
                origin="model",
                basis=fact.basis,
                term=None,
                record=fact.record,
                evidence=told,
                page_type=page_types[1],
            )
            repeats[identity] += 1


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


def recipe(site: Site, model: StoredModel | None, lists: ListExtractor | None, taught: Taught, rules: Rules) -> str:
    """Stands for everything but the page that decides its rows. While it holds, an unchanged page is not read."""
    settings = site.predicates.model_dump(), site.extract.model_dump(), site.page_types.model_dump(), rules.reading
    models = model and model.id, lists and lists.model_id
    return fingerprint(installed_version(), site.kind, models, site.threshold, settings, taught)


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, OpenCeresError) else f"{type(error).__name__}: {error}"
