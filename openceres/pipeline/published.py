"""The published facts of a run's pages, as evidence of what those pages state."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from openceres.extract.method import Published, SamplePage
from openceres.hints.pointers import SUBJECT
from openceres.page.fact import Fact, Stated
from openceres.pipeline.methods import TRAITS
from openceres.pipeline.run import Run
from openceres.site.settings import Site
from openceres.store.database import Connection, dicts
from openceres.store.version_views import hide_lost_blobs

# What was learned from fewer pages than this is a guess, and binds nothing.
FEW_PAGES = 3

_NAMED = "page IN (SELECT unnest(?::VARCHAR[]))"
_FACTS = f"""
    SELECT
        page, subject, label AS predicate, object, confidence, xpath, coalesce(section, []) AS section, object_url,
        evidence.relation AS relation, item, label_xpath, subject_xpath, coalesce(basis, 'label') AS basis, record,
        evidence.by_markup AS meaning
    FROM old_spans
    WHERE until IS NULL AND basis IS DISTINCT FROM 'taught' AND {_NAMED}
    ORDER BY page, position"""
_PAGES = f"""
    SELECT old_pages.*, pack, start, length, size, now = snapshot AS is_same
    FROM old_pages
    JOIN old_blobs USING (snapshot)
    JOIN (SELECT page, snapshot AS now FROM pages) USING (page)
    WHERE old_pages.kind = 'detail' AND {_NAMED}"""


def binds(run: Run) -> bool:
    """Facts of another method would only carry its mistakes over, and new seeds are meant to change some."""
    model = run.base_model
    if model is None or not TRAITS[run.site.method].borrows_seeds or run.record.is_replay:
        return False
    is_guess = model.site_pages < min(FEW_PAGES, run.record.stages["crawl"].counts["pages"])
    return model.inputs == run.learning_inputs and not is_guess


def published_labels(db: Connection) -> list[str]:
    return [label for (label,) in db.execute("SELECT DISTINCT label FROM old_spans").fetchall()]


def with_evidence(run: Run, sample: Sequence[SamplePage]) -> list[SamplePage]:
    with run.read("crawl") as db:
        run.view_base(db)
        published = published_of(run, db, [entry.page.name for entry in sample])
    return [replace(own, published=published.get(own.page.name)) for own in sample]


def published_of(run: Run, db: Connection, names: Sequence[str]) -> dict[str, Published]:
    """`db` is the run's crawl file, with the views of the base version."""
    if not (run.base and binds(run)):
        return {}
    hide_lost_blobs(db, run.store, run.site.name)
    facts = defaultdict(list)
    labels = {name for name, entry in run.base.taught.items() if entry.get("scope") == "label"}
    for row in (row for row in dicts(db, _FACTS, [names]) if row["predicate"] not in labels):
        page, meaning = row.pop("page"), row.pop("meaning")
        stated = Stated(meaning, row["object"]) if meaning else None
        row["section"] = tuple(row["section"])
        facts[page].append(Fact(**row, stated=stated))
    names_subject = SUBJECT not in run.base.taught
    return {
        row["page"]: Published(
            facts[row["page"]], None if row["is_same"] else cache(partial(run.packs.page, row)), names_subject
        )
        for row in dicts(db, _PAGES, [names])
        if row["page"] in facts
    }


def left_out_types(db: Connection, site: Site) -> list[str]:
    """The published page types that the site file no longer keeps."""
    published = db.execute("SELECT DISTINCT page_type FROM old_spans").fetchall() if site.page_types.keep else ()
    return [name for (name,) in published if not site.page_types.keeps(name)]
