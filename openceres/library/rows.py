"""A page's facts as dicts with the KB's column names."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from openceres.extract.rows import Row
from openceres.extract.typed.slots import Slot, SlotKey, SlotValue, settle_slots, settled


def slots_of(pages: Mapping[str, Sequence[Row]], is_priced: bool = False) -> dict[SlotKey, Slot]:
    values = (SlotValue(name, _key(row), row.fact.object, row.evidence) for name in pages for row in pages[name])
    return settle_slots(values, is_priced)


def as_dicts(
    name: str | None, page_type: str, rows: Sequence[Row], slots: Mapping[SlotKey, Slot]
) -> list[dict[str, Any]]:
    """A slot that the sample lacked is settled by this page alone, and leaves untyped what can be read in two ways."""
    new: dict[SlotKey, Slot] = {}
    dicts = []
    for _, fact, subject, predicate, object_url, told in rows:
        key = predicate, fact.record is not None
        if (slot := slots.get(key)) is None:
            if not new:
                is_priced = any(known.meaning == "price" for known in slots.values())
                new = slots_of({"": [row for row in rows if _key(row) not in slots]}, is_priced)
            slot = new[key]
            told = told._replace(number=None if told.numbers else told.number, date=None if told.dates else told.date)
        relation, number, unit, date, term = settled(slot, fact.object, told)
        row = {
            "page": name,
            "item": fact.item,
            "subject": subject,
            "predicate": predicate,
            "section": list(fact.section),
            "object": fact.object,
            "object_url": object_url,
            "relation": relation,
            "number": number,
            "unit": unit,
            "date": date,
            "term": term,
            "confidence": _rounded(fact.confidence),
            "xpath": fact.xpath,
            "basis": fact.basis,
            "page_type": page_type,
        }
        if fact.record is not None:
            row["record"] = fact.record
        dicts.append(row)
    return dicts


@lru_cache(maxsize=4096)
def _rounded(confidence: float) -> float:
    return round(confidence, 4)


def _key(row: Row) -> SlotKey:
    return row.predicate, row.fact.record is not None
