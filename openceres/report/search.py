"""Finding facts in the KB, and telling a fact's history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from openceres.errors import InputError
from openceres.report.paging import Row, Slice
from openceres.store.database import Connection, dicts

SearchField = Literal["any", "subject", "predicate", "object"]

_COLUMNS: dict[SearchField, tuple[str, ...]] = {
    "any": ("subject", "predicate", "relation", "object"),
    "subject": ("subject",),
    "predicate": ("predicate", "relation"),
    "object": ("object",),
}
# Triples and the cells of records together. `row` tells them apart, and keeps the order of each table.
_FACTS = """(
    SELECT *, rowid AS row FROM triples UNION ALL BY NAME SELECT *, rowid + (1::BIGINT << 40) AS row FROM records
)"""
# Keyboards lack these, and to Unicode they are no letters with accents.
_AS_TYPED = """
CREATE OR REPLACE TEMP MACRO as_typed(text) AS CASE WHEN strlen(text) = length(text) THEN lower(text) ELSE
    replace(replace(replace(translate(folded(text), 'łøđħı’‘ʼ', 'lodhi'''''''), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe')
END"""
_TERM = re.compile(r'["“„«]([^"“”»]+)["“”»]|(\S+)')
_MOST_WORDS = 12
_MOST_SIBLINGS = 100


@dataclass(frozen=True)
class Search:
    """Every word or "quoted phrase" of `text` has to occur in `field`, whatever its case and accents.

    `predicate` is matched exactly.
    """

    text: str = ""
    field: SearchField = "any"
    retired: bool = False
    predicate: str = ""


class Period(NamedTuple):
    start: datetime
    end: datetime | None
    fact: Row


@dataclass(frozen=True)
class History:
    """`timeline` has, oldest first, each stretch of time in which the fact or another value of its predicate held."""

    fact: Row
    timeline: list[Period]


def find_facts(kb: Connection, search: Search, sites: Sequence[str], size: int, offset: int) -> Slice:
    conditions = ["site IN (SELECT unnest($sites::VARCHAR[]))", "true" if search.retired else "retired_at IS NULL"]
    parameters: dict[str, Any] = {"sites": list(sites)}
    if search.predicate:
        parameters["predicate"] = search.predicate
        conditions.append("predicate = $predicate")
    conditions += containing(kb, search.text, _COLUMNS[search.field])
    # One pass finds the row numbers. Only the rows that are shown are read in full.
    kb.execute(
        f"CREATE OR REPLACE TEMP TABLE found AS SELECT row FROM {_FACTS} WHERE {' AND '.join(conditions)}",
        parameters,
    )
    query = f"""
        SELECT *, (SELECT count(*) FROM found) AS total FROM {_FACTS}
        WHERE row IN (SELECT row FROM found LIMIT ? OFFSET ?) ORDER BY row
    """
    return Slice.fetch(lambda limit, start: dicts(kb, query, [limit, start]), size, offset)


def containing(kb: Connection, text: str, columns: Sequence[str]) -> list[str]:
    """For each word or quoted phrase, the SQL condition that one of the columns has it."""
    kb.execute(_AS_TYPED)
    conditions = []
    for position, (phrase, word) in enumerate(_TERM.findall(text)[:_MOST_WORDS]):
        kb.execute(f"SET VARIABLE word{position} = as_typed(?::VARCHAR)", [" ".join(phrase.split()) or word])
        anywhere = (f"contains(as_typed({column}), getvariable('word{position}'))" for column in columns)
        conditions.append(f"({' OR '.join(anywhere)})")
    return conditions


def fact_history(kb: Connection, site: str, fact_id: str) -> History:
    found = dicts(kb, f"FROM {_FACTS} WHERE site = ? AND id = ?", [site, fact_id])
    if not found:
        raise InputError(f"Site {site} has never published a fact with the id {fact_id}.")
    fact = found[0]
    siblings = dicts(
        kb,
        f"""
        FROM {_FACTS} WHERE site = ? AND page = ? AND subject = ? AND predicate = ? AND record IS NOT DISTINCT FROM ?
        ORDER BY id = ? DESC, retired_at DESC NULLS FIRST, first_seen DESC, row LIMIT ?
        """,
        [site, fact["page"], fact["subject"], fact["predicate"], fact["record"], fact_id, _MOST_SIBLINGS],
    )
    query = "FROM absences WHERE site = ? AND id IN (SELECT unnest(?)) ORDER BY retired_at"
    absences = dicts(kb, query, [site, [sibling["id"] for sibling in siblings]])
    timeline = []
    for sibling in siblings:
        gaps = [gap for gap in absences if gap["id"] == sibling["id"]]
        starts = [sibling["first_seen"], *(gap["returned_at"] for gap in gaps)]
        ends = [*(gap["retired_at"] for gap in gaps), sibling["retired_at"]]
        timeline += [Period(start, end, sibling) for start, end in zip(starts, ends, strict=True)]
    return History(fact, sorted(timeline, key=lambda period: (period.start, period.fact["row"])))
