"""Extract: the facts of every page read. Only pages that changed, or whose model or rules did, are parsed."""

import json
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa

from openceres._wording import count
from openceres.extract.evidence.correcting import Taught
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.items import PRODUCT_NAME, PURCHASE_LINK
from openceres.hints.pointers import SUBJECT
from openceres.page.relations import IDENTIFIERS
from openceres.page.text import label_key
from openceres.pipeline.extraction import Extracted, SiteExtractor, list_extractor, recipe
from openceres.pipeline.memory import return_freed_memory
from openceres.pipeline.pool import Batch, ExtractionPool
from openceres.pipeline.predicate_rules import Place, Rules
from openceres.pipeline.published import left_out_types, published_labels
from openceres.pipeline.run import Run
from openceres.pipeline.stages.cards import drop_second_copies
from openceres.pipeline.stages.mending import Mender, store_extracted
from openceres.pipeline.teaching import Tutor
from openceres.pipeline.workers import Worker, worker_count
from openceres.site.settings import Holder, Site
from openceres.store.database import (
    AMPLE_MEMORY,
    LITTLE_MEMORY,
    Connection,
    attach,
    dicts,
    empty_cache,
    insert,
    limit_memory,
    run_script,
    scalar,
    schema_of,
)
from openceres.store.model import StoredModel
from openceres.store.runs import RunRecord, StageOutcome, read_run

# Starting a worker costs about as much as extracting this much.
PAGES_PER_WORKER = 150
BYTES_PER_WORKER = 20 * 2**20

_BATCH_PAGES = 32
_BATCH_BYTES = 4 * 2**20
_BATCH_SECONDS = 600
_FLUSH_FACTS = 30_000
# The published records and unlabelled values whose place a newly taught label has taken.
_TAKEN_IN = """
    INSERT INTO ruled_out
    SELECT DISTINCT old.id FROM old_spans AS old JOIN facts USING (page)
    WHERE until IS NULL AND (old.record IS NOT NULL OR old.basis <> 'label')
        AND facts.label IN (SELECT unnest(?::VARCHAR[])) AND contains(facts.object, old.object)"""
_PLACE = "section, holder(item, record), page_type"


def run_stage(run: Run) -> StageOutcome:
    run.release()
    reviewed = _review(run)
    site, model = run.site, run.model()
    taught, notices = _teach(run)
    notices += reviewed
    learned = ["propagate"] if run.record.ran("propagate") else []
    with run.write("extract", "crawl", *learned) as db:
        run.view_base(db, "crawl")
        run_script(db, "stages/record_names")
        run_script(db, "places")
        run_script(db, "page_paths")
        lists = list_extractor(site, run.home.root)
        rules, kept = _extract_all(run, db, model, taught, lists)
        notices += [*kept, *_unmet_page_types(db, site, model)]
        return_freed_memory()
        copies = drop_second_copies(db) if site.kind == "auto" else 0
        if site.method == "full":
            run_script(db, "stages/extract_empty_tabs")
        run_script(db, "stages/extract_settle", standard=site.method == "full", identifiers=sorted(IDENTIFIERS))
        if learned:
            run_script(db, "stages/extract_origins")
        _keep_published_ids(run, db, rules, taught)
        _note_baseline(run, db, lists.model_id if lists else None, taught, rules)
        _note_taught(run, db, taught)
        if run.options.accept_held and run.options.held_run:
            _compare_with_shown(run, db, read_run(run.store, site.name, run.options.held_run))
        return _outcome(run, db, notices, copies)


def _unmet_page_types(db: Connection, site: Site, model: StoredModel | None) -> Iterator[str]:
    if site.page_types.keep or site.page_types.rename:
        learned = [own["name"] for own in model.data.get("page_types", ())] if model and model.data else []
        yield from site.page_types.unmet(learned, scalar(db, "SELECT list(DISTINCT page_type) FROM facts") or ())


def _review(run: Run) -> list[str]:
    """A run that is accepted must give what its preview showed, so neither asks the reviewer."""
    if not run.site.reviewer or run.is_preview or run.options.accept_held or run.record.is_replay:
        return []
    from openceres.pipeline.review.reviewer import consult

    return consult(run, run.site.reviewer)


def _teach(run: Run) -> tuple[Taught, list[str]]:
    if not run.site.pointers:
        return {}, []
    with run.read("crawl") as crawled:
        run.view_base(crawled)
        tutor = Tutor(run, crawled)
        return tutor.teach(run.site.pointers), tutor.notices


