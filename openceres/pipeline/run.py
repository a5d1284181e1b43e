"""A stage's way to its inputs and its output, all of which lie in the store."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from openceres._logs import Pulse, get_logger
from openceres._wording import pages_done
from openceres.errors import InputError
from openceres.pipeline.memory import return_freed_memory
from openceres.site.home import Home
from openceres.site.settings import Site
from openceres.store.database import Connection, attach, connect, run_script, scalar
from openceres.store.model import StoredModel, fingerprint
from openceres.store.packs import PackReader
from openceres.store.runs import RunRecord
from openceres.store.sites import free_id_name
from openceres.store.version_views import follow_moves, view_version
from openceres.store.versions import Version, read_version

T = TypeVar("T")

log = get_logger(__name__)

_MANY_PAGES = 1000
_BETWEEN_UPDATES = 0.05


class Run:
    """One process may take a run through many stages, or just one. `watch` is told the work done and its total."""

    def __init__(self, home: Home, site: Site, record: RunRecord, is_preview: bool = False) -> None:
        self.is_preview = is_preview
        self.may_render = site.render and not is_preview
        self.home = home
        self.store = home.store
        self.site = site
        self.record = record
        self.options = record.options
        self.packs = PackReader(self.store, site.name)
        self.watch: Callable[[int, int | None], None] = lambda done, total: None
        self._pulse, self._watched_at = Pulse(), -inf
        self._kept: dict[str, Any] = {}

    @cached_property
    def base(self) -> Version | None:
        """The version that was current when the run began."""
        return None if self.record.base is None else read_version(self.store, self.site.name, self.record.base)

    @cached_property
    def id_name(self) -> str:
        """The site's name in its facts' ids."""
        return self.base.id_name if self.base else free_id_name(self.store, self.site.name)

    @cached_property
    def base_model(self) -> StoredModel | None:
        return StoredModel.from_json(self.store.read(self.base.model_key)) if self.base and self.base.model else None

    def view_base(self, db: Connection, crawl: str = "") -> None:
        """Shows the base version, with the pages that moved under their new names.

        `db` is the crawl file, or has it attached as `crawl`.
        """
        view_version(db, self.store, self.base)
        follow_moves(db, f"{crawl}.pages" if crawl else "pages")

    def model(self) -> StoredModel | None:
        """The model to extract with: this run's if it learned one."""
        if self.record.ran("train"):
            with self.read("train") as db:
                return StoredModel.from_json(scalar(db, "SELECT stored FROM model"))
        model, render = self.base_model, self.record.stages.get("render")
        if model is None or model.inputs != self.learning_inputs or model.superseded:
            return None
        return replace(model, misfits=render.misfits) if render else model

    @cached_property
    def learning_inputs(self) -> str:
        with self.read("crawl") as db:
            seeds = scalar(db, "SELECT bit_xor(md5_number(concat_ws(chr(31), subject, predicate, object))) FROM seeds")
        site = self.site
        return fingerprint(site.approach, site.lexicon, site.embedding_model, site.kb_seeds, site.render, seeds)

    def keep(self, name: str, load: Callable[[], T]) -> T:
        """Spares the next stage in this process from loading the same thing from the store again."""
        if name not in self._kept:
            self._kept[name] = load()
        kept: T = self._kept[name]
        return kept

    def release(self) -> None:
        """Frees the sample before extraction."""
        if self._kept:
            self._kept.clear()
            gc.collect()
            return_freed_memory()

    def file(self, stage: str) -> Path:
        if not self.record.ran(stage):
            raise InputError(f"Run {self.record.run_id} of {self.site.name} has no {stage} stage yet. Run that first.")
        return self.store.local_copy(self.record.file_key(stage))

    def read(self, stage: str) -> Connection:
        return connect(self.file(stage), read_only=True)

    def _is_large(self, stage: str) -> bool:
        return stage in ("extract", "publish") and self.record.stages["crawl"].counts.get("pages", 0) > _MANY_PAGES

    def progress(self, done: int, total: int | None) -> None:
        # A display takes longer to update than a saved page to read.
        if done == total or monotonic() > self._watched_at + _BETWEEN_UPDATES:
            self._watched_at = monotonic()
            self.watch(done, total)
        if self._pulse.is_due():
            log.info("%s: %s", self.site.name, pages_done(done, total))

    @contextmanager
    def write(self, stage: str, *inputs: str) -> Iterator[Connection]:
        """The stage's new file, with the files of `inputs` attached by name."""
        with self.home.scratch() as folder:
            file = folder / f"{stage}.duckdb"
            with connect(file, small_blocks=not self._is_large(stage)) as db:
                # The file is written once, and merging its row groups would hold them all in memory.
                db.execute("SET max_vacuum_tasks = 0")
                run_script(db, f"stages/{stage}")
                for name in inputs:
                    attach(db, name, self.file(name))
                yield db
                db.execute("CHECKPOINT")
            self.store.move_in(self.record.file_key(stage), file)
        return_freed_memory()
