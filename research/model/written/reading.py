"""Renders a written site, and turns the marks in its pages into their leaves' truths."""

import re
from collections.abc import Sequence
from html import unescape
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jinja2
from ruamel.yaml import YAML

from openceres.extract.model.roles import KINDS, Role
from research.model.made.sheet import Sheet, read_sheets
from research.model.made.topics import Topic
from research.model.truth import KnownPage, Truth

SITES = Path(__file__).with_name("sites")

_MARK = re.compile(r"\[\[([SLVBHRC?])((?: [^|\[\]\s]+)*)(?:\|((?:(?!\[\[[SLVBHRC?][ |\]]).)*?))?\]\](?!\])", re.DOTALL)
_ROLES = {"S": Role.SUBJECT, "L": Role.LABEL, "V": Role.VALUE, "B": Role.BARE, "H": Role.HEADING, "C": Role.CELL}
_SOURCE = re.compile(r"""src=["']?([^"'\s>]+)""")


class _Mark(NamedTuple):
    """`tie` is `^`, `>` or a label's name."""

    letter: str
    kind: str
    tie: str
    html: str
    number: int


class WrittenSite:
    def __init__(self, path: Path) -> None:
        head, _, body = path.read_text(encoding="utf-8").partition("\n---\n")
        self._data: dict[str, Any] = YAML(typ="base").load(head)
        self._template = jinja2.Environment(undefined=jinja2.ChainableUndefined).from_string(body)

    def pages(self, rng: Random) -> list[KnownPage]:
        helpers = {
            "num": rng.randint,
            "pick": lambda *texts: rng.choice(texts),
            "some": lambda things, fewest, most: rng.sample(things, min(len(things), rng.randint(fewest, most))),
            "pic": lambda: f"https://site.example/media/{rng.getrandbits(24)}.jpg",
        }
        pages, has_address, sheets = self._data["pages"], rng.random() < 0.5, []
        for number, page in enumerate(pages):
            others = [own for own in rng.sample(pages, len(pages)) if own is not page]
            sheets.append(sheet := Sheet(rng, Topic("", {}, {}, []), ()))
            sheet.html = _marked(self._template.render(self._data | helpers | page, others=others), sheet)
            sheet.address = f"https://site.example/page/{number}" * has_address
        return list(read_sheets(sheets))


def _marked(html: str, sheet: Sheet) -> str:
    marks = [_mark(found, sheet.number()) for found in _MARK.finditer(html)]
    is_listing = any(mark.kind == "name" for mark in marks)
    written, row = [], 0
    for position, mark in enumerate(marks):
        row = mark.number if mark.letter == "R" else row
        if mark.letter == "C" and not row:
            raise ValueError(f"The cell {mark.html!r} comes before any [[R]].")
        label = _label(marks, position) if mark.letter in "VC" else None
        kind = mark.kind or "other" * (mark.letter == "B" or (mark.letter == "C" and is_listing))
        role, own_row = _ROLES.get(mark.letter), row * (mark.letter == "C")
        if role is None:
            written.append(mark.html and sheet.doubtful(mark.html))
        elif kind == "image" and (source := _SOURCE.search(mark.html)):
            sheet.pictures[unescape(source[1])] = Truth(
                frozenset({role}), frozenset({kind}), mark.number, label, own_row
            )
            written.append(mark.html)
        else:
            written.append(sheet.marked(mark.html, role, kind, label, own_row, mark.number))
    texts = iter(written)
    html = _MARK.sub(lambda _: next(texts), html)
    if stray := re.search(r"\[\[[A-Z?].{0,40}", html):
        raise ValueError(f"{stray[0]!r} is no whole mark, or has another inside it.")
    return html


def _mark(found: re.Match[str], number: int) -> _Mark:
    words = found[2].split()
    kind, tie = (next((word for word in words if word[0].isalpha() == is_kind), "") for is_kind in (True, False))
    if kind and kind not in KINDS:
        raise ValueError(f"{kind!r} is not one of the kinds: {', '.join(KINDS)}.")
    return _Mark(found[1], kind, tie or "^" * (found[1] == "V"), found[3] or "", number)


def _label(marks: Sequence[_Mark], position: int) -> int:
    if not (tie := marks[position].tie):
        return 0
    candidates = marks[position:] if tie == ">" else marks[position::-1]
    for mark in candidates:
        if mark.letter == "L" and tie in ("^", ">", mark.tie):
            return mark.number
    raise ValueError(f"{marks[position].html!r} has no label {tie}.")
