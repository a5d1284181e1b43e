"""Finds the topic's named values in the JSON that a page holds for its own scripts, such as `__NEXT_DATA__`."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from lxml.etree import _Element

from openceres.extract.declared.statement import MACHINE_NUMBER, Statement, stated
from openceres.extract.template.wording import wording
from openceres.page.document import Page
from openceres.page.markup import json_decoder, plain_text
from openceres.page.relations import PRICE_OR_FORMER, standard_relation, suits
from openceres.page.text import match_key

_ASSIGNMENT = re.compile(r"""\s*(?:window\.|window\[["']|var |let |const )([\w$.]+)["'\]]*\s*=\s*(?=\{\s*")""")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\da-zA-Z_]+")
_NAME_KEYS = ("name", "title", "productName", "displayName", "headline")
_KEY_AND_TEXT = re.compile(r'"(\w{1,20})"\s*:\s*$')
_LABEL_KEYS = ("label", "name", "key", "title")
_VALUE_KEYS = frozenset({"value", "valor", "valeur", "valore", "wert", "waarde", "wartosc", "hodnota"})
_SHEETS = re.compile(r"spec(?:ification)?s|attributes|properties|details|facts|features|characteristics", re.IGNORECASE)
_INTERNAL = frozenset(
    """id ids uuid guid key slug handle url urls uri href link path type typename template layout theme variant index
    position rank order sort is has can show hide enable enabled disabled flag token csrf session cache hash secret
    tracking analytics seo meta debug internal version revision locale state mode source cents min max raw html
    formatted default selected created updated at timestamp name title label code currency cost margin""".split()  # noqa: SIM905
)
_TOKEN = re.compile(r"\S*(?:[_/=]|[a-z][A-Z]|[\da-f]{12})\S*")
# These keys belong to shop software that counts money in cents.
_COUNTS_CENTS = frozenset({"handle", "price_min", "compare_at_price", "centAmount", "fractionDigits"})
_MOST_LISTED = 50


def embedded_statements(page: Page, subject: str) -> Iterator[Statement]:
    for things, script in objects_named(page, subject):
        with suppress(ValueError, RecursionError):
            yield from max((list(_statements(thing, script)) for thing in things), key=len, default=[])


def objects_named(page: Page, subject: str) -> Iterator[tuple[list[dict[str, Any]], _Element]]:
    """Those of each script. Parsing is slow, so it is tried only on a script that has the subject's longest word."""
    if not (scripts := list(_scripts(page))):
        return
    key, word = match_key(subject), max(re.findall(r"\w+", subject.lower()), key=len, default="")
    spellings = {word, *(json.dumps(form)[1:-1].lower() for form in (word, word.title(), word.upper()))}
    for script, start in scripts:
        text = script.text or ""
        if any(map(text.lower().__contains__, spellings)):
            with suppress(ValueError, RecursionError):
                things = _named(text, start, key, _NAME_KEYS) or _named(text, start, key, _keys_of(subject, text))
                yield things, script


def _scripts(page: Page) -> Iterator[tuple[_Element, int]]:
    for script, kind in page.scripts:
        text = script.text or ""
        if kind == "application/json":
            yield script, len(text) - len(text.lstrip())
        elif assignment := _ASSIGNMENT.match(text):
            yield script, assignment.end()


def _keys_of(subject: str, text: str) -> list[str]:
    """The key under which the text first has the subject, in whatever language."""
    places = (text.find(json.dumps(subject, ensure_ascii=is_escaped)) for is_escaped in (True, False))
    return [found[1] for at in places if at > 0 and (found := _KEY_AND_TEXT.search(text, max(at - 30, 0), at))]


def _named(text: str, start: int, key: str, name_keys: Sequence[str]) -> list[dict[str, Any]]:
    """The objects with that name, the last to end first. The parser shows each, which saves a walk over them all."""
    found = []

    def notice(node: dict[str, Any]) -> dict[str, Any]:
        for name_key in name_keys:
            if (
                name_key in node
                and isinstance(name := node[name_key], str)
                and len(name) < 400
                and match_key(name) == key
            ):
                found.append(node)
                break
        return node

    if name_keys:
        json_decoder(notice).raw_decode(text, start)
    return found[::-1]


def _statements(thing: dict[str, Any], script: _Element) -> Iterator[Statement]:
    currency = text_in(thing.get("currency") or thing.get("currencyCode"))
    for call, held in thing.items():
        # A GraphQL cache keeps a field's arguments in its key.
        key = call.partition("(")[0]
        if pairs := list(_pairs(held)) if _SHEETS.fullmatch(key) else _plain_pairs(held):
            for label, value in pairs:
                yield from _statement(label, value, script, standard_relation(label))
            continue
        words = [word.lower() for word in _WORD.findall(key)]
        relation = standard_relation(" ".join(words))
        if key.startswith("_") or relation in ("name", "url") or (not relation and _INTERNAL.intersection(words)):
            continue
        for member in held[:_MOST_LISTED] if isinstance(held, list) else [held]:
            if relation in PRICE_OR_FORMER:
                yield from _price(relation, member, thing, currency, script)
            elif relation and (isinstance(member, bool) == (relation == "availability") or isinstance(member, str)):
                yield from _statement(key, text_in(member, "name", "url", "src"), script, relation)
            elif not relation and wording(" ".join(words)).attribute and isinstance(member, str):
                yield from () if _TOKEN.fullmatch(member) else _statement(key, text_in(member), script, None)


def _price(name: str, held: Any, thing: dict[str, Any], currency: str, script: _Element) -> Iterator[Statement]:
    """A whole number of four digits may as well be cents, and a wrong price is worse than none."""
    holder = held if isinstance(held, dict) else thing
    amount = text_in(held, "amount", "value", "current")
    if not (amount.isdigit() and (len(amount) > 3 or _COUNTS_CENTS.intersection(holder))) and suits(name, amount):
        yield from stated(
            name, amount, script, text_in(holder.get("currency") or holder.get("currencyCode")) or currency
        )


def _pairs(held: Any) -> Iterator[tuple[str, str]]:
    """A sheet of facts, as an object or as a list of labels with values."""
    if isinstance(held, dict):
        for key, value in held.items():
            if not key.startswith("_") and _INTERNAL.isdisjoint(map(str.lower, _WORD.findall(key))):
                yield from [(key, text_in(value))] if isinstance(value, str) and not _TOKEN.fullmatch(value) else ()
    for row in held if isinstance(held, list) else ():
        if isinstance(row, dict) and (label := text_in(row, *_LABEL_KEYS)):
            yield label, text_in(row, "value")


def _plain_pairs(held: Any) -> list[tuple[str, str]]:
    """A list under any key, whose rows are each a value and its label, both written for readers."""
    pairs = []
    for row in held if isinstance(held, list) and len(held) > 1 else ():
        if not isinstance(row, dict) or len(row) != 2 or len(others := row.keys() - _VALUE_KEYS) != 1:
            return []
        label, value = text_in(row, *others), text_in(row, *_VALUE_KEYS.intersection(row))
        # The choices of a menu have this form too, but their values are codes.
        if (
            not label[:1].isupper()
            or value.islower()
            or _TOKEN.fullmatch(value)
            or match_key(value) in match_key(label)
        ):
            return []
        pairs.append((label, value))
    return [] if all(value.isdigit() for _, value in pairs) else pairs


def _statement(name: str, value: str, script: _Element, relation: str | None) -> Iterator[Statement]:
    for statement in stated(name, value, script) if not relation or suits(relation, value) else ():
        yield statement._replace(relation=relation, is_for_readers=not MACHINE_NUMBER.fullmatch(value))


def text_in(held: Any, *keys: str) -> str:
    """A plain value, or the first of an object's `keys`."""
    if isinstance(held, dict):
        held = next((held[key] for key in keys if isinstance(held.get(key), str | bool)), None)
    return str(held).lower() if isinstance(held, bool) else plain_text(held) if isinstance(held, str) else ""
