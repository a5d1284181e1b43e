"""What the page inspector shows: a stored page, outlined, beside its facts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property

from openceres.errors import InputError, OpenCeresError
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.report.inspection import RunView, stored_page
from openceres.report.outline import outlined
from openceres.report.paging import Row
from openceres.site.home import Home
from openceres.store.database import connect, dicts
from openceres.store.version_views import view_version
from openceres.store.versions import current_version

_MOST_FACTS = 2_000


@dataclass(frozen=True)
class Inspection:
    """`html` is inert, and still belongs in a sandboxed frame only. `facts` are the first of `fact_count`."""

    name: str
    html: str
    facts: Sequence[Row]
    fact_count: int

    @cached_property
    def outlined(self) -> set[int]:
        """The positions of the facts that have a spot in the page as it is shown."""
        return set(map(int, re.findall(r'id="openceres-(\d+)"', self.html)))


def inspect_page(run: RunView, name: str, numbered: bool = False) -> Inspection:
    """A page as the run read it. `numbered` is for pointing at its elements."""
    found = []
    if run.record.ran("crawl"):
        with run.connect("crawl") as crawl:
            found = dicts(crawl, "SELECT snapshot FROM pages WHERE page = ?", [name])
    if not found:
        raise InputError(f"Run {run.record.run_id} of {run.record.site} read no page {name}.")
    return _inspection(name, run.stored_page(found[0]["snapshot"]), run.facts(name), run.style_sheets(name), numbered)


def inspect_spot(home: Home, run: RunView, name: str, xpath: str, text: str) -> Inspection:
    """The page with only that outlined. It is the published one where the run did not read it."""
    row = {"subject": "", "label": "", "object": text, "confidence": 1, "xpath": xpath}
    with run.connect("crawl") as crawl:
        view_version(crawl, home.store, current_version(home.store, run.record.site))
        named = "SELECT snapshot FROM {} WHERE page = ?"
        found = dicts(crawl, named.format("pages"), [name]) or dicts(crawl, named.format("old_pages"), [name])
    if not found:
        raise InputError(f"{run.record.site} has no stored page {name}.")
    return _inspection(name, run.stored_page(found[0]["snapshot"]), [row], run.style_sheets(name))


def inspect_source(home: Home, fact: Row) -> Inspection:
    """The snapshot that a published fact cites, with the facts that cite it too. It outlives the run's files."""
    site, name, snapshot = fact["site"], fact["page"], fact["snapshot"]
    version = current_version(home.store, site)
    with connect(None) as db:
        view_version(db, home.store, version)
        query = "FROM old_spans WHERE page = ? AND snapshot = ? AND is_latest ORDER BY position"
        facts = dicts(db, query, [name, snapshot])
    style_sheets = []
    with suppress(OpenCeresError):
        style_sheets = RunView(home, site, version.run_id).style_sheets(name) if version else []
    return _inspection(name, stored_page(home, site, snapshot), facts, style_sheets)


def _inspection(
    name: str, page: Page, rows: Sequence[Row], style_sheets: Iterable[tuple[str, bytes]], numbered: bool = False
) -> Inspection:
    shown = rows[:_MOST_FACTS]
    css = {href: sheet.decode("utf-8-sig", "replace") for href, sheet in style_sheets}
    return Inspection(name, outlined(page, [_as_fact(row) for row in shown], css, numbered), shown, len(rows))


def _as_fact(row: Row) -> Fact:
    """The page shows the label, whatever the site file renames the predicate to."""
    stored = {field.name: row[field.name] for field in fields(Fact) if field.name in row}
    return Fact(**stored | {"predicate": row["label"]})
