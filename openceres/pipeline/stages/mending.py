"""Takes a second look at the pages that failed a guard, or that lost a published fact."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openceres._wording import count
from openceres.extract.evidence.mending import with_marks, with_published
from openceres.extract.induce.marks import SampleView
from openceres.extract.learned import WrapperExtractor
from openceres.extract.method import Published, SamplePage
from openceres.extract.seed_index import SeedIndex
from openceres.extract.template.sampling import spread
from openceres.extract.wrapper.reading import PageResult
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import label_key, shown_key
from openceres.pipeline.extraction import Extracted, SiteExtractor, describe
from openceres.pipeline.gates.checks import Check, Measure
from openceres.pipeline.methods import method_options
from openceres.pipeline.published import binds, left_out_types, published_labels, published_of
from openceres.pipeline.run import Run
from openceres.pipeline.stages.seeding import seeds_for
from openceres.store.database import Connection, dicts, insert, insert_arrow, scalar, schema_of, script
from openceres.store.packs import StoredPage

_BATCH_PAGES = 24
# The model tells a template's own words from values by comparing pages, of which most should be ordinary.
_CONTEXT_PAGES = 8
_OPENING = 40


class _Look(NamedTuple):
    """A page as the wrapper and the model read it, and as its published facts would mend that.

    `lost` are the published facts that it shows and that reading misses. With a `doubt`, its facts cannot be told.
    """

    read: Extracted
    mended: Extracted
    lost: Sequence[str]
    doubt: str | None


@dataclass
class Mender:
    """`db` is the run's extract file. `misfits` are the pages that failed a guard."""

    run: Run
    db: Connection
    extractor: SiteExtractor
    wrapper: WrapperExtractor
    misfits: Collection[str]
    taught: Collection[str]
    unconfirmed: list[str] = field(default_factory=list)

    def mend(self) -> list[str]:
        """Gives the notices. Nothing is mended in a run that is held for it, so that accepting does what it shows."""
        db, names = self.db, sorted({*self.misfits, *self._losing()})
        looks = {name: look for at in range(0, len(names), _BATCH_PAGES) for name, look in self._looks(names, at)}
        lost = [f"{fact} on {name}" for name, look in looks.items() for fact in look.lost]
        insert(db, "reproduction", [(scalar(db, script("stages/extract_kept")), len(lost), min(lost, default=None))])
        check = Check.of(Measure(*db.execute(script("gates/reproduction")).fetchall()[0]), self.run.site.gates)
        is_held = check is not None and check.observed < (check.least or 0)
        for table in ("facts", "pages", "taught_pages"):
            db.execute(f"DELETE FROM {table} WHERE page IN (SELECT unnest(?::VARCHAR[]))", [list(looks)])
        for name, look in looks.items():
            result = look.read if is_held else Extracted(failed=[(name, look.doubt)]) if look.doubt else look.mended
            store_extracted(db, result)
        return list(self._notices(0 if is_held else sum(bool(own.lost) and not own.doubt for own in looks.values())))

    def _notices(self, mended: int) -> Iterator[str]:
        if mended:
            yield f"On {count(mended, 'page')} the wrapper misses published facts that are still shown. They are kept."
        if self.unconfirmed:
            values = count(len(self.unconfirmed), "value")
            yield f"Left out {values} that failed a guard and that the model does not confirm: {min(self.unconfirmed)}"

    def _losing(self) -> list[str]:
        if not binds(self.run):
            return []
        dropped = [label for label in published_labels(self.db) if self._is_ruled_out(label)]
        given = {"dropped": dropped, "left_out_types": left_out_types(self.db, self.run.site)}
        rows = self.db.execute(script("stages/extract_losing"), given).fetchall()
        return [name for (name,) in rows]

    def _is_ruled_out(self, label: str) -> bool:
        name = self.extractor.rules.predicate(label)
        return name is None or not {label_key(label), label_key(name)}.isdisjoint(map(label_key, self.taught))

    def _looks(self, names: Sequence[str], at: int) -> Iterator[tuple[str, _Look]]:
        run, batch = self.run, list(names[at : at + _BATCH_PAGES])
        with run.read("crawl") as crawled:
            run.view_base(crawled)
            published = published_of(run, crawled, batch)
        stored = self._stored(batch)
        pages = {name: run.packs.page(row) for name, row in stored.items()}
        read = {name: self.wrapper.read(page) for name, page in pages.items()}
        # A page that never gave a fact is no misfit. Many such pages call for learning, which the render stage sees.
        unfit = [name for name, own in read.items() if (name in published if own.template is None else own.misfits)]
        marked = self._marks([pages[name] for name in unfit], read) if unfit else {}
        for name, page in pages.items():
            try:
                result = with_marks(read[name], marked[name]) if name in unfit else read[name]
                if name in unfit or (name in published and _may_show_a_lost_fact(page, published[name], result)):
                    yield name, self._look(stored[name], page, result, published.get(name))
            except Exception as error:  # One bad page never fails its site. The gate notices when many do.
                failed = Extracted(failed=[(name, describe(error))])
                yield name, _Look(failed, failed, (), None)

    def _look(self, stored: StoredPage, page: Page, result: PageResult, published: Published | None) -> _Look:
        schema, wrapper = schema_of(self.db, "facts"), self.wrapper.learned.wrapper
        read = self.extractor.rows_of(stored, page, result, schema)
        better, disputed = (
            with_published(SampleView(page, wrapper.hidden_classes), result, published) if published else (result, ())
        )
        given = {(fact.predicate, fact.item, fact.record) for fact in better.facts}
        withheld = (own for own in result.misfits if (own.name, own.item, own.record) not in given)
        self.unconfirmed += (f"{own} on {page.name}" for own in withheld if not self._is_ruled_out(own.name))
        if not published:
            return _Look(read, read, (), None)
        mended = self.extractor.rows_of(stored, page, better, schema)
        disputed = [(old, new) for old, new in disputed if not self._is_ruled_out(old.predicate)]
        was = {(fact.subject, fact.predicate, fact.object) for fact in published.facts}
        lost = (_triples(mended) & was) - _triples(read) | {(f.subject, f.predicate, f.object) for f, _ in disputed}
        doubts = (f'"{old.predicate}" may be "{old.object}" as before, or "{new.object}"' for old, new in disputed)
        doubt = next((f"{own}; `openceres teach` can settle it" for own in doubts), None)
        told = sorted(f'"{label}: {value[:_OPENING]}"' for _, label, value in lost)
        return _Look(read, mended if lost else read, told, doubt)

    def _marks(self, pages: Sequence[Page], read: Mapping[str, PageResult]) -> dict[str, PageResult]:
        # The model is slow to import, and most nights have no misfit.
        from openceres.extract.learn.method import FullMethod

        fitting = self.db.execute("SELECT page FROM pages WHERE kind = 'detail'").fetchall()
        others = spread(name for (name,) in fitting if name not in read)[: len(pages) + _CONTEXT_PAGES]
        sample = [*pages, *map(self.run.packs.page, self._stored(others).values())]
        seeds = SeedIndex(seeds_for(self.run, [{"names": [own.subject]} for own in read.values()]))
        marked = FullMethod(method_options(self.run.site)).mark([SamplePage(page) for page in sample], seeds)
        return {name: own._replace(facts=self._sure(own.facts)) for name, own in marked.items()}

    def _sure(self, facts: Sequence[Fact]) -> list[Fact]:
        return [fact for fact in facts if fact.confidence >= self.run.site.threshold]

    def _stored(self, names: Sequence[str]) -> dict[str, StoredPage]:
        query = "FROM crawl.stored_pages WHERE page IN (SELECT unnest(?::VARCHAR[])) ORDER BY page"
        return {row["page"]: row for row in dicts(self.db, query, [list(names)])}


def store_extracted(db: Connection, result: Extracted) -> None:
    if result.facts:
        insert_arrow(db, "facts", result.facts)
    insert(db, "pages", result.pages)
    insert(db, "failed", result.failed)
    insert(db, "taught_pages", result.taught_pages)


def _may_show_a_lost_fact(page: Page, published: Published, result: PageResult) -> bool:
    """A cheap test first, as most values that a page no longer gives have simply changed."""
    given = {(fact.subject, fact.predicate, fact.object) for fact in result.facts}
    lost = [fact for fact in published.facts if (fact.subject, fact.predicate, fact.object) not in given]
    text = shown_key("".join(map(str, page.root.itertext()))) if lost else ""
    return any(fact.object == fact.object_url or shown_key(fact.object[:_OPENING])[:12] in text for fact in lost)


def _triples(extracted: Extracted) -> set[tuple[str, str, str]]:
    rows = extracted.facts.select(["subject", "label", "object"]).to_pylist() if extracted.facts else ()
    return {(row["subject"], row["label"], row["object"]) for row in rows}
