"""From web archives to pages: for each URL, the last sound capture up to a given day."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import takewhile
from pathlib import Path

from openceres.crawl import content, urls
from openceres.crawl.events import Answer, Captured, CrawlEvent, Failed, Finished, Gone, Moved, Skipped, Validators
from openceres.crawl.files.archives import exchanges
from openceres.crawl.files.containers import READ_ERRORS
from openceres.crawl.files.exchange import BROKE_OFF, Exchange, Submission
from openceres.crawl.scope import Patterns
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.styles import CACHE_BYTES, MAX_SHEET_BYTES, SheetLibrary, join
from openceres.crawl.triage import STAND_IN, Rejection, judge_stored
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES

_ARCHIVED = "archived"
_ELSEWHERE = "revisits a capture that these files lack"
# A page that redirects to an index on this many days in a row was deleted, whatever the redirect's status says.
_DAYS_UNTIL_DELETED = 3


@dataclass(frozen=True, slots=True)
class _Capture:
    """`number` counts up to the exchange that holds the page, and `wording` is a hash of that page without its digits.

    `absence` says why there is no page. A `fault` says nothing about the page, so any other capture goes before it.
    `skip` is the reason for leaving it out on purpose. `rejected` is the number of what came in place of the page.
    `key` is the exchange's.
    """

    at: datetime
    number: int | None = None
    wording: str = ""
    has_end_tags: bool = False
    may_be_cut: bool = False
    absence: str | None = None
    moves_to: str | None = None
    fault: str | None = None
    skip: str | None = None
    rejected: int | None = None
    leads_to_index: bool = False
    key: str = ""


def capture_dates(files: Sequence[Path]) -> list[date]:
    return sorted({exchange.at.date() for exchange in exchanges(files, []) if isinstance(exchange, Exchange)})


def read_captures(
    files: Sequence[Path], settings: CrawlSettings, known: Mapping[str, Validators], as_of: date | None
) -> Iterator[CrawlEvent]:
    patterns, damage, index = Patterns(settings), list[Failed](), _Index(frozenset(settings.drop_parameters))
    for number, exchange in enumerate(exchanges(files, damage)):
        if isinstance(exchange, Submission):
            index.submitted.add(exchange.key)
        elif as_of is None or exchange.at.date() <= as_of:
            index.add(number, exchange)
    latest = index.latest(known)
    if damage and not latest:
        raise InputError(f"{damage[0].name}: {damage[0].reason}. Copy or download it again.")
    yield from damage
    wanted, rejected = defaultdict(list), {}
    moves = _moves(
        {url: capture for url, capture in latest.items() if url in known or not patterns.refusal(url)}, known
    )
    for url, capture in latest.items():
        if url in moves:
            yield Moved(url, moves[url])
        elif reason := patterns.refusal(url):
            yield Skipped(url, reason)
        elif capture.rejected is not None and capture.rejected not in rejected:
            rejected[capture.rejected] = url
        elif capture.number is None:
            yield _without_page(url, capture)
        else:
            wanted[capture.number].append(url)
    library = SheetLibrary(lambda address: index.sheets.get(urls.normalize(address) or ""))
    for number, exchange in enumerate(exchanges(files, [])):
        if (number in wanted or number in rejected) and isinstance(exchange, Exchange) and exchange.read:
            body, charset = exchange.read(MAX_PAGE_BYTES), content.charset_of(exchange.content_type)
            if number in rejected:
                yield _without_page(rejected[number], latest[rejected[number]], Answer(body, charset))
            for url in wanted[number]:
                capture = latest[url]
                yield Captured(url, body, url, charset, _remember(capture), capture.at, library.for_page(body, url))
    yield Finished(exhaustive=False)


def _remember(capture: _Capture) -> Validators:
    return Validators(notes=json.dumps([_ARCHIVED, capture.wording, capture.has_end_tags]))


def _recall(validators: Validators | None) -> tuple[str, bool]:
    """The wording of the stored page and whether it has its end tags, if it came from an archive."""
    kind, *stored = json.loads(validators.notes) if validators and validators.notes else [None]
    return (str(stored[0]), bool(stored[1])) if kind == _ARCHIVED else ("", False)


def _without_page(url: str, capture: _Capture, answer: Answer | None = None) -> Gone | Skipped | Failed:
    """A page that is not known can be gone too, since an earlier day may be replayed later."""
    if capture.absence:
        return Gone(url, capture.absence, answer)
    return Skipped(url, capture.skip) if capture.skip else Failed(url, str(capture.fault), answer)


def _moves(latest: Mapping[str, _Capture], known: Mapping[str, Validators]) -> dict[str, str]:
    """The known pages that alone redirect to a new page."""
    sources = defaultdict(list)
    for url in filter(known.__contains__, latest):
        end, passed = url, set()
        while end in latest and end not in passed and (target := latest[end].moves_to):
            passed.add(end)
            end = target
        if end not in known and end in latest and latest[end].number is not None:
            sources[end].append(url)
    return {found[0]: end for end, found in sources.items() if len(found) == 1}


class _Index:
    """Every URL's captures, judged but without their bodies."""

    def __init__(self, dropped_parameters: frozenset[str]) -> None:
        self.sheets: dict[str, bytes] = {}
        self.submitted: set[str] = set()
        self._dropped = dropped_parameters
        self._captures: defaultdict[str, list[_Capture]] = defaultdict(list)
        self._payloads: dict[str | None, _Capture] = {}
        self._revisits: list[tuple[str, datetime, str | None, str]] = []
        self._sheet_times: dict[str, datetime] = {}
        self._room = CACHE_BYTES

    def add(self, number: int, exchange: Exchange) -> None:
        url = urls.normalize(exchange.url, self._dropped)
        if not url or exchange.status == 304:
            return
        if exchange.status != 200:
            self._add_refusal(url, exchange)
        elif exchange.read is None:
            self._revisits.append((url, exchange.at, exchange.digest, exchange.key))
        else:
            self._captures[url].append(capture := replace(_judge(number, url, exchange), key=exchange.key))
            if exchange.digest and not capture.fault:
                self._payloads.setdefault(exchange.digest, capture)
            is_newer = self._sheet_times.get(url, exchange.at) <= exchange.at
            if is_newer and self._room > 0 and exchange.content_type.startswith("text/css"):
                with suppress(*READ_ERRORS, content.TooLargeError):
                    self.sheets[url], self._sheet_times[url] = exchange.read(MAX_SHEET_BYTES), exchange.at
                    self._room -= len(self.sheets[url])

    def latest(self, known: Mapping[str, Validators]) -> dict[str, _Capture]:
        for url, at, digest, key in self._revisits:
            # The stored page may be the very capture that is meant, so an older one must not replace it.
            lacking = _Capture(at, skip=_ELSEWHERE) if digest and url in known else _Capture(at, fault=_ELSEWHERE)
            self._captures[url].append(replace(self._payloads.get(digest, lacking), at=at, key=key))
        for url, captures in list(self._captures.items()):
            visits = (capture for capture in captures if not (capture.key and capture.key in self.submitted))
            captures[:] = sorted(visits, key=lambda capture: capture.at)
            if not captures:
                del self._captures[url]
        stand_ins = self._stand_ins(known)
        return {url: _best(captures, stand_ins, _recall(known.get(url))[1]) for url, captures in self._captures.items()}

    def _add_refusal(self, url: str, exchange: Exchange) -> None:
        status, reason = exchange.status, f"HTTP {exchange.status}"
        target = urls.normalize(join(url, exchange.location) or "", self._dropped) if exchange.location else None
        # Such an answer is about the tracking parameters, or sets a cookie. It is not about the page.
        if target == url or urls.has_noise(exchange.url, self._dropped):
            return
        if status in (301, 308, 404, 410):
            capture = _Capture(exchange.at, absence=reason, moves_to=target if status < 400 else None)
        else:
            skip, leads_to_index = reason if 0 < status < 400 else None, bool(target and urls.is_above(target, url))
            capture = _Capture(exchange.at, fault=reason, skip=skip, leads_to_index=leads_to_index)
        self._captures[url].append(replace(capture, key=exchange.key))

    def _stand_ins(self, known: Mapping[str, Validators]) -> set[str]:
        """The wordings that pages which used to differ have come to share."""
        earlier = defaultdict(set)
        for url, captures in self._captures.items():
            wordings = list(filter(None, [_recall(known.get(url))[0], *(capture.wording for capture in captures)]))
            if before := next((wording for wording in reversed(wordings) if wording != wordings[-1]), None):
                earlier[wordings[-1]].add(before)
        return {wording for wording, before in earlier.items() if len(before) > 1}


