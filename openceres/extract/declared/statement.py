"""One thing that a page declares."""

from typing import NamedTuple

from lxml.etree import _Element


class Statement(NamedTuple):
    """`name` is the property as the markup spells it, and `source` the element that holds it."""

    name: str
    value: str
    source: _Element
    relation: str | None
    unit: str | None = None
    section: tuple[str, ...] = ()
