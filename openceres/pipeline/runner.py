"""A whole run in one process, with the same stages and gates as the DAG."""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from openceres.pipeline import steps
from openceres.pipeline.gates.checks import Verdict
from openceres.pipeline.gates.loading import Judge, load_validator
from openceres.pipeline.workers import Worker
from openceres.site.home import Home
from openceres.site.settings import Site
from openceres.store.runs import STAGES, RunOptions, RunRecord, StageOutcome, new_run_id


class Watcher:
    """Is told how a run goes. This one does nothing about it."""

    def started(self, stage: str) -> None: ...

    def advanced(self, stage: str, done: int, total: int | None) -> None: ...

    def finished(self, stage: str, outcome: StageOutcome) -> None: ...


def run_site(
    home: Home, site: Site, options: RunOptions | None = None, watcher: Watcher | None = None, publish: bool = True
) -> RunRecord:
    """Great Expectations takes seconds to import, so gates are judged in another process while the stages go on.

    No stage before `publish` changes anything published, and `publish` waits for all the verdicts.
    """
    watcher = watcher or Watcher()
    pending: deque[tuple[str, Future[Verdict] | None]] = deque()
    with ThreadPoolExecutor(1) as thread, _judge() as judge:
        run = steps.begin(home, site, new_run_id(), options)

        def collect_verdicts(wait: bool) -> None:
            while pending and (wait or pending[0][1] is None or pending[0][1].done()):
                stage, verdict = pending.popleft()
                steps.conclude(run, stage, verdict.result() if verdict else None)

        with steps.recording_failure(run):
            for stage in STAGES:
                watcher.started(stage)
                collect_verdicts(wait=stage == "publish")
                if stage == "publish" and not publish:
                    break
                run.watch = partial(watcher.advanced, stage)
                try:
                    watcher.finished(stage, steps.execute(run, stage))
                except Exception:
                    # An earlier gate that fails explains the trouble better.
                    collect_verdicts(wait=True)
                    raise
                gate = steps.gate_after(run, stage)
                pending.append((stage, thread.submit(judge, gate) if gate else None))
                collect_verdicts(wait=not isinstance(judge, Worker) or stage == "publish")
    return run.record


@contextmanager
def _judge() -> Iterator[Judge]:
    if "great_expectations" in sys.modules:
        yield load_validator()
    else:
        with Worker(load_validator) as worker:
            yield worker
