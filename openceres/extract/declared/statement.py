"""One thing that a page declares."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.etree import _Element

from openceres.page.markup import Entity

AMOUNT = re.compile(r"\D{0,4}[\d.,' ]*[1-9][\d.,' ]*\D{0,5}")
MACHINE_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
NO_VALUE = re.compile(r"null|none|undefined|nan|n/?a|[\W_]*|\{\{.*\}\}|\[object \w+\]|0000-00-00.*", re.IGNORECASE)

RELATIONS = {f"gtin{digits}": "gtin" for digits in (8, 12, 13, 14)} | {"lowPrice": "price", "actors": "actor"}
_ENUMERATION = re.compile(r"(?:https?://)?(?:www\.)?schema\.org/(?=\w+$)", re.IGNORECASE)
# Sites declare a zero where they have no value.
_NEVER_ZERO = frozenset(
    "price lowPrice highPrice listPrice ratingValue ratingCount reviewCount weight width height depth sku".split()  # noqa: SIM905
)


class Statement(NamedTuple):
    """`name` is the property as the markup spells it, and `source` the element that holds it.

    A value that `is_for_readers` is written by the rules of the page's language. Any other has a decimal point.
    """

    name: str
    value: str
    source: _Element
    relation: str | None
    unit: str | None = None
    section: tuple[str, ...] = ()
    is_for_readers: bool = False


def stated(
    name: str, value: str, source: _Element, unit: str | None = None, section: tuple[str, ...] = ()
) -> Iterator[Statement]:
    """The statement, unless its value stands for none."""
    value = _ENUMERATION.sub("", value) if "schema.org/" in value.lower() else value
    if not NO_VALUE.fullmatch(value) and (name not in _NEVER_ZERO or value.strip("0.,$€£ ")):
        is_shown = source.tag not in ("script", "data", "meter") and source.get("content") is None
        relation = None if section else RELATIONS.get(name, name)
        yield Statement(name, value, source, relation, unit, section, is_shown)


def own_statements(entity: Entity, *names: str, unit: str | None = None) -> Iterator[Statement]:
    for (name, value), source in zip(entity.properties, entity.sources, strict=True):
        if name in names and isinstance(value, str):
            yield from stated(name, value, source, unit)
