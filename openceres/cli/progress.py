"""Showing a run: a line for each stage as it goes, then what was published."""

from typing import Self

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from openceres._logs import Pulse
from openceres._wording import count, pages_done
from openceres.cli.terminal import messages, plain, print_table
from openceres.pipeline.runner import Watcher
from openceres.report.inspection import RunView
from openceres.site.home import Home
from openceres.store.runs import RunRecord, StageOutcome, describe_change

_SHOWN_PREDICATES = 30
_CELL_WIDTH = 36


class RunDisplay(Watcher):
    def __init__(self) -> None:
        columns = SpinnerColumn(), TextColumn("{task.description:<10}"), BarColumn(), TextColumn("{task.fields[done]}")
        self._progress = Progress(
            *columns, TimeElapsedColumn(), console=messages, transient=True, disable=not messages.is_terminal
        )
        self._task = self._progress.add_task("", total=None, done="")
        self._pulse = Pulse()

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if messages.is_terminal:
            self._progress.stop()

    def started(self, stage: str) -> None:
        self._progress.remove_task(self._task)
        self._task = self._progress.add_task(stage, total=None, done="")

    def advanced(self, stage: str, done: int, total: int | None) -> None:
        self._progress.update(self._task, completed=done, total=total, done=count(done, "page"))
        if not messages.is_terminal and self._pulse.is_due():
            messages.print(plain(f"{stage:<11}{pages_done(done, total)}"))

    def finished(self, stage: str, outcome: StageOutcome) -> None:
        if outcome.skipped:
            messages.print(plain(f"{stage:<11}skipped: {outcome.summary}", "dim"))
        else:
            messages.print(plain(f"{stage:<11}{outcome.summary} ({outcome.seconds:.1f} s)"))


def print_summary(home: Home, record: RunRecord) -> None:
    if record.status == "skipped":
        print(f"{record.site}: skipped, as {record.stages['crawl'].summary}")
        return
    print_predicates(RunView(home, record.site, record.run_id))
    counts = record.stages["publish"].counts
    print(f"\n{record.site}: {count(counts['facts'], 'fact')} in {home.kb_path} ({describe_change(counts)})")


def print_predicates(run: RunView) -> None:
    predicates = run.predicates()
    if predicates:
        rows = [
            (_clip(row["predicate"]), row["facts"], row["pages"], " | ".join(map(_clip, row["samples"][:2])))
            for row in predicates[:_SHOWN_PREDICATES]
        ]
        print()
        print_table(["predicate", "facts", "pages", "sample values"], rows)
    if (more := len(predicates) - _SHOWN_PREDICATES) > 0:
        print(f"and {more:,} more")


def _clip(text: str) -> str:
    return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 1] + "…"
