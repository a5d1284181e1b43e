"""A review on a run's stored pages: its sheet, and what answers to that would do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from openceres._wording import count
from openceres.errors import InputError
from openceres.extract.evidence.correcting import Corrector, Taught
from openceres.extract.rows import rows_of
from openceres.pipeline.predicate_rules import Rules, holder
from openceres.pipeline.proposals import open_tutor
from openceres.pipeline.review.answers import BadAnswerError, Corrections
from openceres.pipeline.review.parts import Answer, Part, SheetPage
from openceres.pipeline.review.sheet import Sheet
from openceres.pipeline.teaching import Tutor
from openceres.site.corrections import Saved, Sections, corrected, save_corrections, sections_of
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.site.settings import Holder, Site

Column = tuple[str, Holder, str]


class Effect(NamedTuple):
    """A predicate's values on the pages that were tried, and its new relation."""

    page_type: str
    of: Holder
    predicate: str
    before: list[str]
    after: list[str]
    relation: str | None

    @property
    def title(self) -> str:
        return self.predicate if self.of == "topic" else f"{self.predicate} (of {self.of})"


class Outcome(NamedTuple):
    site: Site
    effects: list[Effect]
    is_change: bool


class Review:
    def __init__(self, tutor: Tutor, site: Site) -> None:
        self._tutor, self._sample, self.run_id = tutor, tutor.sample([]), tutor.run_id
        self._beyond = tutor.pages_beyond(self._sample)
        self._taught = tutor.teach(site.pointers)
        self.sheet = Sheet(site, self._pages(site, self._taught))

    def tried(self, answers: Mapping[Part, Answer]) -> Outcome:
        """Raises `BadAnswerError` for one that cannot be carried out."""
        corrections = Corrections(self.sheet, answers)
        site, new = corrections.site, corrections.taught
        taught = {name: entry for name, entry in self._taught.items() if name in site.pointers}
        taught |= self._tutor.teach({name: site.pointers[name] for name in new})
        for name, part in new.items():
            if not taught[name]["rules"]:
                raise BadAnswerError(part, taught[name]["doubt"])
        before, after = _columns(self.sheet.site, self.sheet.pages), _columns(site, self._pages(site, taught))
        effects = [
            Effect(*key, _values(before[key]), _values(after[key]), next((own[2] for own in after[key]), None))
            for key in {**before, **after}
            if sorted(before[key], key=str) != sorted(after[key], key=str)
        ]
        return Outcome(site, _with_renamings(effects), sections_of(site) != sections_of(self.sheet.site))

    def part_named(self, name: str) -> Part | None:
        """A sheet may be applied again, so the id of a part that was taught since means what that has become.

        None for a part that has given way to another.
        """
        if name in self.sheet.parts:
            return self.sheet.parts[name]
        if not (old := self._untaught.parts.get(name)):
            again = "If it has been learned again since, begin with a new sheet."
            raise InputError(f"{self.sheet.site.name} has no part {name[:30]}. {again}")
        return next((part for part in self.sheet.parts.values() if _succeeds(part, old)), None)

    @cached_property
    def _untaught(self) -> Sheet:
        return Sheet(self.sheet.site, self._pages(self.sheet.site, {}))

    def _pages(self, site: Site, taught: Taught) -> list[SheetPage]:
        extractor, corrector = self._tutor.extractor, Corrector(taught, Rules(site.predicates).predicate)
        pages = []
        for shown in (*self._sample, *self._beyond):
            facts = corrector.correct(shown.page, list(shown.facts), extractor.subject_of).facts
            page_type = extractor.type_of(shown.page, shown.kind, shown.facts or facts)
            pages.append(SheetPage(shown, facts, page_type, shown in self._beyond))
        return pages


@contextmanager
def open_review(home: Home, name: str) -> Iterator[Review]:
    site = corrected(home, load_site(home, name))
    with open_tutor(home, site) as tutor:
        yield Review(tutor, site)


def save_review(home: Home, review: Review, outcome: Outcome, by: str, may_write: bool = True) -> Saved:
    def change(now: Site) -> Sections:
        if sections_of(now) not in (sections_of(review.sheet.site), sections_of(outcome.site)):
            raise InputError("Someone else has just corrected the site, so nothing was saved. Try again.")
        return sections_of(outcome.site)

    return save_corrections(home, outcome.site.name, change, by, may_write)


def summary_of(outcome: Outcome) -> str:
    added, dropped = (sum(not getattr(own, when) for own in outcome.effects) for when in ("before", "after"))
    changed = len(outcome.effects) - added - dropped
    return f"Reviewed the site: {count(added, 'field')} came, {dropped} went and {changed} changed"


def _with_renamings(effects: list[Effect]) -> list[Effect]:
    """A field that goes and one that comes with the same values are one."""
    gone = {(own.page_type, own.of, *own.before): own for own in effects if not own.after}
    kept = []
    for own in (own for own in effects if own.after):
        old = None if own.before else gone.pop((own.page_type, own.of, *own.after), None)
        kept.append(own._replace(predicate=f"{old.predicate} → {own.predicate}", before=old.before) if old else own)
    return kept + [own for own in effects if not own.after and own in gone.values()]


def _succeeds(part: Part, old: Part) -> bool:
    if not (old.kind == "left out" and part.facts and part.page_type == old.page_type):
        return False
    if old.label:
        return old.label == (part.section if part.of == "records" and part.members else part.label)
    return part.facts[0].basis == "taught" and part.spot == old.spot and not part.members


def _columns(site: Site, pages: Sequence[SheetPage]) -> dict[Column, list[tuple[str, str, str | None]]]:
    """Each value with its page and its relation. The subject is a column of its own."""
    rules = Rules(site.predicates, {fact.predicate for page in pages for fact in page.facts})
    columns: dict[Column, list[tuple[str, str, str | None]]] = defaultdict(list)
    for shown, facts, learned, _ in pages:
        name, page = site.page_types.name_of(learned), shown.page.name
        for row in rows_of(shown.page, facts, rules, (learned, name)):
            key = name, holder(row.fact.item, row.fact.record), row.predicate
            columns[key].append((page, row.fact.object, row.evidence.relation))
        columns[name, "topic", "(the subject)"] += [(page, f.subject, None) for f in facts[:1] if f.item is None]
    return columns


def _values(column: Sequence[tuple[str, str, str | None]]) -> list[str]:
    return [value for _, value, _ in column]
