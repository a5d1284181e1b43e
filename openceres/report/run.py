"""What the run view shows."""

import math
from dataclasses import dataclass
from functools import partial

from openceres.errors import InputError
from openceres.page.document import parse_page
from openceres.page.tree import UnreadablePageError
from openceres.pipeline.gates.reasons import Reason, reasons_for_hold
from openceres.report.changes import RunChanges, changes_of
from openceres.report.inspection import RunView
from openceres.report.outline import outlined
from openceres.report.paging import Row, Slice
from openceres.site.home import Home
from openceres.store.runs import STAGES, RunRecord, list_runs

_ANSWERS_SHOWN = 4
# A step's label, its stage, and the counts of that stage that add up to it.
_FUNNEL = (
    ("Pages read", "crawl", ["pages"]),
    ("Pages new or changed", "crawl", ["new", "changed", "moved"]),
    ("Pages sampled", "render", ["sampled"]),
    ("Candidate pairs", "candidates", ["candidates"]),
    ("Labels aligned", "align", ["seed_labels"]),
    ("Labels propagated", "propagate", ["labels"]),
    ("Pages with facts", "extract", ["detail_pages", "list_pages"]),
    ("Facts extracted", "extract", ["triples"]),
    ("Facts published", "publish", ["facts"]),
)


@dataclass(frozen=True)
class Offsets:
    """Where each of the view's long tables starts."""

    left_out: int = 0
    added: int = 0
    retired: int = 0
    changes: int = 0
    past: int = 0


@dataclass(frozen=True)
class StageRow:
    """`state` is done, skipped, held, failed, running or unreached."""

    name: str
    state: str
    summary: str
    seconds: float


@dataclass(frozen=True)
class RunSummary:
    record: RunRecord
    left_out: Slice
    added: Slice
    retired: Slice
    changes: RunChanges | None
    past: Slice
    rejected: list[Row]

    @property
    def reasons(self) -> list[Reason]:
        return reasons_for_hold(self.record) if self.record.status == "held" else []

    @property
    def funnel(self) -> list[tuple[str, int, float]]:
        """Each step's label, count and bar. The counts span orders of magnitude, so the bars are logarithmic."""
        counts = {
            label: sum(self.record.stages[stage].counts.get(name, 0) for name in names)
            for label, stage, names in _FUNNEL
            if self.record.ran(stage)
        }
        longest = math.log1p(max([1, *counts.values()]))
        return [(label, count, math.log1p(count) / longest) for label, count in counts.items()]

    @property
    def stages(self) -> list[StageRow]:
        record, rows = self.record, []
        stopped_at = next((name for name in STAGES if name not in record.gates or not record.gates[name].passed), None)
        for name in STAGES:
            outcome = record.stages.get(name)
            state = "unreached" if outcome is None else "skipped" if outcome.skipped else "done"
            if name == stopped_at and record.status in ("held", "failed", "running"):
                state = record.status
            summary, seconds = (outcome.summary, outcome.seconds) if outcome else ("", 0.0)
            rows.append(StageRow(name, state, summary, seconds))
        return rows


def open_run(home: Home, site: str, run_id: str | None = None) -> RunView:
    """The given run, else the site's latest."""
    if run_id is None:
        latest = list_runs(home.store, site, 1)
        if not latest:
            raise InputError(f"Site {site} has no run yet. `openceres site list` shows the sites of this home.")
        run_id = latest[0].run_id
    return RunView(home, site, run_id)


def summarize(run: RunView, size: int, offsets: Offsets) -> RunSummary:
    return RunSummary(
        run.record,
        Slice.fetch(run.failed_pages, size, offsets.left_out),
        Slice.fetch(partial(run.delta, "added"), size, offsets.added),
        Slice.fetch(partial(run.delta, "retired"), size, offsets.retired),
        changes_of(run, size, offsets.changes),
        Slice.fetch(run.past, size, offsets.past),
        [answer | {"html": _inert(answer)} for answer in run.answers()[:_ANSWERS_SHOWN]],
    )


def _inert(answer: Row) -> str:
    try:
        return outlined(parse_page(answer["body"], charset=answer["charset"]), [], {})
    except UnreadablePageError:
        return ""
