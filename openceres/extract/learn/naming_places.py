"""Reads the name of a page's topic from the places that were learned for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from openceres.extract.template.regions import in_sight
from openceres.page.document import Page
from openceres.page.reader import PageText, Part, Piece, join_pieces
from openceres.page.strings import trim
from openceres.page.text import match_key

TITLE = "title"
MOST_PIECES = 12

_LONGEST_NAME = 300


class Subject(NamedTuple):
    """`part` is None where the name is taken from the page's title."""

    text: str
    part: Part | None


@dataclass(frozen=True)
class NamePlace:
    """Of the places within it, those in `inner` hold the name, and those in `extras` a badge or the like."""

    place: str
    inner: Sequence[str] = ()
    extras: Sequence[str] = ()

    def name_in(self, pieces: Sequence[Piece], part: Part, titles: str) -> str:
        """Markup that is new since learning is part of the name only if the page's titles have its text too."""
        shown = in_sight(pieces[part.start : part.end])
        own = [
            piece
            for piece in shown
            if (place := piece.part.place[len(self.place) :]) in self.inner
            or (place not in self.extras and match_key(piece.text) in titles)
        ]
        name = trim(join_pieces(own or shown))
        return name if len(name) <= _LONGEST_NAME else ""


@dataclass(frozen=True)
class SubjectRule:
    """The places that name the topic, best first, and the template's words around the name."""

    places: Sequence[NamePlace] = ()
    prefixes: Sequence[str] = ()
    suffixes: Sequence[str] = ()

    def find(self, page: Page, text: PageText) -> Subject:
        titles = titles_key(page)
        for where in self.places:
            if where.place == TITLE:
                break
            parts = [part for part in text.parts if part.place == where.place and part.end - part.start <= MOST_PIECES]
            if named := best_named(where, text.pieces, parts, titles):
                return Subject(self.bare(named.text), named.part)
        return Subject(self.bare(title_of(page)) or page.name, None)

    def bare(self, name: str) -> str:
        for prefix in self.prefixes:
            name = name.removeprefix(prefix).strip() or name
        for suffix in self.suffixes:
            name = name.removesuffix(suffix).strip() or name
        return name


def best_named(where: NamePlace, pieces: Sequence[Piece], parts: Sequence[Part], titles: str) -> Subject | None:
    """A banner may share the heading's place, so the title decides among several."""
    named = [Subject(name, part) for part in parts if (name := where.name_in(pieces, part, titles))]
    return max(named, key=lambda subject: echo(subject.text, titles), default=None)


def echo(name: str, titles: str) -> float:
    """The share of the name that the titles repeat, by its runs of four characters."""
    key = match_key(name)
    runs = [key[start : start + 4] for start in range(max(len(key) - 3, 1))]
    return sum(run in titles for run in runs) / len(runs)


def title_of(page: Page) -> str:
    return page.title or page.meta("og:title") or ""


def titles_key(page: Page) -> str:
    return f"{match_key(page.title)} {match_key(page.meta('og:title') or '')}"
