"""Tells a table of sizes or colours from the other records that a page shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from openceres.extract.declared.variant_forms import names_an_option
from openceres.extract.declared.variants import SECTION, variant_name
from openceres.page.fact import Fact
from openceres.page.relations import standard_relation

# A size chart has none of these.
_OF_AN_OFFER = ("price", "sku", "gtin", "availability")


def with_shown_variants(facts: list[Fact]) -> list[Fact]:
    """Records that each have other options, and a price, a code or stock, move to the section of variants."""
    records: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.record is not None and fact.item is None:
            records[fact.record].append(fact)
    names = {record: name for record, cells in records.items() if (name := _name(cells))}
    is_declared = any(cells[0].section == SECTION for cells in records.values())
    if is_declared or not 1 < len(names) == len(set(names.values())):
        return facts
    moved = []
    for fact in facts:
        if fact.record is None or fact.item is not None or fact.record not in names:
            moved.append(fact)
            continue
        if fact is records[fact.record][0]:
            first = Fact(fact.subject, "variant", names[fact.record], fact.confidence, fact.xpath, SECTION)
            moved.append(replace(first, subject_xpath=fact.subject_xpath, basis="inferred", record=fact.record))
        moved.append(replace(fact, section=SECTION))
    return moved


def _name(cells: Sequence[Fact]) -> str:
    options = [cell.object for cell in cells if cell.basis == "label" and _is_option(cell.predicate)]
    relations = (cell.relation or standard_relation(cell.predicate) for cell in cells)
    is_offered = options and any(relation in _OF_AN_OFFER for relation in relations)
    return variant_name(" / ".join(options), cells[0].subject) if is_offered else ""


_is_option = lru_cache(maxsize=4096)(names_an_option)
