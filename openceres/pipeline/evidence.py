"""What one fact's label and value tell about its slot. sql/stages/extract_settle.sql weighs it over all pages."""

import datetime
from functools import lru_cache
from typing import NamedTuple

from openceres.page.relations import IDENTIFIERS, names_an_identifier, relation_of_value, standard_relation, suits
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK, read_term
from openceres.page.values import NO_READING, Clue, read_value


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
def evidence_of(label: str, value: str, language: str | None, relation: str | None) -> Evidence:
    by_label = standard_relation(label)
    if by_label and not suits(by_label, value):
        by_label = None
    reading = read_value(value, language, is_price=(relation or by_label) in ("price", "listPrice"))
    if by_label == "availability" and (reading.date or reading.dates):
        by_label = None
    could_be_code = reading.clue == "token" or not reading.unit
    if (relation or by_label) in IDENTIFIERS or (could_be_code and names_an_identifier(label)):
        reading = NO_READING
    term = read_term(value, language)
    by_value = "availability" if term and term.name in (IN_STOCK, OUT_OF_STOCK) else relation_of_value(value)
    term_name, is_sure_term = term or (None, False)
    return Evidence(relation, None, by_label, by_value, term_name, is_sure_term, *reading)
