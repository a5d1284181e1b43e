"""What a SOURCE is, and the one entry point that turns it into pages."""

import glob
import math
import os
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from datetime import date
from enum import Enum, auto
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from openceres.crawl import content, urls
from openceres.crawl.events import Captured, CrawlEvent, Failed, Finished, Gone, OutOfScope, Skipped, Validators
from openceres.crawl.files import archives, captures
from openceres.crawl.files.containers import READ_ERRORS, Folder, Member, open_archive, open_unpacked
from openceres.crawl.files.saved import read_saved
from openceres.crawl.http.credentials import read_credentials
from openceres.crawl.http.job import DEFAULT_MAX_PAGES, Job
from openceres.crawl.live.source_changes import unlisted
from openceres.crawl.scope import Patterns
from openceres.crawl.settings import CrawlSettings, LoginSettings
from openceres.crawl.url_lists import MAX_LIST_BYTES, UrlList, read_url_list
from openceres.errors import InputError

SourceKind = Literal["live", "archive", "saved"]

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_WHAT_A_SOURCE_IS = (
    "A source is a URL, a file of URLs, a folder of saved pages, one page, a zip or tar, or WARC, WACZ or HAR files."
)


class _Form(Enum):
    URL = auto()
    URL_FILE = auto()
    WEB_ARCHIVE = auto()
    FOLDER = auto()
    PACKED = auto()
    PAGE = auto()


def locate(source: str, base: Path | None = None) -> str:
    """The source in a form that means the same from any working folder. Relative paths start at `base`."""
    if not source.strip():
        raise InputError(f"The source is empty. {_WHAT_A_SOURCE_IS}")
    if source.lower().startswith("file://"):
        source = unquote(urlsplit(source).path)
    if _SCHEME.match(source.strip()):
        return source.strip()
    return os.path.normpath((base or Path.cwd()).absolute() / Path(source).expanduser())


def source_kind(source: str) -> SourceKind:
    """Cheap, and makes no request. A source that cannot be used raises `InputError`."""
    form = _form(locate(source))
    return "live" if form in (_Form.URL, _Form.URL_FILE) else "archive" if form is _Form.WEB_ARCHIVE else "saved"


def crawl(
    source: str,
    settings: CrawlSettings,
    known: Mapping[str, Validators],
    *,
    page_limit: int | None = None,
    as_of: date | None = None,
    browser: str | None = None,
    login: LoginSettings | None = None,
    deadline: float | None = None,
    pending: Mapping[str, int] | None = None,
    already_read: Mapping[str, Validators] | None = None,
) -> Generator[CrawlEvent, None, None]:
    """The source's pages, then `Finished`. `known` has every page stored before, the stalest first.

    `as_of` replays an archive up to the end of that day, UTC. Closing the generator ends the crawl.

    The rest is for live sources, since files are always read whole. At `deadline`, a value of `time.monotonic`, the
    crawl starts no further request and finishes as cut short. `pending` is the last crawl's `Finished.pending`.
    `already_read` has the pages that an interrupted attempt captured or confirmed: they are not fetched and get no
    event, but their links are followed, they count against the limit, and `Moved.to` may name them.
    """
    source = locate(source)
    form = _form(source)
    limit = min(filter(None, (page_limit, settings.max_pages)), default=None)
    if as_of and form is not _Form.WEB_ARCHIVE:
        raise InputError(
            f"Only WARC, WACZ and HAR files can be replayed as of a date, and {source} has no dated captures."
        )
    if form in (_Form.URL, _Form.URL_FILE):
        from openceres.crawl.live.thread import crawl_live

        starts, strays = _starts(source, form, settings)
        yield from strays
        job = Job(
            starts,
            form is _Form.URL_FILE,
            settings,
            read_credentials(settings, login),
            dict(known),
            limit or DEFAULT_MAX_PAGES,
            browser,
            math.inf if deadline is None else deadline,
            dict(pending or {}),
            dict(already_read or {}),
        )
        events = crawl_live(job)
    else:
        events = _limited(_stored_events(source, form, settings, known, as_of), limit)
    with closing(events):
        yield from _with_scope(events, out_of_scope(source, settings, known))


def out_of_scope(source: str, settings: CrawlSettings, known: Mapping[str, Validators]) -> dict[str, str]:
    """The known pages that `include`, `exclude` or a file of URLs now leaves out, each with the reason.

    It makes no request. `crawl` reports these pages as `OutOfScope` itself, unless it finds that they have moved.
    """
    source, patterns = locate(source), Patterns(settings)
    refused = {name: reason for name in known if (reason := patterns.refusal(name))}
    if _form(source) is _Form.URL_FILE:
        listed, _ = _starts(source, _Form.URL_FILE, settings)
        refused |= dict.fromkeys(unlisted(known, listed, settings), "no longer in the file of URLs")
    return refused


def capture_dates(source: str) -> list[date]:
    """The days, in UTC, on which an archive has captures. Other sources have none."""
    source = locate(source)
    return captures.capture_dates(_archive_files(source)) if _form(source) is _Form.WEB_ARCHIVE else []


