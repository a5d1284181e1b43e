"""Settles what a slot's values mean, without DuckDB.

A run does the same to millions of facts in sql/stages/extract_settle.sql. tests/pipeline/test_slots.py holds the two
to one answer.
"""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from openceres.extract.typed.evidence import Evidence
from openceres.extract.wrapper.language import Node
from openceres.page.relations import IDENTIFIERS
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK

_PER_MEASURE = re.compile(r"/|\bper\b", re.ASCII)
_STOCK_BY_TRUTH: dict[str | None, str] = {"true": IN_STOCK, "false": OUT_OF_STOCK}

# A predicate, and whether it is that of a record's cell.
SlotKey = tuple[str, bool]


class Slot(Node, frozen=True):
    """What all the values of a predicate show. The fields are columns of the script's table `slots`."""

    predicate: str
    in_record: bool = False
    meaning: str | None = None
    tells_truth: bool = False
    point: bool = False
    comma: bool = False
    day_first: bool = False
    month_first: bool = False
    holds_codes: bool = False
    holds_counts: bool = False


class SlotValue(NamedTuple):
    page: str
    slot: SlotKey
    text: str
    evidence: Evidence


def settle_slots(values: Iterable[SlotValue], is_priced: bool = False) -> dict[SlotKey, Slot]:
    """A site `is_priced` if a slot other than these holds its price."""
    by_slot: dict[SlotKey, list[SlotValue]] = defaultdict(list)
    declaring: dict[str, set[str]] = defaultdict(set)
    for value in values:
        by_slot[value.slot].append(value)
        if value.evidence.by_markup:
            declaring[value.evidence.by_markup].add(value.page)
    meanings = {
        key: (None if key[1] else _named_by_markup(own, by_slot.get((key[0], True), ()), declaring)) or _voted(own)
        for key, own in by_slot.items()
    }
    priced = {in_record for (_, in_record), meaning in meanings.items() if meaning == "price" or is_priced}
    for key, own in by_slot.items():
        # The price of one piece is the price, where the site shows no other.
        if meanings[key] == "unitPrice" and key[1] not in priced and not any(_PER_MEASURE.search(v.text) for v in own):
            meanings[key] = "price"
    return {key: _slot(key, meanings[key], own) for key, own in by_slot.items()}


def settled(
    slot: Slot, text: str, told: Evidence
) -> tuple[str | None, float | None, str | None, datetime.date | None, str | None]:
    """A value's relation, number, unit, date and term."""
    number, date, term = told.number, told.date, told.term
    if slot.meaning in IDENTIFIERS or (slot.holds_codes and told.clue in ("digits", "token")):
        number = None
    elif slot.holds_counts and told.clue == "digits":
        number = float(text) if number is None and text.isascii() and text.isdigit() else number
    elif told.numbers and (slot.point or slot.comma):
        number = None if slot.point and slot.comma else told.numbers[slot.comma]
    if told.dates and (slot.day_first or slot.month_first):
        date = None if slot.day_first and slot.month_first else told.dates[slot.month_first]
    if term and "availability" in (told.relation, slot.meaning):
        term = _STOCK_BY_TRUTH.get(term, term)
    elif not (slot.tells_truth and term in _STOCK_BY_TRUTH):
        term = None
    return told.relation or slot.meaning, number, None if number is None else told.unit, date, term


def _named_by_markup(
    own: Sequence[SlotValue], cells: Sequence[SlotValue], declaring: dict[str, set[str]]
) -> str | None:
    """Markup names a slot whose value it repeats on most of the pages that have both."""
    pages = {value.page for value in own}
    agreeing = Counter(name for _, name in {(v.page, v.evidence.by_markup) for v in (*own, *cells)} if name)
    named = [(count, name) for name, count in agreeing.items() if 2 * count > len(pages & declaring[name]) > 0]
    return max(named)[1] if named else None


def _voted(values: Sequence[SlotValue]) -> str | None:
    by_label = [value.evidence.by_label for value in values if value.evidence.by_label]
    if 2 * len(by_label) >= len(values):
        return min(by_label)
    by_value = [value.evidence.by_value for value in values if value.evidence.by_value]
    is_unanimous = 5 * len(by_value) >= 4 * len(values) and len(set(by_value)) == 1
    # One run of digits in ten has a GTIN's check digit by chance.
    if is_unanimous and by_value[0] != "availability" and (by_value[0] != "gtin" or len({v.text for v in values}) > 1):
        return by_value[0]
    stock = [value.evidence.is_sure_term for value in values if value.evidence.by_value == "availability"]
    return "availability" if 2 * len(stock) >= len(values) and any(stock) else None


def _slot(key: SlotKey, meaning: str | None, values: Sequence[SlotValue]) -> Slot:
    clues = Counter(value.evidence.clue for value in values)
    truths = [value.evidence.is_sure_term for value in values if value.evidence.term in _STOCK_BY_TRUTH]
    numbers = sum(value.evidence.number is not None for value in values)
    digits = [value for value in values if value.evidence.clue == "digits"]
    counts = [len(value.text) for value in digits if (value.evidence.number or 0) > 0]
    return Slot(
        *key,
        meaning=meaning,
        tells_truth=3 * len(truths) >= len(values) and any(truths),
        point="point" in clues,
        comma="comma" in clues,
        day_first="day_first" in clues,
        month_first="month_first" in clues,
        holds_codes="padded" in clues or 3 * clues["code"] > numbers,
        # Identifiers are about equally long, and counts are not.
        holds_counts=bool(counts) and max(len(value.text) for value in digits) - min(counts) >= 2,
    )
