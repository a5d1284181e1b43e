"""What one fact's label and value tell about its slot. slots.py weighs it over all pages."""

import datetime
import re
from functools import cache, lru_cache
from typing import NamedTuple

from openceres.extract.declared.agreement import stock_term
from openceres.extract.declared.statement import MACHINE_NUMBER
from openceres.page.currencies import decimals_of, is_currency
from openceres.page.fact import Stated
from openceres.page.label_units import LabelUnit, unit_in_label
from openceres.page.locales import word_key
from openceres.page.relations import (
    IDENTIFIERS,
    PRICES,
    names_an_identifier,
    relation_of_value,
    standard_relation,
    suits,
)
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK, Term, read_term
from openceres.page.values import NO_READING, Clue, Reading, read_value
from openceres.page.vocabulary import word_lists

_FIRST_AMOUNT = re.compile(r"(\D*)\d(?:[\d.,' ]*\d)?([^\d(]*)")
_WORD = re.compile(r"[^\W\d_]+")


class Evidence(NamedTuple):
    """The `evidence` column of the extract stage's facts. The fields from `number` on are those of a `Reading`.

    `relation` is certain: the site file, the seeds, the extractor or the markup gave it. The next three are votes.
    """

    relation: str | None
    by_markup: str | None
    by_label: str | None
    by_value: str | None
    term: str | None
    is_sure_term: bool
    number: float | None
    unit: str | None
    date: datetime.date | None
    clue: Clue | None
    numbers: tuple[float | None, float | None] | None
    dates: tuple[datetime.date, datetime.date] | None


@lru_cache(maxsize=20_000)
def evidence_of(
    label: str, value: str, language: str | None, relation: str | None, stated: Stated | None = None
) -> Evidence:
    of_label, by_label, names_money, names_a_code = _told_by(label, language)
    if by_label and not suits(by_label, value):
        by_label = None
    meaning = stated.relation if stated else None
    reading = read_value(value, language, names_money or relation in PRICES or by_label in PRICES or meaning in PRICES)
    if stated:
        reading = _with_witness(reading, value, stated, language)
    if of_label:
        reading = of_label.applied_to(reading)
    if by_label == "availability" and (reading.date or reading.dates):
        by_label = None
    could_be_code = reading.clue == "token" or not reading.unit
    if (relation or meaning or by_label) in IDENTIFIERS or (could_be_code and names_a_code):
        reading = NO_READING
    term = read_term(value, language)
    if stated and meaning == "availability" and (declared := stock_term(stated.value, language)):
        term = Term(declared, sure=True)
    by_value = "availability" if term and term.name in (IN_STOCK, OUT_OF_STOCK) else relation_of_value(value)
    term_name, is_sure_term = term or (None, False)
    return Evidence(relation, meaning, by_label, by_value, term_name, is_sure_term, *reading)


@lru_cache(maxsize=4096)
def _told_by(label: str, language: str | None) -> tuple[LabelUnit | None, str | None, bool, bool]:
    """Any unit or scale in the label, its relation, and whether it names money or an identifier."""
    of_label = unit_in_label(label, language)
    unit = of_label.unit or ""
    relation = None if "/" in unit else standard_relation(label) or standard_relation(of_label.name)
    return (
        of_label if unit or of_label.magnitude != 1 else None,
        relation,
        is_currency(unit),
        names_an_identifier(label),
    )


def _with_witness(shown: Reading, value: str, stated: Stated, language: str | None) -> Reading:
    """A second witness settles a shown value that can be read in two ways or none."""
    told = _reading_of(stated, language)
    if told.dates or (told.numbers and told.number is None):
        return shown
    if told.number is not None and stated.value == value:
        return told._replace(unit=told.unit or stated.unit)
    if told.number is not None and told.number in (shown.numbers or ()) and not told.numbers:
        return Reading(told.number, shown.unit or stated.unit)
    if told.number is not None and shown.number is None and not shown.numbers and _stands_alone(value):
        return told._replace(unit=told.unit or stated.unit)
    return Reading(date=told.date) if told.date and (shown.dates or not shown.date) else shown


def _reading_of(stated: Stated, language: str | None) -> Reading:
    is_price = stated.relation in PRICES
    if not stated.for_machines:
        return read_value(stated.value, language, is_price)
    told = read_value(stated.value, "en", is_price)
    if told.numbers and stated.unit and is_currency(stated.unit) and decimals_of(stated.unit) == 0:
        return read_value(f"{stated.value} {stated.unit}", "en", is_price)
    if MACHINE_NUMBER.fullmatch(stated.value) and (is_price or "." in stated.value):
        return Reading(float(stated.value))
    if told.numbers:
        return NO_READING if "," in stated.value else Reading(told.numbers[0], told.unit)
    return told._replace(clue=None)


def _stands_alone(value: str) -> bool:
    """Whether the words on both sides of the first amount are understood, so that none can change what it means."""
    if not (found := _FIRST_AMOUNT.match(value)):
        return False
    before = [word for word in _WORD.findall(found[1]) if not is_currency(word)][-1:]
    after = [word for word in _WORD.findall(found[2]) if not is_currency(word)][:1]
    return all(word_key(word) in _harmless_words() or standard_relation(word) for word in (*before, *after))


@cache
def _harmless_words() -> frozenset[str]:
    lists = word_lists("numbers")
    notes = (note for name in ("tax_notes", "price_leads", "out_of") for note in lists[name])
    return frozenset(word_key(note).partition(" ")[0] for note in notes)
