"""Leaves out the cards of a listing whose own pages the site has read, since those say the same and more."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from openceres.crawl import urls
from openceres.store.database import Connection, insert, run_script

_FILE_ENDING = re.compile(r"(?:(?:^|/)index)?\.x?html?$|/$", re.IGNORECASE)
_CARDS = """
    SELECT page, item, object FROM facts
    WHERE item IS NOT NULL AND label = 'url' AND page IN (SELECT page FROM pages WHERE kind <> 'list')"""
_HAD_FACTS = "(kind <> 'other' OR lacks_cards)"
_PAGES_WITH_FACTS = f"""
    SELECT page, url, own
    FROM crawl.pages JOIN (SELECT page, addresses.own FROM pages WHERE {_HAD_FACTS}) USING (page)
    UNION ALL
    SELECT page, url, addresses.own FROM old_pages
    WHERE {_HAD_FACTS}
        AND page NOT IN (SELECT page FROM pages UNION ALL SELECT page FROM crawl.left_out WHERE outcome = 'gone')"""


def drop_second_copies(db: Connection) -> int:
    """Gives the number of cards left out. `db` is the run's extract file."""
    cards = db.execute(_CARDS).fetchall()
    pages = db.execute(_PAGES_WITH_FACTS).fetchall() if cards else []
    page_at = {_address(own): page for page, _, own in pages if own}
    page_at |= {_address(url) if url else _file(page): page for page, url, _ in pages}
    copies = [
        (page, item)
        for page, item, link in cards
        if any(page_at.get(target, page) != page for target in _targets(page, link))
    ]
    db.execute("CREATE TEMP TABLE copied_items (page VARCHAR, item INTEGER)")
    insert(db, "copied_items", copies)
    run_script(db, "stages/extract_cards")
    return len(copies)


def _targets(page: str, link: str) -> Iterator[str]:
    """A saved page may have no address. It is then known by its path, with or without a folder for the host."""
    if urls.origin(link):
        yield _address(link)
        yield _file(link.partition("://")[2])
        link = urls.place(link)
    yield _file(posixpath.normpath(posixpath.join(posixpath.dirname(page), link)).lstrip("/"))


def _address(url: str) -> str:
    return "//" + urls.identity(urls.normalize(url, keep_route=True) or url).rstrip("/")


def _file(path: str) -> str:
    return _FILE_ENDING.sub("", unquote(path.partition("#")[0]))
