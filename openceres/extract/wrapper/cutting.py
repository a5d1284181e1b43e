"""Applies a cut."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lxml.etree import _Element
from msgspec import Struct

from openceres.extract.wrapper.language import Cut
from openceres.extract.wrapper.paths import Scope
from openceres.extract.wrapper.traits import Kinds, Region, joint_traits, kinds_of, piece_traits, shown
from openceres.extract.wrapper.view import PageView
from openceres.page import appearance
from openceres.page.pictures import address_of
from openceres.page.reader import Piece, join_pieces
from openceres.page.strings import trim

# These stand in the place of an attribute's name: a picture's address, a menu's chosen option, and text not shown.
PICTURE, SELECTED, SOURCE_TEXT = "picture()", "selected()", "text()"
ADDRESSES = frozenset({PICTURE, "href", "src", "data-src", "data-original", "data-lazy-src", "poster"})

_PARAMETER = re.compile(r"(?<=[?&])([^=&#]+)=[^&#]*&?")
_CENTS = re.compile(r"[.,]?\d\d(?: ?\D{1,3})?")
_WHOLE = re.compile(r"\d[.,]?$")
_LONGEST_SEARCHED = 2_000


class Value(Struct, frozen=True, gc=False):
    """One from an attribute has no `pieces`."""

    text: str
    element: _Element
    pieces: Sequence[Piece] = ()


class _Sieve(Struct, frozen=True):
    """A cut's lists of traits, as sets."""

    since: frozenset[str]
    until: frozenset[str]
    only: frozenset[str]
    without: frozenset[str]
    kinds: Kinds


def cut_element(cut: Cut, view: PageView, element: _Element) -> list[Value]:
    if cut.attribute:
        return _cut_attribute(cut, view, element)
    region = region_of(view, element)
    return cut_region(cut, view, region) if region else []


def _cut_attribute(cut: Cut, view: PageView, element: _Element) -> list[Value]:
    text = attribute_of(view, element, cut.attribute)
    if cut.parameters:
        text = _PARAMETER.sub(lambda found: "" if found[1] in cut.parameters else found[0], text).rstrip("?&")
    return [Value(own, element) for own in (matches(cut.pattern, text) if cut.pattern else [text]) if own]


def cut_within(cut: Cut, scope: Scope, element: _Element) -> list[Value]:
    if cut.attribute:
        return _cut_attribute(cut, scope.view, element)
    region = region_within(scope, element)
    return cut_region(cut, scope.view, region) if region else []


def region_within(scope: Scope, element: _Element) -> Region | None:
    """Of the element around a row, only the row's own text."""
    region = region_of(scope.view, element)
    if region is None or scope.head is None or element is not scope.head.getparent():
        return region
    reading = scope.view.read(element)
    start, end = reading.parts.get(scope.head), None if scope.end is None else reading.parts.get(scope.end)
    return Region(region.root, reading.pieces[start.start : end.start if end else region.root.end]) if start else None


def region_of(view: PageView, element: _Element) -> Region | None:
    reading = view.read(element)
    part = reading.parts.get(element)
    return Region(part, reading.pieces[part.start : part.end]) if part else None


def cut_region(cut: Cut, view: PageView, region: Region) -> list[Value]:
    values = []
    for run in runs_of(cut, region):
        holder = run[0].part
        if cut.looks and view.look(holder.element) not in cut.looks:
            continue
        whole = (with_cents if cut.cents else join_pieces)(view.as_read(run, region.root))
        element = (holder.holding(run[-1].index) if len(run) > 1 else holder).element
        for text in matches(cut.pattern, whole) if cut.pattern else (trim(whole),):
            if text and (len(text) > 12 or text.lower() not in view.blanks):
                values.append(Value(text, element, run))
    return values


def runs_of(cut: Cut, region: Region) -> list[Sequence[Piece]]:
    """The pieces of each value."""
    pieces = region.pieces
    if len(pieces) > 1:
        pieces = shown(region, cut.unseen)
    if cut.since or cut.until or cut.only or cut.without:
        pieces = _kept(cut, region, pieces)
    if len(pieces) < 2 or not cut.split:
        return [pieces] if pieces else []
    runs = [[pieces[0]]]
    for piece in pieces[1:]:
        traits = joint_traits(runs[-1][-1], piece)
        if traits.isdisjoint(cut.split) or not traits.isdisjoint(cut.join):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return list(runs)


def matches(pattern: str, text: str) -> list[str]:
    """A search from every position of a long text would take long, and one of its beginning could cut a value short."""
    is_too_long = len(text) > _LONGEST_SEARCHED and not pattern.startswith("^")
    found = _compiled(pattern).finditer(text[:_LONGEST_SEARCHED] if is_too_long else text)
    return [trim(own[1] or "") for own in found if not (is_too_long and own.end() == _LONGEST_SEARCHED)]


_compiled = lru_cache(maxsize=1024)(re.compile)


def attribute_of(view: PageView, element: _Element, name: str) -> str:
    if name == PICTURE:
        text = address_of(element) or ""
    elif name == SELECTED:
        text = appearance.chosen_option(element)
    else:
        text = appearance.whole_text(element) if name == SOURCE_TEXT else element.get(name, "")
    if name in ADDRESSES:
        return view.page.link_target(text) or "" if text.strip() else ""
    return " ".join(text.split())


def _kept(cut: Cut, region: Region, pieces: Sequence[Piece]) -> list[Piece]:
    sieve, kept, has_begun = _sieve(cut), [], not cut.since
    for number, traits in enumerate(piece_traits(region, pieces, sieve.kinds)):
        if not has_begun:
            has_begun = not sieve.since.isdisjoint(traits)
        elif not sieve.until.isdisjoint(traits):
            break
        elif sieve.without.isdisjoint(traits) and not (sieve.only and sieve.only.isdisjoint(traits)):
            kept.append(pieces[number])
    return kept


@lru_cache(maxsize=4096)
def _sieve(cut: Cut) -> _Sieve:
    since, until, only, without = map(frozenset, (cut.since, cut.until, cut.only, cut.without))
    return _Sieve(since, until, only, without, kinds_of(since | until | only | without))


def with_cents(run: Sequence[Piece]) -> str:
    for at, piece in enumerate(run[1:], 1):
        if _CENTS.fullmatch(piece.text) and _WHOLE.search(whole := join_pieces(run[:at]).rstrip()):
            cents = join_pieces(run[at:])
            given = next((mark for mark in (whole[-1], cents[0]) if mark in ".,"), None)
            return whole.rstrip(".,") + (given or ("," if "." in whole else ".")) + cents.lstrip(".,")
    return join_pieces(run)
