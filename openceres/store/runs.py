"""A run's record: its options, and what each stage and gate did, in one small JSON object."""

from __future__ import annotations

import hashlib
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from openceres._logs import get_logger
from openceres.errors import InputError
from openceres.store.base import DamagedFileError, MissingObjectError, Store, as_utc, utc_now
from openceres.store.keys import site_folder

log = get_logger(__name__)

STAGES = ("crawl", "render", "candidates", "align", "propagate", "train", "extract", "publish")
LEARNING_STAGES = STAGES[1:6]

_FUNNEL = (
    ("crawl", "pages"),
    ("render", "sampled"),
    ("render", "rendered"),
    ("candidates", "candidates"),
    ("align", "seed_labels"),
    ("propagate", "labels"),
    ("extract", "triples"),
    ("publish", "facts"),
)


class RunOptions(BaseModel):
    """`as_of` replays an archive's captures up to the end of that day, UTC.

    With `held_run`, `accept_held` accepts that run or none.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    relearn: bool = False
    reextract: bool = False
    page_limit: int | None = Field(default=None, ge=1)
    accept_held: bool = False
    held_run: str | None = None
    as_of: date | None = None

    @field_validator("as_of", mode="before")
    @classmethod
    def _day_in_utc(cls, given: object) -> object:
        if isinstance(given, str):
            given = datetime.fromisoformat(given)
        return as_utc(given).date() if isinstance(given, datetime) else given


class StageOutcome(BaseModel):
    summary: str
    skipped: bool = False
    counts: dict[str, int] = {}
    notices: list[str] = []
    misfits: list[str] = []
    seconds: float = 0
    finished_at: datetime = Field(default_factory=utc_now)


class CheckResult(BaseModel):
    """`name` is the key under `gates:` in the site file, and `measures` says in words what was observed."""

    name: str
    measures: str
    expected: str
    observed: float
    passed: bool
    advice: str
    detail: str | None = None
    predicate: str | None = None

    @property
    def key(self) -> str:
        """Tells a check from the same one of another predicate."""
        return self.name if self.predicate is None else f"{self.name}: {self.predicate}"

    def explain(self) -> str:
        seen = f"{self.observed:,.0f}" if self.observed.is_integer() else f"{self.observed:.3g}"
        if self.expected.endswith(f" {seen}") and not self.passed:
            # Rounding would make it look as if the limit was met.
            seen = f"{self.observed:.9g}"
        detail = f" ({self.detail})" if self.detail else ""
        return f"{self.measures}: expected {self.expected}, saw {seen}{detail}. {self.advice}"


class GateOutcome(BaseModel):
    """An `accepted` gate passed on the operator's word, though some of its checks failed."""

    skipped: bool = False
    passed: bool = True
    accepted: bool = False
    checks: list[CheckResult] = []
    seconds: float = 0


class RunRecord(BaseModel):
    """`settings` are the site's as the run began, and `base` is the version that was current then.

    A run that was killed stays `running`. `waived` has the keys of the checks that the operator accepted.
    A run that is held before its extract stage has that stage's file all the same, and its outcome in `preview`.
    """

    site: str
    run_id: str
    options: RunOptions
    settings: dict[str, Any]
    base: int | None
    started_at: datetime
    updated_at: datetime
    status: Literal["running", "published", "unchanged", "skipped", "held", "failed"] = "running"
    error: str | None = None
    stages: dict[str, StageOutcome] = {}
    gates: dict[str, GateOutcome] = {}
    waived: list[str] = []
    preview: StageOutcome | None = None

    @property
    def folder(self) -> str:
        return run_folder(self.site, self.run_id)

    @property
    def funnel(self) -> dict[str, int]:
        """From pages to published facts, as far as the run got."""
        counts = {stage: outcome.counts for stage, outcome in self.stages.items()}
        return {name: counts[stage][name] for stage, name in _FUNNEL if name in counts.get(stage, ())}

    @property
    def is_replay(self) -> bool:
        return "replay" in self.stages["crawl"].counts

    def ran(self, stage: str) -> bool:
        return stage in self.stages and not self.stages[stage].skipped

    def has_file(self, stage: str) -> bool:
        return self.ran(stage) or (stage == "extract" and self.preview is not None)

    def file_key(self, stage: str) -> str:
        return f"{self.folder}/{stage}.duckdb"

    def validations_key(self, stage: str) -> str:
        return f"{self.folder}/{stage}.validations.json"

    def forget_after(self, stage: str) -> None:
        self.preview = None
        for later in STAGES[STAGES.index(stage) + 1 :]:
            self.stages.pop(later, None)
            self.gates.pop(later, None)

    def save(self, store: Store) -> None:
        self.updated_at = utc_now()
        store.write(f"{self.folder}.json", self.model_dump_json(indent=1).encode())


def describe_change(counts: Mapping[str, int]) -> str:
    """From the publish stage's counts."""
    change = f"{counts['added']:,} added, {counts['retired']:,} retired"
    if "renamed" in counts:
        change += f", {counts['renamed']:,} renamed"
    if "backdated" in counts or "ended" in counts:
        change += f"; in the past, {counts.get('backdated', 0):,} added and {counts.get('ended', 0):,} ended"
    return change


def new_run_id() -> str:
    return f"{utc_now():%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"


def run_folder(site: str, run_id: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "-", run_id)[:120]
    if plain != run_id or not plain:
        plain += "-" + hashlib.sha256(run_id.encode()).hexdigest()[:8]
    return f"{site_folder(site)}/runs/{plain}"


def _read_record(store: Store, key: str) -> RunRecord:
    try:
        return RunRecord.model_validate_json(store.read(key))
    except ValidationError:
        raise DamagedFileError(store, key, "Delete it, and start a new run. No published fact depends on it.") from None


def read_run(store: Store, site: str, run_id: str) -> RunRecord:
    try:
        return _read_record(store, f"{run_folder(site, run_id)}.json")
    except MissingObjectError:
        raise InputError(f"Site {site} has no run {run_id} in the store {store}. It may have been pruned.") from None


def fail_run(store: Store, site: str, run_id: str, reason: str, source: str | None = None) -> None:
    """For a run that could not record its own end, as when its worker died. With `source`, also for one not begun."""
    try:
        record = read_run(store, site, run_id)
    except DamagedFileError:
        return
    except InputError:
        if source is None:
            return
        store.prepare_to_write()
        begun = {"options": RunOptions(), "settings": {"source": source}, "base": None, "started_at": utc_now()}
        record = RunRecord.model_validate({"site": site, "run_id": run_id, "updated_at": utc_now(), **begun})
    if record.status == "running":
        record.status, record.error = "failed", reason
        record.save(store)


def list_runs(store: Store, site: str, limit: int | None = None) -> list[RunRecord]:
    """The runs that were active last, newest first."""
    try:
        entries = store.entries(f"{site_folder(site)}/runs", recursive=False)
    except MissingObjectError:
        return []
    records = []
    for entry in sorted(entries, key=lambda entry: entry.modified, reverse=True)[:limit]:
        try:
            with suppress(MissingObjectError):
                records.append(_read_record(store, entry.key))
        except DamagedFileError as error:
            log.warning("%s", error)
    return sorted(records, key=lambda record: record.started_at, reverse=True)
