"""Recognising a page that went and one that came as the same, where no redirect says so."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial

from openceres.crawl.summary import summarize
from openceres.errors import OpenCeresError
from openceres.store.database import Connection, dicts, scalar
from openceres.store.packs import PackReader, StoredPage

_Trait = Callable[[StoredPage], Hashable | None]
_COLUMNS = "page, snapshot, pages.url, pages.charset, pack, start, length, size"
_GONE = f"""SELECT {_COLUMNS} FROM old_pages AS pages LEFT JOIN old_blobs USING (snapshot)
    WHERE page IN (SELECT page FROM left_out WHERE outcome = 'gone') AND page NOT IN (SELECT page FROM moved)"""
_NEW = f"""SELECT {_COLUMNS} FROM pages JOIN blobs USING (snapshot)
    WHERE change = 'new' AND page NOT IN (SELECT successor FROM moved)"""


def find_moves(db: Connection, packs: PackReader) -> Iterator[tuple[str, str]]:
    """Each old name with its new one. `db` is the crawl file after crawl_compare.sql."""
    gone = {stored["page"]: stored for stored in dicts(db, _GONE)}
    new = {stored["page"]: stored for stored in dicts(db, _NEW)} if gone else {}
    # An advertisement that comes back under another address is a new page, unless most of the site does the same.
    most_went = 2 * len(gone) >= scalar(db, "SELECT count(snapshot) FROM old_pages")
    headline = partial(_headline, packs)
    ways: list[list[_Trait]] = [[_bytes], [_bytes, _file_name], [_file_name, headline]]
    if most_went:
        ways.append([headline])
    for traits in ways:
        for old_name, new_name in _pairs(list(gone.values()), list(new.values()), traits):
            del gone[old_name], new[new_name]
            yield old_name, new_name


def _pairs(gone: list[StoredPage], new: list[StoredPage], traits: list[_Trait]) -> Iterator[tuple[str, str]]:
    """The pages that alone on each side have the same traits. Each trait is read only if those before match."""
    if not (gone and new):
        return
    if not traits:
        if len(gone) == len(new) == 1:
            yield gone[0]["page"], new[0]["page"]
        return
    alike: defaultdict[Hashable, tuple[list[StoredPage], list[StoredPage]]] = defaultdict(lambda: ([], []))
    for side, pages in enumerate((gone, new)):
        for stored in pages:
            if (trait := traits[0](stored)) is not None:
                alike[trait][side].append(stored)
    for group in alike.values():
        yield from _pairs(*group, traits[1:])


def _bytes(stored: StoredPage) -> Hashable:
    return str(stored["snapshot"])


def _file_name(stored: StoredPage) -> Hashable:
    return str(stored["page"]).rstrip("/").rpartition("/")[2]


def _headline(packs: PackReader, stored: StoredPage) -> Hashable | None:
    try:
        outline = summarize(packs.body(stored), stored["url"], stored["charset"]) if stored["pack"] else None
    except OpenCeresError:
        return None
    return (outline.title, outline.heading) if outline and (outline.title or outline.heading) else None
