"""Extract: the facts of every page read. Only pages that changed, or whose model or rules did, are parsed."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

import pyarrow as pa

from openceres._wording import count
from openceres.extract.roundups.items import PRODUCT_NAME, PURCHASE_LINK
from openceres.page.relations import IDENTIFIERS
from openceres.pipeline.extraction import Extracted, Rules, SiteExtractor, list_extractor, recipe
from openceres.pipeline.pool import Batch, ExtractionPool
from openceres.pipeline.run import Run
from openceres.pipeline.workers import Worker, worker_count
from openceres.store.database import (
    AMPLE_MEMORY,
    LITTLE_MEMORY,
    Connection,
    dicts,
    insert,
    insert_arrow,
    limit_memory,
    run_script,
    scalar,
    schema_of,
)
from openceres.store.model import StoredModel
from openceres.store.runs import StageOutcome

# Starting a worker costs about as much as extracting this much.
PAGES_PER_WORKER = 150
BYTES_PER_WORKER = 20 * 2**20

_BATCH_PAGES = 32
_BATCH_BYTES = 4 * 2**20
_BATCH_SECONDS = 600
_FLUSH_FACTS = 30_000


def run_stage(run: Run) -> StageOutcome:
    run.release()
    site, model = run.site, run.model()
    learned = ["propagate"] if run.record.ran("propagate") else []
    with run.write("extract", "crawl", *learned) as db:
        run.view_base(db, "crawl")
        lists = list_extractor(site, run.home.root)
        run_script(db, "stages/extract_reuse", recipe=recipe(site, model, lists), reextract=run.options.reextract)
        limit_memory(db, LITTLE_MEMORY)
        _extract_the_rest(run, db, model)
        limit_memory(db, AMPLE_MEMORY)
        run_script(db, "stages/extract_settle", standard=site.method == "full", identifiers=sorted(IDENTIFIERS))
        if learned:
            run_script(db, "stages/extract_origins")
        _note_baseline(run, db, lists.model_id if lists else None)
        return _outcome(run, db)


def _extract_the_rest(run: Run, db: Connection, model: StoredModel | None) -> None:
    columns = "page, id_name, url, charset, snapshot, pack, start, length, size"
    unread = "upgraded_pages('crawl.stored_pages') ANTI JOIN pages USING (page)"
    todo = db.sql(f"SELECT {columns} FROM {unread} ORDER BY pack, start, page")
    pages = todo.to_arrow_table()
    if not len(pages):
        return
    done, waiting = 0, Extracted()
    facts: list[pa.Table] = []
    with closing(_results(run, pages, model, schema_of(db, "facts"))) as results:
        for result in results:
            done += len(result.pages) + len(result.failed)
            run.progress(done, len(pages))
            waiting.pages += result.pages
            waiting.failed += result.failed
            facts += [result.facts] if result.facts else []
            if done == len(pages) or len(waiting.pages) + sum(map(len, facts)) >= _FLUSH_FACTS:
                if facts:
                    insert_arrow(db, "facts", pa.concat_tables(facts))
                insert(db, "pages", waiting.pages)
                insert(db, "failed", waiting.failed)
                facts, waiting = [], Extracted()


def _results(
    run: Run, pages: pa.Table, model: StoredModel | None, schema: pa.Schema
) -> Generator[Extracted, None, None]:
    # The extractor needs the name only for ids.
    arguments = run.site.model_copy(update={"name": run.id_name}), model, run.home.root
    worth = max(len(pages) // PAGES_PER_WORKER, sum(pages["size"].to_pylist()) // BYTES_PER_WORKER)
    if workers := min(worth, worker_count()):
        start = partial(Worker, SiteExtractor, *arguments, time_limit=_BATCH_SECONDS)
        yield from ExtractionPool(start, workers, schema).map(_batches(run, pages))
    else:
        extractor = SiteExtractor(*arguments)
        yield from (extractor(batch, schema) for batch in _batches(run, pages))


def _batches(run: Run, pages: pa.Table) -> Iterator[Batch]:
    batch, size = [], 0
    for chunk in pages.to_batches(1_000):
        for stored in chunk.to_pylist():
            batch.append((stored, run.packs.frame(stored)))
            size += stored["size"]
            if len(batch) == _BATCH_PAGES or size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _note_baseline(run: Run, db: Connection, list_model: str | None) -> None:
    site, rules = run.site, Rules(run.site.predicates)
    labels = [row[0] for row in db.execute("SELECT DISTINCT label FROM old_spans WHERE until IS NULL").fetchall()]
    dropped = sorted({label for label in (*labels, PRODUCT_NAME, PURCHASE_LINK) if rules.predicate(label) is None})
    comparable = run.base is not None and run.base.approach == site.approach and not run.record.is_replay
    if comparable:
        settings = {"threshold": site.threshold, **site.extract.model_dump()}
        run_script(db, "stages/extract_baseline", dropped=dropped, list_model=list_model, **settings)
        run_script(db, "stages/extract_values")
    insert(db, "about", [(site.kind, bool(run.base and run.base.facts), dropped)])


def _outcome(run: Run, db: Connection) -> StageOutcome:
    [counts] = dicts(
        db,
        """SELECT (SELECT count(*) FROM facts) AS triples, count(*) FILTER (NOT reused) AS extracted,
            (SELECT count(DISTINCT (page, record)) FROM facts WHERE record IS NOT NULL) AS records,
            count(*) FILTER (reused) AS reused, (SELECT count(*) FROM failed) AS failed,
            count(*) FILTER (kind = 'detail') AS detail_pages, count(*) FILTER (kind = 'list') AS list_pages,
            count(*) FILTER (kind = 'other') AS other_pages
        FROM pages""",
    )
    notices = []
    if counts["failed"]:
        example = scalar(db, "SELECT min(page || ': ' || reason) FROM failed")
        notices.append(f"{count(counts['failed'], 'page')} could not be read and keep their facts, such as {example}")
    if run.site.kind == "list" and not counts["list_pages"]:
        notices.append("No page is a product list. If that is wrong, give selectors under `lists` in the site file.")
    summary = (
        f"{count(counts['triples'], 'triple')} from {count(counts['detail_pages'] + counts['list_pages'], 'page')}"
    )
    if counts["other_pages"]:
        summary += f", none from {counts['other_pages']:,}"
    if counts["records"]:
        summary += f"; they include the cells of {count(counts['records'], 'record')}"
    if counts["reused"]:
        summary += f"; {counts['reused']:,} unchanged and not parsed"
    return StageOutcome(summary=summary, counts=counts, notices=notices)
