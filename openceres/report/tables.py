"""A user's table, filtered and sorted for the screen or for a download."""

from collections.abc import Sequence
from dataclasses import dataclass

from openceres.errors import InputError
from openceres.kb.tables.views import view_name
from openceres.report.paging import Slice
from openceres.report.search import containing
from openceres.store.database import Connection, dicts, identifier, literal, scalar


@dataclass(frozen=True)
class TableQuery:
    """Each word of `text` has to occur in some column. Empty cells come last, also where the order is `descending`."""

    name: str
    sites: Sequence[str]
    text: str = ""
    sort: str = ""
    descending: bool = False

    def sql(self, kb: Connection) -> str:
        columns = column_names(kb, self.name)
        if self.sort and self.sort not in columns:
            raise InputError(f"The table {self.name} has no column {self.sort}.")
        texts = [f"{identifier(own)}::VARCHAR" for own in columns if own not in ("page", "entity")]
        conditions = [f"site IN ({', '.join(map(literal, ['', *self.sites]))})", *containing(kb, self.text, texts)]
        order = f"{identifier(self.sort)} {'DESC' if self.descending else 'ASC'} NULLS LAST, " if self.sort else ""
        numbered = f"SELECT *, row_number() OVER () AS {_TURN} FROM {view_name(self.name)}"
        return f"SELECT * EXCLUDE ({_TURN}) FROM ({numbered}) WHERE {' AND '.join(conditions)} ORDER BY {order}{_TURN}"


# No column of a table has a control character in its name.
_TURN = identifier("\x01")


def column_names(kb: Connection, table: str) -> list[str]:
    return kb.sql(f"FROM {view_name(table)} LIMIT 0").columns


def table_rows(kb: Connection, query: TableQuery, size: int, offset: int) -> Slice:
    kb.execute(f"CREATE OR REPLACE TEMP TABLE chosen_rows AS {query.sql(kb)}")
    total = scalar(kb, "SELECT count(*) FROM chosen_rows")
    start = offset if offset < total else 0
    return Slice(dicts(kb, "FROM chosen_rows LIMIT ? OFFSET ?", [size, start]), total, start, size)
