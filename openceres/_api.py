"""The Python API. Each function imports what it needs, so that importing the package costs nothing."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from openceres.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pyarrow as pa

    from openceres.library.pages import AnyPage
    from openceres.library.wrapper import Wrapper


@dataclass(frozen=True)
class RunResult:
    """`facts` are the site's current ones, of which this run `added` some, and beside which it `retired` others."""

    site: str
    run_id: str
    pages: int
    facts: int
    added: int
    retired: int


def learn(pages: Iterable[AnyPage]) -> Wrapper:
    """Learn a site's wrapper from some of its pages. It needs no home.

    Each is HTML as str or bytes, a `Path`, a pair of URL and HTML, or a response with `.url` and `.text`.
    """
    from openceres.library.learning import learn_wrapper

    return learn_wrapper(pages)


def load(
    path: str | os.PathLike[str] | None = None, *, site: str | None = None, home: str | os.PathLike[str] | None = None
) -> Wrapper:
    """The wrapper that was saved at `path`, or else the one that a `site` was last published with."""
    from openceres.library.wrapper import Wrapper, load_wrapper

    if path is not None and site is None and home is None:
        return load_wrapper(path)
    if path is not None or site is None:
        raise InputError('Give either a saved wrapper, as in load("shop.json"), or a site, as in load(site="shop").')
    from openceres.library.published import published_wrapper

    return Wrapper(published_wrapper(site, home))


def run(
    source: str | os.PathLike[str] | None = None,
    *,
    site: str | None = None,
    seeds: str | os.PathLike[str] | None = None,
    kind: Literal["auto", "detail", "list"] | None = None,
    method: Literal["full", "paper", "ceres", "colon"] | None = None,
    home: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> RunResult:
    """Learn a site and publish its facts, or refresh them, as `openceres run` does.

    `settings` are further keys of the site file, as in `crawl={"max_pages": 500}`.

    Raises `InputError` for unusable input, `HeldBackError` when a gate fails, and `OpenCeresError` otherwise.
    """
    if isinstance(source, bytes | list | tuple) or (isinstance(source, str) and re.search(r"^\W*<|</\w+>", source)):
        raise InputError(
            "`run` takes a URL or a path, and was given pages. For HTML that you hold, use `openceres.learn(pages)`."
        )
    if "name" in settings:
        raise InputError("`run` takes the name of a site as site=..., not as name=....")
    from openceres.pipeline.request import choose_site, given_settings, run_and_remember
    from openceres.site.home import Home
    from openceres.store.runs import RunOptions

    located = Home.locate(home)
    chosen = choose_site(located, site, settings | given_settings(source, seeds, kind, method))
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


def table(name: str, *, home: str | os.PathLike[str] | None = None) -> pa.Table:
    """The rows of the table that `tables/NAME.yaml` in the home describes."""
    from openceres.kb.tables.reading import reading_table
    from openceres.site.home import Home

    with reading_table(Home.locate(home), name) as reader:
        return reader.read_all()


def changes(since: str | date, site: str | None = None, *, home: str | os.PathLike[str] | None = None) -> pa.Table:
    """The things and values added, removed or changed since a time or the start of a day, in UTC."""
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
