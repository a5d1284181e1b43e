"""What one fact's label and value tell about its slot. sql/stages/extract_settle.sql weighs it over all pages."""

import datetime
import re
from functools import lru_cache
from typing import NamedTuple

from openceres.extract.declared.agreement import stock_term
from openceres.page.fact import Stated
from openceres.page.relations import IDENTIFIERS, names_an_identifier, relation_of_value, standard_relation, suits
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK, Term, read_term
from openceres.page.values import NO_READING, Clue, Reading, read_value

_PRICES = frozenset({"price", "listPrice", "highPrice"})
_FOR_MACHINES = re.compile(r"-?\d+(?:\.\d+)?")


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
    meaning = stated.relation if stated else None
    by_label = standard_relation(label)
    if by_label and not suits(by_label, value):
        by_label = None
    reading = read_value(value, language, is_price=not _PRICES.isdisjoint((relation, by_label, meaning)))
    if stated:
        reading = _with_witness(reading, value, stated)
    if by_label == "availability" and (reading.date or reading.dates):
        by_label = None
    could_be_code = reading.clue == "token" or not reading.unit
    if (relation or meaning or by_label) in IDENTIFIERS or (could_be_code and names_an_identifier(label)):
        reading = NO_READING
    term = read_term(value, language)
    if stated and meaning == "availability" and (declared := stock_term(stated.value, language)):
        term = Term(declared, sure=True)
    by_value = "availability" if term and term.name in (IN_STOCK, OUT_OF_STOCK) else relation_of_value(value)
    term_name, is_sure_term = term or (None, False)
    return Evidence(relation, meaning, by_label, by_value, term_name, is_sure_term, *reading)


def _with_witness(shown: Reading, value: str, stated: Stated) -> Reading:
    """Markup has a decimal point in every language, and settles a shown value that can be read in two ways or none."""
    if _FOR_MACHINES.fullmatch(stated.value) and (stated.relation in _PRICES or "." in stated.value):
        told = Reading(float(stated.value))
    else:
        told = read_value(stated.value, "en", is_price=stated.relation in _PRICES)
    if told.numbers or told.dates:
        return shown
    if told.number is not None and (stated.value == value or shown.number is None):
        return Reading(told.number, told.unit or stated.unit)
    if told.number is not None and told.number in (shown.numbers or ()):
        return Reading(told.number, shown.unit or stated.unit)
    return Reading(date=told.date) if told.date and (shown.dates or not shown.date) else shown
