"""One stage or one gate of a run. Airflow calls these a task at a time, and the runner calls them in a row."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from openceres._logs import get_logger
from openceres.errors import HeldBackError, InputError, OpenCeresError
from openceres.pipeline.gates.checks import Gate, Verdict, explain_hold
from openceres.pipeline.gates.loading import load_validator
from openceres.site.file import load_site, make_site
from openceres.site.home import Home
from openceres.site.settings import Site, public_source
from openceres.store.base import is_full_disk, utc_now
from openceres.store.runs import (
    LEARNING_STAGES,
    STAGES,
    GateOutcome,
    RunOptions,
    RunRecord,
    StageOutcome,
    read_run,
)
from openceres.store.versions import current_version

if TYPE_CHECKING:
    from openceres.pipeline.run import Run

log = get_logger(__name__)


def run_stage(home: Home, site: str, run_id: str, stage: str, options: RunOptions | None = None) -> StageOutcome:
    """`crawl` starts the run afresh, with the site file as it is now. Later stages use what it stored."""
    if stage != STAGES[0]:
        run = resume(home, site, run_id)
    elif options and options.accept_held and options.held_run:
        # The operator looked at what these settings gave.
        run = begin(home, make_site(site, read_run(home.store, site, options.held_run).settings), run_id, options)
    else:
        run = begin(home, load_site(home, site), run_id, options)
    earlier = STAGES[: STAGES.index(stage)]
    if held := [name for name in earlier if name in run.record.gates and not run.record.gates[name].passed]:
        raise HeldBackError(explain_hold(run.record, held[0]))
    return execute(run, stage)


def check_gate(home: Home, site: str, run_id: str, stage: str) -> GateOutcome:
    """Raises `HeldBackError` when it fails. Limits come from the site file as it is now, so a retry sees an edit."""
    run = resume(home, site, run_id)
    if home.site_path(site).exists():
        edited = load_site(home, site)
        run.site = run.site.model_copy(update={"gates": edited.gates, "expect": edited.expect})
    with recording_failure(run):
        gate = gate_after(run, stage)
        conclude(run, stage, load_validator()(gate) if gate else None)
    return run.record.gates[stage]


def begin(home: Home, site: Site, run_id: str, options: RunOptions | None) -> Run:
    from openceres.kb.reading import repair_kb
    from openceres.pipeline.run import Run

    with explaining_full_disk(home):
        home.store.prepare_to_write()
        # A KB that cannot be written is fixed or refused now, not after hours of crawling.
        repair_kb(home)
        if not (options and options.accept_held):
            site = _corrected(home, site)
        base, now = current_version(home.store, site.name), utc_now()
        record = RunRecord(
            site=site.name,
            run_id=run_id,
            options=options or RunOptions(),
            settings=_without_secrets(site),
            base=base.number if base else None,
            started_at=now,
            updated_at=now,
        )
        record.save(home.store)
    return Run(home, site, record)


def resume(home: Home, site: str, run_id: str) -> Run:
    from openceres.pipeline.run import Run

    record = read_run(home.store, site, run_id)
    return Run(home, make_site(site, record.settings), record)


def execute(run: Run, stage: str) -> StageOutcome:
    record, started = run.record, time.perf_counter()
    with recording_failure(run):
        if stage != STAGES[0] and (previous := STAGES[STAGES.index(stage) - 1]) not in record.stages:
            raise InputError(f"Run {record.run_id} of {record.site} has no {previous} stage yet. Run that first.")
        if stage != STAGES[0] and record.stages["crawl"].skipped:
            outcome = StageOutcome(summary=record.stages["crawl"].summary, skipped=True)
        elif stage in LEARNING_STAGES[1:] and record.stages["render"].skipped:
            outcome = StageOutcome(summary=record.stages["render"].summary, skipped=True)
        else:
            outcome = _stage_function(stage)(run)
        outcome.seconds = time.perf_counter() - started
        record.forget_after(stage)
        record.gates.pop(stage, None)
        record.stages[stage] = outcome
        record.status, record.error = "running", None
        record.save(run.store)
    log.info("%s %s: %s", stage, "skipped" if outcome.skipped else "done", outcome.summary)
    for notice in outcome.notices:
        log.warning("%s", notice)
    return outcome


def gate_after(run: Run, stage: str) -> Gate | None:
    """None where the gate has nothing to check."""
    from openceres.pipeline.methods import TRAITS

    skipped = stage in run.record.stages and run.record.stages[stage].skipped
    if skipped or stage in TRAITS[run.site.method].ungated_stages:
        return None
    return Gate(stage, run.file(stage), run.site.gates, run.site.expect, frozenset(run.record.waived))


def conclude(run: Run, stage: str, verdict: Verdict | None) -> None:
    """Records the gate's outcome, and with the last gate the run's."""
    record, outcome = run.record, verdict.outcome if verdict else GateOutcome(skipped=True)
    if verdict:
        run.store.write(record.validations_key(stage), json.dumps(verdict.validations).encode())
    record.gates[stage] = outcome
    record.status, record.error = "running", None
    if not outcome.passed:
        record.forget_after(stage)
        record.status, record.error = "held", explain_hold(record, stage)
    elif stage == STAGES[-1] and not record.ran(stage):
        record.status = "skipped"
    elif stage == STAGES[-1]:
        changed = any(map(record.stages[stage].counts.get, ("added", "retired", "renamed", "backdated", "ended")))
        record.status = "published" if changed else "unchanged"
    record.save(run.store)
    if record.error:
        if not record.ran("extract"):
            _add_preview(run)
        raise HeldBackError(record.error)
    for check in outcome.checks:
        if not check.passed:
            log.warning("Accepted against the %s gate: %s", stage, check.explain())
    if stage == STAGES[-1] and record.ran(stage):
        _prune(run)


@contextmanager
def recording_failure(run: Run) -> Iterator[None]:
    try:
        with explaining_full_disk(run.home):
            yield
    except HeldBackError:
        raise
    except BaseException as error:
        known = isinstance(error, OpenCeresError)
        reason = str(error) if known else f"{type(error).__name__}: {error}"
        run.record.status = "failed"
        run.record.error = reason if isinstance(error, Exception) else "The run was interrupted."
        with suppress(OpenCeresError, OSError):
            run.record.save(run.store)
        raise


@contextmanager
def explaining_full_disk(home: Home) -> Iterator[None]:
    try:
        yield
    except OpenCeresError:
        raise
    except Exception as error:
        if is_full_disk(error):
            raise OpenCeresError(
                f"There is no room to write in {home.root} ({error}). Free some disk space, and run again. "
                "Nothing published was lost."
            ) from error
        raise


def _corrected(home: Home, site: Site) -> Site:
    from openceres.site.corrections import corrected, forget_if_overtaken, shared_corrections

    forget_if_overtaken(home, site.name)
    if shared := shared_corrections(home, site):
        log.warning("This run has corrections by %s that %s lacks.", shared.by, home.site_path(site.name))
    return corrected(home, site)


def _stage_function(stage: str) -> Callable[[Run], StageOutcome]:
    """Imported on demand, so that a task loads only what its stage needs."""
    module, name = ("learning", stage) if stage in LEARNING_STAGES[1:] else (stage, "run_stage")
    function: Callable[[Run], StageOutcome] = getattr(import_module(f"openceres.pipeline.stages.{module}"), name)
    return function


def _add_preview(run: Run) -> None:
    from openceres.pipeline.preview import preview

    try:
        run.record.preview = preview(run, _stage_function)
    except Exception as error:  # What a gate held back may be unfit for any stage. The hold is what matters.
        log.info("What the run would publish could not be worked out: %s", error)
    else:
        run.record.save(run.store)


def _prune(run: Run) -> None:
    from openceres.store.retention import prune

    try:
        prune(run.store, run.site.name, run.site.keep_runs)
    except (OpenCeresError, OSError) as error:
        log.warning("The run is published, but old runs were not pruned: %s", error)


def _without_secrets(site: Site) -> dict[str, object]:
    """A notifier's options and a URL's password are of no use to later stages, and stay out of the store."""
    settings = site.model_dump(mode="json", exclude_unset=True, exclude={"name", "notify"})
    return settings | {"source": public_source(site.source)}
