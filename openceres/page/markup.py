"""What a page states about itself in JSON-LD, microdata and RDFa, as plain entities."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree
from lxml.etree import _Element

from openceres.page.document import Page
from openceres.page.fields import join_text, read_fields

MAX_NESTING = 12
# References let a small page describe a huge tree, so the tree has a limit of its own.
MAX_VALUES = 100_000
# Repairing JSON is slow, so only this many characters of a broken script are read.
_MAX_REPAIRED = 2**17
_MOST_NODES_OF_AN_ID = 20
# Some sites give one id to several things. Nodes that differ in one of these are not the same thing.
_IDENTIFYING = ("name", "sku", "price")

_WHOLE_VALUES = re.compile(r'[^{]*(\{.*(?:\}|"(?=\s*,)))', re.DOTALL)
_LINK_ATTRIBUTES = {
    **dict.fromkeys(["a", "area", "link"], "href"),
    **dict.fromkeys(["audio", "embed", "iframe", "img", "source", "track", "video"], "src"),
    "object": "data",
}
_LINKING = re.compile("url|item|sameas|image|page", re.IGNORECASE)
_VALUE_ATTRIBUTES = {"data": "value", "meter": "value", "time": "datetime"}
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|ul|ol|h[1-6])\b[^<>]*>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|sub|sup|img)\b[^<>]*>", re.IGNORECASE)
_CHARACTER_REFERENCE = re.compile(r"&#?\w+;")


class _Syntax(NamedTuple):
    """The attributes that open an item, give its type and name a property."""

    scope: str
    type: str
    property: str


_SYNTAXES = (_Syntax("itemscope", "itemtype", "itemprop"), _Syntax("typeof", "typeof", "property"))
_SCOPES = {syntax: etree.XPath(f"/descendant::*/@{syntax.scope}", regexp=False) for syntax in _SYNTAXES}
_STATING = {syntax: etree.XPath(f"descendant::*/@{syntax.property}", regexp=False) for syntax in _SYNTAXES}


@dataclass(frozen=True, slots=True)
class Entity:
    """Types and properties go by their short names: `Product`, not `https://schema.org/Product`.

    `sources` has the element that states each property.
    """

    types: tuple[str, ...]
    properties: tuple[tuple[str, str | Entity], ...]
    sources: tuple[_Element, ...] = field(compare=False, repr=False)

    @property
    def name(self) -> str | None:
        return self.text("name") or self.text("headline")

    def values(self, name: str) -> list[str | Entity]:
        return [value for key, value in self.properties if key == name]

    def text(self, name: str) -> str | None:
        """The property's first value. A nested entity counts by its name."""
        for key, value in self.properties:
            if key == name and (text := value if isinstance(value, str) else value.name):
                return text
        return None

    def facts(self) -> Iterator[tuple[str, str]]:
        """Property and text, less the entity's own name.

        A nested entity gives its name or, like an offer or an address that has none, its own facts. A
        `PropertyValue` gives the pair that it holds.
        """
        for key, value in self.properties:
            if isinstance(value, str):
                if key != "name":
                    yield key, value
            elif amount := value.text("value"):
                yield value.name or key, amount
            elif value.name:
                yield key, value.name
            else:
                yield from value.facts()

    def walk(self) -> Iterator[Entity]:
        """This entity, then those nested in it, in the page's order."""
        yield self
        for _, value in self.properties:
            if isinstance(value, Entity):
                yield from value.walk()


def read_entities(page: Page) -> list[Entity]:
    """The outermost entities, those of JSON-LD first. Markup that is broken gives what can be read of it."""
    documents = [(script, read_json(script.text or "")) for script, kind in page.scripts if "ld+json" in kind.lower()]
    entities = list(_JsonLd(page, documents).entities()) if documents else []
    for syntax in _SYNTAXES:
        if items := _holding(_SCOPES[syntax], page.root):
            entities += _Attributes(page, syntax).entities(items)
    return [entity for entity in entities if entity.properties]


def json_decoder(on_object: Callable[[dict[str, Any]], Any] | None = None) -> json.JSONDecoder:
    """Numbers stay as written, so that a price of 4.50 still matches the page's text."""
    return json.JSONDecoder(
        object_hook=on_object, parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
    )


_JSON = json_decoder()


