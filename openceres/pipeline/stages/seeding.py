"""A run's seeds: those of its file, and for a method that takes them, those that other sites have published."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from openceres.extract.seed_index import Seed
from openceres.kb.file import attach_kb
from openceres.kb.reading import catch_up
from openceres.pipeline.methods import TRAITS
from openceres.pipeline.run import Run
from openceres.store.database import Connection, run_script, scalar

_MOST_FROM_THE_KB = 200_000


def has_known_subjects(run: Run) -> bool:
    with _seed_views(run) as db:
        return bool(scalar(db, "SELECT EXISTS (FROM seeds) OR EXISTS (FROM kb_seeds)"))


def known_subjects(run: Run, names: Iterable[str]) -> set[str]:
    with _seed_views(run, names) as db:
        return {name for (name,) in db.execute("SELECT name FROM known_names").fetchall()}


def seeds_for(run: Run, topics: Sequence[Mapping[str, Any]]) -> Iterator[Seed]:
    """The KB may hold many millions of facts, so only those about the sample's topics are taken."""
    with _seed_views(run, {name for topic in topics for name in topic["names"]}) as db:
        yield from _seeds(db, "SELECT *, 'file' FROM seeds ORDER BY ALL")
        yield from _seeds(db, f"SELECT *, 'kb' FROM named_kb_seeds ORDER BY ALL LIMIT {_MOST_FROM_THE_KB}")


def _seeds(db: Connection, query: str) -> Iterator[Seed]:
    result = db.execute(query)
    while rows := result.fetchmany(50_000):
        yield from map(Seed._make, rows)


@contextmanager
def _seed_views(run: Run, names: Iterable[str] = ()) -> Iterator[Connection]:
    borrows = TRAITS[run.site.method].borrows_seeds and run.site.kb_seeds
    with run.read("crawl") as db:
        db.register("names", pa.table({"name": pa.array(names, pa.string())}))
        if borrows and run.keep("kb", lambda: catch_up(run.home)):
            attach_kb(db, "knowledge", run.home.kb_path)
            run_script(db, "stages/align_published")
        else:
            db.execute("CREATE TEMP TABLE published (site TEXT, subject TEXT, relation TEXT, object TEXT)")
            db.execute("CREATE TEMP VIEW subjects_like_names AS SELECT subject FROM published")
        run_script(db, "stages/align_seeds", site=run.site.name)
        yield db
