"""Which text fields mention a value of the seed KB. Sites spell one value in many ways, so the match is fuzzy."""

import re
from collections import defaultdict
from collections.abc import Iterator

from openceres.extract.paper.layout import readable_fields
from openceres.page.document import Page
from openceres.page.text import match_key

_QUALIFIER = re.compile(r"\s(?:[(\[#]|[-–—|/]\s)")
_ADDRESS_PREFIX = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d_]+")
_MAX_UNIT_LETTERS = 4
_MAX_MEASURE_LENGTH = 24


def without_qualifier(text: str) -> str:
    """`Tape` for `Tape (2001)` and for `Tape - Overview`."""
    return _QUALIFIER.split(text, maxsplit=1)[0]


def spellings(text: str) -> set[str]:
    """Two strings name the same value when they share a spelling."""
    bare = _ADDRESS_PREFIX.sub("", without_qualifier(text))
    return {match_key(text), match_key(bare), _measure(bare)} - {""}


def _measure(text: str) -> str:
    """The digits of a number with units, so that `6 ft 5 in` meets `6-5`, and `205 lbs.` meets `205`."""
    if len(text) > _MAX_MEASURE_LENGTH or not text[:1].isdigit():
        return ""
    return "".join(_NUMBER.findall(text)) if all(len(w) <= _MAX_UNIT_LETTERS for w in _WORD.findall(text)) else ""


class Mentions:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._fields: dict[str, list[int]] = defaultdict(list)
        for field in readable_fields(page):
            for spelling in spellings(field.text):
                self._fields[spelling].append(field.index)

    def of(self, value: str) -> tuple[int, ...]:
        return tuple(sorted({index for spelling in spellings(value) for index in self._fields.get(spelling, ())}))

    def names(self) -> Iterator[tuple[int, str]]:
        """Each field as the name of an entity: whole, and without its qualifier."""
        for field in readable_fields(self.page):
            for name in dict.fromkeys((field.text, without_qualifier(field.text))):
                yield field.index, name