def _judge(number: int, url: str, exchange: Exchange) -> _Capture:
    at = exchange.at
    if not exchange.read or not content.may_be_page(exchange.content_type):
        return _Capture(at, skip=content.NOT_A_PAGE)
    try:
        body = exchange.read(MAX_PAGE_BYTES)
    except (*READ_ERRORS, content.TooLargeError) as error:
        return _Capture(at, fault=str(error))
    if not content.is_page(exchange.content_type, body):
        return _Capture(at, skip=content.NOT_A_PAGE)
    if not body.strip():
        return _Capture(at, fault="the response is empty")
    if rejection := judge_stored(body, url, content.charset_of(exchange.content_type)):
        passing = rejection in (Rejection.LOGIN, Rejection.UNAVAILABLE)
        fault, absence = (rejection.value, None) if passing else (None, rejection.value)
        return _Capture(at, fault=fault, absence=absence, rejected=number)
    wording = hashlib.blake2b(body.translate(None, b"0123456789"), digest_size=8).hexdigest()
    return _Capture(at, number, wording, content.has_end_tags(body), not exchange.framed and content.breaks_off(body))


def _best(captures: Sequence[_Capture], stand_ins: set[str], had_end_tags: bool) -> _Capture:
    """`captures` are in order of time."""
    redirected = takewhile(lambda capture: capture.leads_to_index, reversed(captures))
    if len({capture.at.date() for capture in redirected}) >= _DAYS_UNTIL_DELETED:
        return _Capture(captures[-1].at, absence="keeps redirecting to an index")
    has_end_tags = had_end_tags or any(capture.has_end_tags for capture in captures)

    def judged(capture: _Capture) -> _Capture:
        if capture.wording in stand_ins:
            return _Capture(capture.at, fault=STAND_IN, rejected=capture.number)
        is_cut = capture.may_be_cut and has_end_tags
        return _Capture(capture.at, fault=BROKE_OFF) if is_cut else capture

    return max(map(judged, reversed(captures)), key=lambda capture: capture.fault is None)