def _starts(source: str, form: _Form, settings: CrawlSettings) -> tuple[list[str], list[Skipped]]:
    """The URLs that the operator gave, and the lines of their file that hold none."""
    listed = UrlList([source]) if form is _Form.URL else _read_url_file(Path(source))
    dropped = frozenset(settings.drop_parameters)
    starts = [url for given in listed.urls if (url := urls.normalize(given, dropped, keep_route=True))]
    reason = "holds no URL that starts with http:// or https://"
    return starts, [Skipped(f"{Path(source).name}, line {number}", reason) for number, _ in listed.strays]


def _with_scope(events: Iterator[CrawlEvent], outside: dict[str, str]) -> Iterator[CrawlEvent]:
    for event in events:
        if isinstance(event, Finished):
            yield from (OutOfScope(name, reason) for name, reason in outside.items())
        elif event.name in outside:
            if isinstance(event, Skipped | Failed | Gone):
                continue
            del outside[event.name]
        yield event


def _stored_events(
    source: str, form: _Form, settings: CrawlSettings, known: Mapping[str, Validators], as_of: date | None
) -> Generator[CrawlEvent, None, None]:
    path, patterns = Path(source), Patterns(settings)
    if form is _Form.WEB_ARCHIVE:
        yield from captures.read_captures(_archive_files(source), settings, known, as_of)
    elif form is _Form.PACKED:
        with open_archive(path) as archive:
            yield from read_saved(archive, patterns, known)
    else:
        yield from read_saved(Folder(path) if form is _Form.FOLDER else Folder(path.parent, path.name), patterns, known)


def _limited(events: Generator[CrawlEvent, None, None], limit: int | None) -> Generator[CrawlEvent, None, None]:
    pages = 0
    with closing(events):
        for event in events:
            pages += isinstance(event, Captured)
            if limit and pages > limit:
                yield Finished(exhaustive=False, cut_short=f"stopped at the limit of {limit:,} pages")
                return
            yield event


def _form(source: str) -> _Form:
    if scheme := _SCHEME.match(source):
        if scheme[1].lower() not in ("http", "https"):
            raise InputError(f"A source's URL starts with http:// or https://, not {scheme[0]}")
        _check_url(source)
        return _Form.URL
    path = Path(source)
    if os.path.isdir(path):  # noqa: PTH112 - pathlib raises on a name that is too long
        return _Form.WEB_ARCHIVE if _holds_archives(path) else _Form.FOLDER
    if os.path.isfile(path):  # noqa: PTH113
        return _form_of_file(path)
    if any(map(_is_archive_name, glob.iglob(source, recursive=True))):  # noqa: PTH207
        return _Form.WEB_ARCHIVE
    raise InputError(f"The source {source} does not exist. {_WHAT_A_SOURCE_IS} A URL starts with https:// or http://")


def _form_of_file(path: Path) -> _Form:
    try:
        with open_unpacked(path) as file:
            start = file.read(2**16)
    except READ_ERRORS as error:
        raise InputError(f"{path} cannot be read ({error}). Check the file, or copy it again.") from error
    if archives.is_web_archive(path):
        return _Form.WEB_ARCHIVE
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")) or start[257:262] == b"ustar":
        return _Form.PACKED
    if content.suffix_of(path.name) in (*content.PAGE_SUFFIXES, ".mhtml", ".mht") or content.looks_like_html(start):
        return _Form.PAGE
    if read_url_list(start).urls:
        return _Form.URL_FILE
    raise InputError(
        f"{path} is neither a page nor an archive, and lists no URL that starts with http:// or https://. "
        + _WHAT_A_SOURCE_IS
    )


def _check_url(url: str) -> None:
    if "@" in urls.origin(url.lower()):
        raise InputError("The URL holds a password, which would be stored. Give it through crawl.headers instead.")
    if not urls.normalize(url):
        raise InputError(f"{url} is not a valid URL. Check its host and port.")


def _read_url_file(path: Path) -> UrlList:
    try:
        with open_unpacked(path) as file:
            listed = read_url_list(content.read_bounded(file, MAX_LIST_BYTES))
    except (*READ_ERRORS, content.TooLargeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Copy it again, or split it.") from error
    if not any(map(urls.normalize, listed.urls)):
        raise InputError(f"{path} lists no URL that starts with http:// or https://.")
    return listed


def _archive_files(source: str) -> list[Path]:
    path = Path(source)
    if path.is_file():
        return [path]
    names = (str(path / m.name) for m in Folder(path).members() if isinstance(m, Member))
    return sorted(map(Path, filter(_is_archive_name, names if path.is_dir() else glob.iglob(source, recursive=True))))  # noqa: PTH207


def _is_archive_name(name: str) -> bool:
    return content.suffix_of(name) in archives.SUFFIXES


def _holds_archives(folder: Path) -> bool:
    """Whichever comes first decides, a WARC file or a page. A HAR or WACZ file may lie among saved pages."""
    found = False
    for member in Folder(folder).members():
        suffix = content.suffix_of(member.name) if isinstance(member, Member) else ""
        if suffix == ".warc" or suffix in content.PAGE_SUFFIXES:
            return suffix == ".warc"
        found = found or suffix in archives.SUFFIXES
    return found