def _extract_all(
    run: Run, db: Connection, model: StoredModel | None, taught: Taught, lists: ListExtractor | None
) -> tuple[Rules, list[str]]:
    """A label that turns up only now may change what a rule of the site file means. Then all is extracted again."""
    rules = Rules(run.site.predicates, [*published_labels(db), *(run.base.ruled_labels if run.base else ())])
    while True:
        made_with = recipe(run.site, model, lists, taught, rules)
        run_script(db, "stages/extract_reuse", recipe=made_with, reextract=run.options.reextract)
        limit_memory(db, LITTLE_MEMORY)
        met, misfits = _extract_the_rest(run, db, model, taught, rules)
        limit_memory(db, AMPLE_MEMORY)
        assumed, rules = rules, Rules(run.site.predicates, rules.labels | met)
        if rules.reading == assumed.reading:
            insert(db, "ruled_labels", [(label,) for label in sorted(rules.labels)])
            return rules, _mend(run, db, model, taught, rules, misfits)
        db.execute("TRUNCATE facts; TRUNCATE pages; TRUNCATE failed; TRUNCATE taught_pages")


def _mend(
    run: Run, db: Connection, model: StoredModel | None, taught: Taught, rules: Rules, misfits: list[str]
) -> list[str]:
    if not (misfits or run.base) or not scalar(db, "SELECT EXISTS (FROM pages WHERE NOT reused)"):
        return []
    if misfits:
        # The model needs the room that the facts have taken.
        empty_cache(db)
        return_freed_memory()
    extractor = SiteExtractor(*_extractor_arguments(run, model, taught, rules))
    return Mender(run, db, extractor, extractor.wrapper, misfits, taught).mend() if extractor.wrapper else []


def _extractor_arguments(
    run: Run, model: StoredModel | None, taught: Taught, rules: Rules
) -> tuple[Site, StoredModel | None, Path, Taught, Iterable[str]]:
    """The extractor needs the site's name only for ids."""
    return run.site.model_copy(update={"name": run.id_name}), model, run.home.root, taught, rules.labels


def _extract_the_rest(
    run: Run, db: Connection, model: StoredModel | None, taught: Taught, rules: Rules
) -> tuple[set[str], list[str]]:
    """Gives the labels that the rules concern, and the pages that failed a guard."""
    columns = "page, id_name, url, charset, snapshot, pack, start, length, size"
    unread = "crawl.stored_pages ANTI JOIN pages USING (page)"
    todo = db.sql(f"SELECT {columns} FROM {unread} ORDER BY pack, start, page")
    pages = todo.to_arrow_table()
    if not len(pages):
        return set(), []
    done, waiting, labels, misfits = 0, Extracted(), set[str](), []
    facts: list[pa.Table] = []
    with closing(_results(run, pages, model, taught, rules, schema_of(db, "facts"))) as results:
        for result in results:
            done += len(result.pages) + len(result.failed)
            run.progress(done, len(pages))
            waiting.pages += result.pages
            waiting.failed += result.failed
            waiting.taught_pages += result.taught_pages
            labels |= result.ruled_labels
            misfits += result.misfits
            facts += [result.facts] if result.facts else []
            if done == len(pages) or len(waiting.pages) + sum(map(len, facts)) >= _FLUSH_FACTS:
                waiting.facts = pa.concat_tables(facts) if facts else None
                store_extracted(db, waiting)
                facts, waiting = [], Extracted()
    return labels, misfits


def _results(
    run: Run, pages: pa.Table, model: StoredModel | None, taught: Taught, rules: Rules, schema: pa.Schema
) -> Generator[Extracted, None, None]:
    arguments = _extractor_arguments(run, model, taught, rules)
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


def _keep_published_ids(run: Run, db: Connection, rules: Rules, taught: Taught) -> None:
    if run.base:
        db.execute("CREATE TEMP TABLE predicates (label VARCHAR, name VARCHAR)")
        insert(db, "predicates", [(label, rules.predicate(label)) for label in published_labels(db)])
        db.execute("CREATE TEMP TABLE placed_predicates (place UBIGINT, name VARCHAR)")
        if run.site.predicates.names:
            key = "place_of(label, section, item, record, page_type)"
            rows = db.execute(f"SELECT DISTINCT {key}, label, {_PLACE} FROM old_spans").fetchall()
            names = [(place, rules.names(label, _place(run.site, *at))[0]) for place, label, *at in rows]
            insert(db, "placed_predicates", names)
        run_script(db, "stages/extract_ids", new_subjects=SUBJECT in _retaught(run, taught))


def _compare_with_shown(run: Run, db: Connection, held: RunRecord) -> None:
    if held.has_file("extract"):
        attach(db, "shown", run.store.local_copy(held.file_key("extract")))
        run_script(db, "stages/extract_accepted")