def read_json(script: str) -> Any:
    """A script's JSON, fixed if need be. None where nothing can be read."""
    with suppress(ValueError, RecursionError):
        return _JSON.decode(script)
    # A script that is cut short is read up to its last whole value, since half a value is a wrong fact.
    if whole := _WHOLE_VALUES.match(script if '"' in script else html.unescape(script), 0, _MAX_REPAIRED):
        from json_repair import repair_json  # It is slow to import, and few pages need it.

        # As an array, joined documents stay apart. The library leaves a slash's escape in the text.
        with suppress(ValueError, RecursionError):
            return _JSON.decode(repair_json("[" + whole[1].replace("\\/", "/")))
    return None


class _JsonLd:
    def __init__(self, page: Page, documents: list[tuple[_Element, Any]]) -> None:
        self._page = page
        self._documents = documents
        self._budget = MAX_VALUES
        self._by_id: dict[str, list[dict[str, Any]]] = {}
        pending = [document for _, document in reversed(documents)]
        while pending:
            node = pending.pop()
            if isinstance(node, dict):
                if (name := self._id_of(node)) and not _is_reference(node):
                    self._by_id.setdefault(name, []).append(node)
                pending.extend(node.values())
            elif isinstance(node, list):
                pending.extend(node)

    def entities(self) -> Iterator[Entity]:
        for script, document in self._documents:
            self._script, pending = script, [document]
            while pending:
                node = pending.pop()
                if isinstance(node, list):
                    pending.extend(reversed(node))
                elif isinstance(node, dict):
                    yield self._entity(node, ())
                    pending.append(node.get("@graph"))

    def _id_of(self, node: dict[str, Any]) -> str | None:
        name = node.get("@id")
        return self._page.resolve(name) if name and isinstance(name, str) else None

    def _parts_of(self, node: dict[str, Any]) -> list[dict[str, Any]]:
        """The nodes that together describe this one's thing."""
        others = self._by_id.get(self._id_of(node) or "", [])[:_MOST_NODES_OF_AN_ID]
        parts = sorted(others, key=len)[-1:] or [node] if _is_reference(node) else [node]
        for other in others:
            if all(other is not part and _may_be_one(part, other) for part in parts):
                parts.append(other)
        return parts

    def _entity(self, node: dict[str, Any], above: tuple[int, ...]) -> Entity:
        parts = self._parts_of(node)
        properties = [
            (_short_name(key), value)
            for position, part in enumerate(parts)
            for key, raw in part.items()
            if not key.startswith("@") and all(earlier.get(key) != raw for earlier in parts[:position])
            for value in self._values(key, raw, (*above, id(parts[0])))
        ]
        types = tuple(dict.fromkeys(name for part in parts for name in _types_of(part)))
        return Entity(types, tuple(properties), (self._script,) * len(properties))

    def _values(self, key: str, raw: Any, above: tuple[int, ...]) -> Iterator[str | Entity]:
        self._budget -= 1
        if raw is None or self._budget < 0 or len(above) > MAX_NESTING:
            return
        if isinstance(raw, list):
            for member in raw:
                yield from self._values(key, member, (*above, id(raw)) if isinstance(member, list) else above)
        elif isinstance(raw, str) and raw.startswith(("#", "_:")) and self._page.resolve(raw) in self._by_id:
            yield from self._values(key, {"@id": raw}, above)
        elif not isinstance(raw, dict):
            if text := plain_text(str(raw).lower() if isinstance(raw, bool) else raw):
                yield text
        elif wrapper := next((key for key in ("@value", "@list", "@set") if key in raw), None):
            yield from self._values(key, raw[wrapper], (*above, id(raw)))
        elif all(id(part) not in above for part in self._parts_of(raw)):
            entity, name = self._entity(raw, above), raw.get("@id")
            if entity.properties:
                yield entity
            elif isinstance(name, str) and _is_value_by_itself(key, name):
                yield name


def _is_reference(node: dict[str, Any]) -> bool:
    return node.keys() <= {"@id", "@type"}


def _types_of(node: dict[str, Any]) -> list[str]:
    declared = node.get("@type", [])
    return [
        _short_name(name) for name in (declared if isinstance(declared, list) else [declared]) if isinstance(name, str)
    ]


