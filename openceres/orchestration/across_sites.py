"""Users' tables, downloads and changes. They leave out every site that the viewer may not read."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from openceres.errors import InputError
from openceres.kb.export.files import write_export, write_rows
from openceres.kb.file import published_sites
from openceres.kb.moments import start_of
from openceres.kb.reading import open_kb, reading_facts
from openceres.kb.tables.reading import opened_table
from openceres.orchestration.access import may_read
from openceres.orchestration.serving import Offset, ReadableSite, readable_site, respond, served_home
from openceres.report.changes import changes_since
from openceres.report.tables import TableQuery, column_names, table_rows
from openceres.site.tables import load_tables

_ROWS = 50

Format = Literal["csv", "xlsx", "jsonl", "parquet"]

routes = APIRouter()


@routes.get("/tables")
def _tables(request: Request) -> Response:
    tables, broken = load_tables(served_home())
    readable = partial(may_read, request)
    shown = {name: table for name, table in tables.items() if not table.sites or any(map(readable, table.sites))}
    return respond(request, "tables.html", tables=shown, broken=broken)


@routes.get("/tables/{name}")
def _table(
    request: Request,
    name: str,
    q: str = "",
    site: str = "",
    sort: str = "",
    descending: bool = False,
    offset: Offset = 0,
    download: Format | None = None,
) -> Response:
    with opened_table(served_home(), name) as (kb, table, published):
        sites = [own for own in published if may_read(request, own)]
        if table.rows == "entities" and sites != published:
            raise HTTPException(403, "A row of this table mixes several sites, and you may not read them all.")
        query = TableQuery(name, [readable_site(request, site)] if site else sites, q, sort, descending)
        if download:
            return _file(f"{name}.{download}", partial(write_rows, kb.sql(query.sql(kb)).to_arrow_reader(10_000)))
        columns, rows = column_names(kb, name), table_rows(kb, query, _ROWS, offset)
    numeric = {column for row in rows.rows for column, cell in row.items() if isinstance(cell, float)}
    values = {"query": query, "site": site, "sites": sites, "columns": columns, "numeric": numeric}
    return respond(request, "table.html", rows=rows, **values)


@routes.get("/sites/{site}/download")
def _download(site: ReadableSite, download: Format, rows: Literal["things", "records"] = "things") -> Response:
    with reading_facts(served_home(), "triples" if rows == "things" else "records", site, None) as facts:
        return _file(f"{site}-{rows}.{download}", partial(write_export, facts, wide=True, typed=True))


@routes.get("/changes")
def _changes(request: Request, since: str = "yesterday", site: str = "", offset: Offset = 0) -> Response:
    with open_kb(served_home()) as kb:
        sites = [name for name in published_sites(kb) if may_read(request, name)]
        within, found, problem = [readable_site(request, site)] if site else sites, None, None
        try:
            found = changes_since(kb, start_of(since), within, _ROWS, offset)
        except InputError as error:
            problem = str(error)
    return respond(request, "changes.html", since=since, site=site, sites=sites, found=found, problem=problem)


def _file(name: str, write: Callable[[Path], object]) -> Response:
    folder = Path(tempfile.mkdtemp(prefix="openceres-download-"))
    try:
        write(folder / name)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return FileResponse(folder / name, filename=name, background=BackgroundTask(shutil.rmtree, folder))