def _note_baseline(run: Run, db: Connection, list_model: str | None, taught: Taught, rules: Rules) -> None:
    site = run.site
    labels = [row[0] for row in db.execute("SELECT DISTINCT label FROM old_spans WHERE until IS NULL").fetchall()]
    dropped = sorted({label for label in (*labels, PRODUCT_NAME, PURCHASE_LINK) if rules.predicate(label) is None})
    retaught = _retaught(run, taught)
    keys = set(map(label_key, retaught))
    replaced = [label for label in labels if keys & {label_key(label), label_key(rules.predicate(label) or label)}]
    comparable = run.base is not None and run.base.approach == site.approach and not run.record.is_replay
    if comparable:
        settings: dict[str, object] = {"threshold": site.threshold, **site.extract.model_dump()}
        settings |= {"dropped": dropped + replaced, "new_subjects": SUBJECT in retaught}
        # A taught group takes the place of learned records, and its own go when it does.
        entries = (own.get(name, {}) for own in (taught, run.base.taught if run.base else {}) for name in retaught)
        settings["records"] = site.extract.records and all(entry.get("scope") != "group" for entry in entries)
        settings["left_out_types"] = left_out_types(db, site)
        insert(db, "ruled_out", list(_ruled_out(db, rules, site)))
        db.execute(_TAKEN_IN, [sorted(name for name in retaught if taught.get(name, {}).get("scope") == "label")])
        run_script(db, "stages/extract_baseline", list_model=list_model, **settings)
        run_script(db, "stages/extract_values")
    insert(db, "about", [(site.kind, bool(run.base and run.base.facts), dropped)])


def _retaught(run: Run, taught: Taught) -> set[str]:
    """The names that the site file has added, changed or removed since it was published. Their facts may change."""
    before = run.base.taught if run.base else {}

    def state(entry: Mapping[str, object]) -> tuple[object, bool]:
        return entry.get("pointer"), entry.get("rules") == []

    return {name for name in {*before, *taught} if state(before.get(name, {})) != state(taught.get(name, {}))}


def _ruled_out(db: Connection, rules: Rules, site: Site) -> Iterator[tuple[str]]:
    """The published facts that a rule drops by more than their label."""
    if rules.conditions:
        published = db.execute(f"SELECT id, label, object, {_PLACE} FROM old_spans WHERE until IS NULL")
        while rows := published.fetchmany(_FLUSH_FACTS):
            yield from ((fact,) for fact, label, value, *at in rows if rules.drops(label, value, _place(site, *at)))


def _place(site: Site, section: list[str] | None, of: Holder, page_type: str | None) -> Place:
    return Place(section or (), of, site.page_types.names_of(page_type or ""))


def _note_taught(run: Run, db: Connection, taught: Taught) -> None:
    retaught = _retaught(run, taught)
    for name, entry in taught.items():
        selector = entry["pointer"].get("css") or entry["pointer"].get("xpath")
        insert(db, "taught", [(name, selector, json.dumps(entry), name in retaught, None, None)])
    if taught and not run.record.is_replay:
        run_script(db, "stages/extract_taught")


def _outcome(run: Run, db: Connection, notices: list[str], copies: int) -> StageOutcome:
    [counts] = dicts(
        db,
        """SELECT (SELECT count(*) FROM facts) AS triples, count(*) FILTER (NOT reused) AS extracted,
            (SELECT count(DISTINCT (page, record)) FROM facts WHERE record IS NOT NULL) AS records,
            count(*) FILTER (reused) AS reused, (SELECT count(*) FROM failed) AS failed,
            count(*) FILTER (kind = 'detail') AS detail_pages, count(*) FILTER (kind = 'list') AS list_pages,
            count(*) FILTER (kind = 'other') AS other_pages
        FROM pages""",
    )
    if counts["failed"]:
        example = scalar(db, "SELECT min(page || ': ' || reason) FROM failed")
        notices.append(f"{count(counts['failed'], 'page')} could not be read and keep their facts, such as {example}")
    if run.site.kind == "list" and not counts["list_pages"] + counts["detail_pages"]:
        notices.append("No page is a product list. If that is wrong, give selectors under `lists` in the site file.")
    summary = (
        f"{count(counts['triples'], 'triple')} from {count(counts['detail_pages'] + counts['list_pages'], 'page')}"
    )
    if counts["other_pages"]:
        summary += f", none from {counts['other_pages']:,}"
    if counts["records"]:
        summary += f"; they include the cells of {count(counts['records'], 'record')}"
    if copies:
        summary += f"; {count(copies, 'card')} left to their own pages"
    if counts["reused"]:
        summary += f"; {counts['reused']:,} unchanged and not parsed"
    return StageOutcome(summary=summary, counts=counts, notices=notices)
