"""Finding facts in the KB, and telling a fact's history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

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
    SELECT *, NULL AS record, rowid AS row FROM triples UNION ALL SELECT *, rowid + (1::BIGINT << 40) FROM records
)"""
_MOST_WORDS = 12
_MOST_SIBLINGS = 100


@dataclass(frozen=True)
class Search:
    """Every word of `text` has to occur in `field`, in any case."""

    text: str = ""
    field: SearchField = "any"
    retired: bool = False


@dataclass(frozen=True)
class History:
    """`periods` are when the fact was on its page. `siblings` are the values that its predicate has had there."""

    fact: Row
    periods: list[tuple[datetime, datetime | None]]
    siblings: list[Row]


def find_facts(kb: Connection, search: Search, sites: Sequence[str], size: int, offset: int) -> Slice:
    conditions = ["site IN (SELECT unnest($sites::VARCHAR[]))", "true" if search.retired else "retired_at IS NULL"]
    parameters: dict[str, Any] = {"sites": list(sites)}
    for position, word in enumerate(search.text.split()[:_MOST_WORDS]):
        parameters[f"word{position}"] = word
        anywhere = (f"contains(lower({column}), lower($word{position}))" for column in _COLUMNS[search.field])
        conditions.append(f"({' OR '.join(anywhere)})")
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


def fact_history(kb: Connection, site: str, fact_id: str) -> History:
    found = dicts(kb, f"FROM {_FACTS} WHERE site = ? AND id = ?", [site, fact_id])
    if not found:
        raise InputError(f"Site {site} has never published a fact with the id {fact_id}.")
    fact = found[0]
    absences = kb.execute(
        "SELECT retired_at, returned_at FROM absences WHERE site = ? AND id = ? ORDER BY 1", [site, fact_id]
    ).fetchall()
    starts = [fact["first_seen"], *(returned for _, returned in absences)]
    ends = [*(retired for retired, _ in absences), fact["retired_at"]]
    siblings = dicts(
        kb,
        f"""
        FROM {_FACTS} WHERE site = ? AND page = ? AND subject = ? AND predicate = ? AND record IS NOT DISTINCT FROM ?
        ORDER BY retired_at DESC NULLS FIRST, first_seen DESC, row LIMIT ?
        """,
        [site, fact["page"], fact["subject"], fact["predicate"], fact["record"], _MOST_SIBLINGS],
    )
    return History(fact, list(zip(starts, ends, strict=True)), siblings)
