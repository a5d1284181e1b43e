"""What the readers of typed values make of a short text. They know more languages than the training sites have."""

from functools import lru_cache

from openceres.extract.model.looks import code
from openceres.extract.template.wording import says_none
from openceres.page.relations import mentions_money, standard_relation
from openceres.page.terms import read_term
from openceres.page.values import read_value

_LONGEST = 48


@lru_cache(maxsize=65536)
def text_reading(text: str) -> tuple[list[bool], int]:
    """As flags, and the code of the relation or the term that it names."""
    text = text * (len(text) <= _LONGEST)
    has_figure = any(map(str.isdigit, text))
    reading = read_value(text, None) if has_figure else None
    term, relation = read_term(text), None if has_figure else standard_relation(text)
    flags = [
        mentions_money(text),
        bool(reading and (reading.date or reading.dates)),
        bool(reading and reading.unit),
        bool(term and term.name in ("true", "false")),
        bool(term and term.name not in ("true", "false")),
        bool(relation),
        says_none(text),
    ]
    return flags, code("means", meaning) if (meaning := relation or (term and term.name)) else 0
