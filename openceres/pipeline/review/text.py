"""A sheet as a text file, in which each part is a line that begins with its verdict."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

from openceres._logs import harmless
from openceres._wording import count
from openceres.errors import InputError
from openceres.page.decode import decode
from openceres.pipeline.review.parts import Answer, Part, TypeSheet, Verdict
from openceres.pipeline.review.session import Review
from openceres.pipeline.review.sheet import Sheet
from openceres.site.mistakes import suggest

_HELP = """\
# The review sheet of {site}. Change it, then: openceres review --site {site} --apply FILE
#
# Each part is a line: its verdict, its id, and after # what it is. After → come its values on up to three pages.
#   keep      publish it          drop      do not          subject   it names the page's topic
# A group's new verdict goes for all its fields. After the id of a part that is kept, you may add:
#   name=TEXT        the name to publish it under        relation=NAME    what it means, such as price or author
#   label            take all that the text beside it labels; label=TEXT names another text of the page
#   owner=topic      its rows are values of one label    owner=record     its rows are records
#   join             its values are one                  split            its value is several
# For example: keep 3f2a9c name=Release date relation=datePublished"""
_COMMENT = re.compile(r"(?:^|\s)#.*")
_KEY = re.compile(r"(?:^|[\s,]+)(\w+) *[=:] *", re.IGNORECASE)
_FLAG = re.compile(r"(?:^|[\s,]+)(label|join|split)$", re.IGNORECASE)
_FLAGS = {"label": ("label", ""), "join": ("split", False), "split": ("split", True)}
_KEYS = ("name", "relation", "label", "owner")
_QUOTES = "\"'“”‘’„«»"
_WIDTH = 120
_LARGEST_SHEET = 8 * 2**20


class Answered(NamedTuple):
    """`lines` count from 1."""

    answers: dict[Part, Answer]
    lines: dict[Part, int]


def write_sheet(sheet: Sheet) -> str:
    sections = ("\n".join(type_lines(own, own.parts)) for own in sheet.types)
    return "\n\n\n".join((_HELP.format(site=sheet.site.name), *sections)) + "\n"


def type_lines(own: TypeSheet, parts: list[Part]) -> Iterator[str]:
    yield f"# ==== Page type {_plain(own.name)}: {count(own.pages, 'page')} tried ===="
    parts = [part for part in parts if not part.is_folded]
    members = {member for part in own.parts for member in part.members}
    first_left_out = next((part for part in parts if part.kind == "left out"), None)
    for previous, part in zip([None, *parts], parts, strict=False):
        if part is first_left_out:
            yield from (
                "",
                "# ---- Left out. What you keep replaces a field of its label, and overlapped ones without any. ----",
            )
        elif part.members or (previous in members and part not in members):
            yield ""
        start = f"{'  ' * (part in members)}{part.verdict:7} {part.id}"
        line = f"{start:18}# {_plain(' · '.join([part.title, *remarks(part, own.pages)]))}"
        samples = " ¦ ".join(map(_plain, part.samples))
        if len(line + samples) < _WIDTH:
            yield f"{line} → {samples}" if samples else line
        else:
            yield from (line, f"{'':18}#   → {samples}")


def remarks(part: Part, pages: int) -> list[str]:
    renamed = f"labelled “{part.label}”" * (part.name not in ("", part.label))
    under = f"under “{part.section}”" * bool(part.kind == "field" and part.of == "topic" and part.section)
    means = f"relation {part.relation}" * (part.relation not in (None, part.name))
    filled = f"{len(part.values)} of {pages} pages" * bool(part.values)
    sure = f"{part.confidence:.0%} sure" * bool(part.facts)
    return [text for text in (renamed, under, part.remark, means, filled, sure) if text]


def read_sheet(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _LARGEST_SHEET:
        raise InputError(f"{path} is not a file of up to {_LARGEST_SHEET >> 20} MiB. Give the one that --out wrote.")
    return decode(path.read_bytes())


def read_answers(review: Review, text: str, origin: str) -> Answered:
    """A part without a line keeps its verdict. `origin` names the file."""
    answered, seen, sheet = Answered({}, {}), dict[str, int](), review.sheet
    for number, line in enumerate(text.splitlines(), 1):
        if words := _COMMENT.sub("", line).split():
            try:
                name, answer = _answer(words)
                if seen.setdefault(name, number) != number:
                    raise InputError(f"{name} is on line {seen[name]} too. Delete one of the two.")
                part = review.part_named(name)
            except InputError as error:
                raise InputError(f"{origin}, line {number}: {error} Nothing was changed.") from None
            if part and (part not in answered.answers or answer != Answer(part.verdict)):
                answered.answers[part], answered.lines[part] = answer, number
    if not seen:
        raise InputError(
            f"{origin} has no verdicts. `openceres review --site {sheet.site.name} --out FILE` writes one."
        )
    return answered


def _answer(words: list[str]) -> tuple[str, Answer]:
    verdict, verdicts = words[0].lower(), get_args(Verdict)
    if verdict not in verdicts:
        raise InputError(
            f"a line begins with keep, drop, subject or #, not {words[0][:30]}.{suggest(verdict, verdicts)}"
        )
    if not words[1:]:
        raise InputError(f"the id is missing after {verdict}.")
    given: dict[str, Any] = {"verdict": verdict}
    for key, value in _options(" ".join(words[2:])):
        if given.setdefault(key, value) != value:
            raise InputError(f"{'join or split' if key == 'split' else key} is given twice. Keep one.")
    return words[1].lower(), Answer(**given)


def _options(text: str) -> Iterator[tuple[str, object]]:
    first, *pairs = _KEY.split(text)
    for key, value in [("", first), *zip(map(str.lower, pairs[::2]), pairs[1::2], strict=True)]:
        while flag := _FLAG.search(value):
            if key and not flag.start():
                break
            yield _FLAGS[flag[1].lower()]
            value = value[: flag.start()]
        value = value.strip(" ,").strip(_QUOTES).strip()
        if key not in _KEYS and (unknown := key or value):
            known = "name=, relation=, label, owner=, join and split"
            raise InputError(f"{unknown[:30]} is none of {known}.{suggest(unknown, [*_KEYS, *_FLAGS])}")
        if key == "owner" and (value := value.lower().removesuffix("s")) not in ("topic", "record"):
            raise InputError("write owner=topic or owner=record. A part about something else is dropped.")
        if key and not value:
            raise InputError(f"{key}= needs a text after it.")
        yield from [(key, value)] if key else ()


def _plain(text: str) -> str:
    """Page text stays within its comment."""
    return harmless(" ".join(text.split()))
