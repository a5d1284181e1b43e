"""The run, predicate and inspector views as one HTML file."""

from collections.abc import Sequence

from openceres.page.tree import UnreadablePageError
from openceres.report.inspection import RunView
from openceres.report.inspector import Inspection, inspect_page
from openceres.report.links import FileLinks
from openceres.report.rendering import render
from openceres.report.run import Offsets, summarize
from openceres.store.base import utc_now
from openceres.store.database import dicts

_TABLE_ROWS = 30
_SAMPLE_PAGES = 10


def report_html(run: RunView, pages: Sequence[str] = ()) -> str:
    """Without `pages`, the inspector shows a sample."""
    inspections = [inspect_page(run, page) for page in dict.fromkeys(pages)] or _sample(run)
    return render(
        "report.html",
        record=run.record,
        summary=summarize(run, _TABLE_ROWS, Offsets()),
        predicates=run.predicates(),
        inspections=inspections,
        links=FileLinks([inspection.name for inspection in inspections]),
        written_at=utc_now(),
    )


def _sample(run: RunView) -> list[Inspection]:
    inspections = []
    for page in _varied_pages(run) or [row["page"] for row in run.pages(_SAMPLE_PAGES, 0)]:
        try:
            inspections.append(inspect_page(run, page))
        except UnreadablePageError:
            continue
    return inspections


def _varied_pages(run: RunView) -> list[str]:
    """One page for each set of predicates before a second of any, the commonest sets first."""
    if not run.record.has_file("extract"):
        return []
    query = """
        SELECT page FROM (SELECT page, list_sort(list(DISTINCT predicate)) AS shape FROM facts GROUP BY page)
        ORDER BY row_number() OVER (PARTITION BY shape ORDER BY page), count(*) OVER (PARTITION BY shape) DESC, page
        LIMIT ?
    """
    with run.connect("extract") as extract:
        return [row["page"] for row in dicts(extract, query, [_SAMPLE_PAGES])]