def _may_be_one(node: dict[str, Any], other: dict[str, Any]) -> bool:
    types, other_types = _types_of(node), _types_of(other)
    is_of_one_type = not (types and other_types and set(types).isdisjoint(other_types))
    return is_of_one_type and all(node[key] == other[key] for key in _IDENTIFYING if key in node and key in other)


def _is_value_by_itself(key: str, name: str) -> bool:
    """For an id that no node describes: a term of schema.org, or an address where the property asks for one."""
    is_address = _LINKING.search(key) and re.match(r"/|[a-z]+:", name) and "#" not in name
    return bool(is_address) or "schema.org/" in name or name.startswith("schema:")


def _holding(attributes: etree.XPath, top: _Element) -> list[_Element]:
    """XPath's own step to the parents takes time by the square of their number."""
    found: Any = attributes(top)
    return [attribute.getparent() for attribute in found]


class _Attributes:
    """Microdata and RDFa differ in little but the names of their attributes."""

    def __init__(self, page: Page, syntax: _Syntax) -> None:
        self._page = page
        self._syntax = syntax
        self._budget = MAX_VALUES
        self._by_id: dict[str | None, _Element] | None = None
        # The children that are or hold a property, where that is known.
        self._leads: dict[_Element, list[_Element]] = {}

    def entities(self, items: list[_Element]) -> Iterator[Entity]:
        scopes = set(items)
        for item in items:
            if is_outermost := scopes.isdisjoint(item.iterancestors()):
                self._survey(item)
            if is_outermost or item.get(self._syntax.property) is None:
                yield self._entity(item, ())

    def _survey(self, item: _Element) -> None:
        """An item may span the page, and few of its elements lead to a property."""
        leads = self._leads
        leads[item] = []
        element: Any
        for element in _holding(_STATING[self._syntax], item):
            below: list[_Element] = []
            while element not in leads:
                leads[element], below, element = below, [element], element.getparent()
            leads[element] += below

    def _entity(self, item: _Element, above: tuple[_Element, ...]) -> Entity:
        properties: list[tuple[str, str | Entity]] = []
        sources: list[_Element] = []
        pending = [*self._leads.get(item, item), *self._referred_to(item)][::-1]
        scope, property_ = self._syntax.scope, self._syntax.property
        while pending and self._budget > 0:
            element = pending.pop()
            self._budget -= 1
            keys = element.keys()
            names = element.get(property_, "").split() if property_ in keys else ()
            value: str | Entity | None = None
            if scope not in keys:
                pending += self._leads.get(element, element)[::-1]
                value = self._text(element) if names else None
            elif names and element is not item and element not in above and len(above) < MAX_NESTING:
                nested = self._entity(element, (*above, item))
                value = nested if nested.properties else self._text(element)
            if value:
                properties.extend((_short_name(name), value) for name in names)
                sources += [element] * len(names)
        types = tuple(map(_short_name, item.get(self._syntax.type, "").split()))
        return Entity(types, tuple(properties), tuple(sources))

    def _referred_to(self, item: _Element) -> list[_Element]:
        names = dict.fromkeys(item.get("itemref", "").split())
        if names and self._by_id is None:
            self._by_id = {element.get("id"): element for element in self._page.root.iterfind(".//*[@id]")}
        return [self._by_id[name] for name in names if self._by_id and name in self._by_id]

    def _text(self, element: _Element) -> str:
        tag = str(element.tag)
        stated = element.get("content") or element.get(_VALUE_ATTRIBUTES.get(tag, "content"))
        if stated:
            return " ".join(stated.split())
        # By the standard a link's value is its address, but who marks a link as a name or an author means its text.
        wants_address = tag != "a" or _LINKING.search(element.get(self._syntax.property, ""))
        if wants_address and tag in _LINK_ATTRIBUTES and (address := element.get(_LINK_ATTRIBUTES[tag])):
            return self._page.resolve(address)
        fields = read_fields(element)[1]
        self._budget -= len(fields)
        return join_text(fields)


@lru_cache(maxsize=4096)
def _short_name(name: str) -> str:
    return re.split(r"[/#:]", name.strip().rstrip("/"))[-1]


def plain_text(text: str) -> str:
    """Sites put HTML into JSON-LD's strings. Only complete references are decoded: a URL may hold &copy=1."""
    if "&" in text:
        text = _CHARACTER_REFERENCE.sub(lambda reference: html.unescape(reference[0][:40]), text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return " ".join(text.replace("\0", "").split())
