"""Pages that someone saved: a folder, a single page, a zip or a tar."""

import email
import re
from collections.abc import Collection, Iterator
from functools import partial
from urllib.parse import quote, unquote

from openceres.crawl import content
from openceres.crawl.events import Answer, Captured, CrawlEvent, Failed, Finished, Skipped
from openceres.crawl.files.containers import READ_ERRORS, Container, Member
from openceres.crawl.scope import Patterns
from openceres.crawl.styles import SheetLibrary
from openceres.crawl.triage import judge_stored

# What browsers append to a page's name for the folder of its parts, in their various languages.
_PARTS_FOLDER = re.compile(
    r"[_.-](?:files|Dateien|fichiers|archivos|arquivos|ficheiros|bestanden|file|pliki|filer|soubory|tiedostot)/"
)
# Saved pages get addresses on this host, so that links between them resolve as URLs do and cannot leave the source.
_ROOT = "http://saved.invalid/"


def read_saved(container: Container, patterns: Patterns, known: Collection[str]) -> Iterator[CrawlEvent]:
    sheets = SheetLibrary(partial(_read_sheet, container))
    complete = True
    for member in container.members():
        if isinstance(member, Member):
            yield _read_page(member, container, patterns, sheets, known)
        else:
            complete = complete and not isinstance(member, Failed)
            yield type(member)(_printable(member.name), member.reason)
    yield Finished(exhaustive=complete)


def _read_page(
    member: Member, container: Container, patterns: Patterns, sheets: SheetLibrary, known: Collection[str]
) -> CrawlEvent:
    name = _printable(member.name)
    if content.names_other_content(name):
        return Skipped(name, content.NOT_A_PAGE)
    if _is_part_of_a_page(member.name, container):
        return Skipped(name, "part of another saved page")
    if reason := patterns.refusal(name):
        return Skipped(name, reason)
    suffix = content.suffix_of(name)
    named_as_page = suffix in content.PAGE_SUFFIXES
    try:
        body = content.gunzip(member.read())
    except content.TooLargeError as error:
        return (Failed if named_as_page else Skipped)(name, str(error))
    except READ_ERRORS as error:
        return Failed(name, f"cannot be read: {getattr(error, 'strerror', None) or error}")
    if suffix in (".mhtml", ".mht"):
        return _read_web_archive(name, body)
    if named_as_page and (not body or body.isspace()):
        return Failed(name, "the file is empty")
    if not content.is_page("text/html" if named_as_page else "", body):
        return Skipped(name, content.NOT_A_PAGE)
    if rejection := judge_stored(body):
        return rejection.event(name, name in known, Answer(body))
    address = _ROOT + quote(member.name, errors="surrogateescape")
    return Captured(name, body, style_sheets=sheets.for_page(body, address))


def _printable(name: str) -> str:
    """A file's name may be any bytes, and the KB holds text."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _is_part_of_a_page(name: str, container: Container) -> bool:
    owners = (name[: match.start()] for match in _PARTS_FOLDER.finditer(name))
    return any(container.has(owner + suffix) for owner in owners for suffix in (".html", ".htm", ".HTML", ".HTM", ""))


def _read_sheet(container: Container, address: str) -> bytes | None:
    name = unquote(address.removeprefix(_ROOT), errors="surrogateescape")
    if not address.startswith(_ROOT) or name.startswith("/") or ".." in name.split("/"):
        return None
    # wget keeps the query in the file's name, and browsers drop it.
    return container.read_sheet(name) or container.read_sheet(name.partition("?")[0])


def _read_web_archive(name: str, data: bytes) -> CrawlEvent:
    """MHTML, which browsers write for "Web page, single file"."""
    try:
        parts = [(part, part.get_payload(decode=True)) for part in email.message_from_bytes(data).walk()]
    except RecursionError:
        parts = []
    files = [(part, str(part.get("Content-Location", "")), body) for part, body in parts if isinstance(body, bytes)]
    sheets = {address: body for part, address, body in files if part.get_content_type() == "text/css"}
    for part, address, body in files:
        if part.get_content_type() in content.PAGE_TYPES:
            url = address if address.startswith(("http://", "https://")) else None
            linked = SheetLibrary(sheets.get).for_page(body, address)
            return Captured(name, body, url, part.get_content_charset(), style_sheets=linked)
    return Failed(name, "the web archive holds no page")
