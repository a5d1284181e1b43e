"""The Python API. Each function imports what it needs, so that importing the package costs nothing."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class RunResult:
    """`facts` are the site's current ones, of which this run `added` some, and beside which it `retired` others."""

    site: str
    run_id: str
    pages: int
    facts: int
    added: int
    retired: int


def run(
    source: str | os.PathLike[str] | None = None,
    *,
    site: str | None = None,
    seeds: str | os.PathLike[str] | None = None,
    kind: Literal["auto", "detail", "list"] | None = None,
    method: Literal["full", "paper", "ceres", "colon"] | None = None,
    home: str | os.PathLike[str] | None = None,
) -> RunResult:
    """Learn a site and publish its facts, or refresh them, as `openceres run` does.

    Raises `InputError` for unusable input, `HeldBackError` when a gate fails, and `OpenCeresError` otherwise.
    """
    from openceres.pipeline.request import choose_site, given_settings, run_and_remember
    from openceres.site.home import Home
    from openceres.store.runs import RunOptions

    located = Home.locate(home)
    chosen = choose_site(located, site, given_settings(source, seeds, kind, method))
    record = run_and_remember(located, chosen, RunOptions())
    counts = record.stages["publish"].counts
    pages = record.stages["crawl"].counts["pages"]
    return RunResult(record.site, record.run_id, pages, counts["facts"], counts["added"], counts["retired"])


def triples(
    site: str | None = None, *, as_of: str | date | None = None, home: str | os.PathLike[str] | None = None
) -> pa.Table:
    """The current facts of one site or all, or those current at a time or at the end of a day, in UTC."""
    from openceres.kb.reading import reading_facts
    from openceres.site.home import Home

    with reading_facts(Home.locate(home), "triples", site, as_of) as reader:
        return reader.read_all()


def records(
    site: str | None = None, *, as_of: str | date | None = None, home: str | os.PathLike[str] | None = None
) -> pa.Table:
    """Like `triples`, for the cells of tables and repeated records. `record` numbers the rows of each page."""
    from openceres.kb.reading import reading_facts
    from openceres.site.home import Home

    with reading_facts(Home.locate(home), "records", site, as_of) as reader:
        return reader.read_all()


def changes(since: str | date, site: str | None = None, *, home: str | os.PathLike[str] | None = None) -> pa.Table:
    """The values added, removed or changed since a time or the start of a day, in UTC. Old and new are side by side."""
    from openceres.kb.changes import reading_changes
    from openceres.site.home import Home

    with reading_changes(Home.locate(home), site, since) as reader:
        return reader.read_all()


def query(sql: str, *, home: str | os.PathLike[str] | None = None) -> pa.Table:
    """The result of read-only DuckDB SQL on the KB."""
    from openceres.kb.reading import querying
    from openceres.site.home import Home

    with querying(Home.locate(home), sql) as reader:
        return reader.read_all()
