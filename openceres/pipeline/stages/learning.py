"""Candidates, align, propagate and train: each calls the method's step of that name, and stores its rows."""

import json
from collections import Counter, UserList, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice

from openceres._wording import count
from openceres.extract.method import (
    Alignment,
    Candidates,
    CandidateSlot,
    Example,
    Method,
    Pair,
    SamplePage,
    Topic,
    Trial,
)
from openceres.extract.rows import confident
from openceres.extract.seed_index import SeedIndex
from openceres.page.box import Box
from openceres.pipeline.methods import TRAITS, load_method
from openceres.pipeline.predicate_rules import is_wanted
from openceres.pipeline.published import binds, with_evidence
from openceres.pipeline.run import Run
from openceres.pipeline.stages.seeding import seeds_for
from openceres.store.database import Connection, dicts, insert, scalar
from openceres.store.model import StoredModel, fingerprint
from openceres.store.runs import StageOutcome

_CHECKED_PAGES = 20
_NAMED_PARTS, _NAMED_COLUMNS = 6, 20


def candidates(run: Run) -> StageOutcome:
    found = _method(run).candidates(_sample(run))
    pairs = found.pairs
    with _output(run, "candidates", len(pairs) < len(_sample(run)) and _has_unlabelled_facts(run, found)) as db:
        rows = ((p.id, p.page, p.label, p.value, p.label_field, p.value_field, p.slot, p.features) for p in pairs)
        insert(db, "pairs", rows)
        insert(db, "slots", found.slots)
        insert(db, "template", [(json.dumps(found.template),)])
    run.keep("candidates", lambda: found)
    return StageOutcome(summary=count(len(pairs), "candidate pair"), counts={"candidates": len(pairs)})


def align(run: Run) -> StageOutcome:
    pairs = _candidates(run).pairs
    found = _method(run).align(_sample(run), _candidates(run), _seeds(run))
    with _output(run, "align", not found.labels and _has_unlabelled_facts(run, _candidates(run))) as db:
        insert(db, "topics", ((topic.page, topic.subject, topic.field) for topic in found.topics))
        _insert_labels(db, found.labels, pairs)
    return StageOutcome(
        summary=f"{count(len(found.topics), 'topic')}, {_describe(found.labels)}",
        counts={"topics": len(found.topics), "seed_labels": len(found.labels)},
    )


def propagate(run: Run) -> StageOutcome:
    found, alignment = _candidates(run), Alignment(_topics(run), _labels(run, "align"))
    pairs = found.pairs
    labels = _method(run).propagate(_sample(run), found, alignment) if _can_learn(run, alignment.labels) else []
    with _output(run, "propagate", not labels and _has_unlabelled_facts(run, found)) as db:
        _insert_labels(db, labels, pairs)
        # A text node with both a label and a value is two fields, or a page of such lines would look runaway.
        split = {(pair.page, pair.label_field) for pair in (pairs[label.pair] for label in labels)}
        db.execute("UPDATE about SET fields = fields + ?", [len(split)])
    return StageOutcome(summary=_describe(labels), counts={"labels": len(labels)})


def train(run: Run) -> StageOutcome:
    labels = _labels(run, "propagate")
    data, trial, left_out = None, Trial(), list[str]()
    relations = {label.relation for label in labels}
    if _can_learn(run, labels):
        trained = _method(run).train(_sample(run), _candidates(run), _topics(run), labels, _seeds(run))
        data, trial, left_out = trained.model, trained.trial, list(trained.left_out)
        relations |= {fact.relation for fact in trained.facts}
    with run.read("render") as db:
        [about] = dicts(db, "FROM about")
    odd_labels = {*about["odd_labels"], *(run.base_model.odd_labels if run.base_model else ())}
    if data is not None:
        extractor = _method(run).extractor(data)
        odd_labels.update(*(extractor.unfamiliar_labels(entry.page) for entry in islice(_sample(run), _CHECKED_PAGES)))
    model = StoredModel(
        id=f"{run.site.method}-{fingerprint(data)}",
        inputs=run.learning_inputs,
        site_pages=about["site_pages"],
        templates=json.loads(about["templates"]),
        odd_labels=sorted(odd_labels),
        data=data,
    )
    with _output(run, "train") as db:
        insert(
            db, "model", [(model.id, trial.held_out, trial.agreed, model.to_json(), trial.boilerplate, trial.leaked)]
        )
    summary = "nothing to learn" if data is None else f"model {model.id}"
    if trial.held_out:
        summary += f" finds {trial.agreed:,} of {count(trial.held_out, 'known fact')} on withheld pages"
    if left_out:
        summary += f"; it leaves out {count(len(left_out), 'varying part')}: {', '.join(left_out[:_NAMED_PARTS])}"
        summary += ", …" if len(left_out) > _NAMED_PARTS else ""
    counts = {"held_out": trial.held_out, "agreed": trial.agreed, "left_out": len(left_out)}
    return StageOutcome(summary=summary, counts=counts, notices=_unmatched_seeds(run, relations))


def _unmatched_seeds(run: Run, relations: Collection[str | None]) -> list[str]:
    columns = {seed.predicate for seed in _seeds(run).all() if seed.source == "file"} if run.site.seeds else set()
    if not (unmatched := sorted(columns.difference(relations))):
        return []
    if len(unmatched) == len(columns):
        return ["No seed was found on the sample pages, so the seeds did not help. Check that they overlap."]
    named = ", ".join(unmatched[:_NAMED_COLUMNS]) + (", …" if len(unmatched) > _NAMED_COLUMNS else "")
    return [
        f"{count(len(unmatched), 'seed column')} matched nothing on the sample pages: {named}. "
        "Check that the pages show those values as the seeds give them."
    ]


def _can_learn(run: Run, labels: Sequence[Example]) -> bool:
    return bool(labels) or not TRAITS[run.site.method].needs_labels


def _has_unlabelled_facts(run: Run, found: Candidates) -> bool:
    """A site may have no labelled fact, and still declared data, bare values, records or listings."""

    def look() -> bool:
        from openceres.extract.learn.judging import judged_marks

        # Inducing a wrapper takes seconds, and what the model marks on most pages leaves no doubt.
        marked = [confident(own.facts, run.site.threshold) for own in judged_marks(found, [])]
        if 2 * sum(any(is_wanted(fact, run.site.extract) for fact in own) for own in marked) > len(marked):
            return True
        facts = _method(run).train(_sample(run), found, [], [], SeedIndex()).facts
        return any(is_wanted(fact, run.site.extract) for fact in facts)

    return run.site.method == "full" and run.keep("has_unlabelled_facts", look)


def _describe(labels: Sequence[Example]) -> str:
    origins = ", ".join(f"{n:,} from {origin}" for origin, n in Counter(label.origin for label in labels).most_common())
    return count(len(labels), "label") + (f" ({origins})" if origins else "")


@contextmanager
def _output(run: Run, stage: str, needs_no_labels: bool = False) -> Iterator[Connection]:
    with run.write(stage, "render") as db:
        optional = needs_no_labels or scalar(db, "SELECT list_pages > 0 FROM render.about")
        db.execute("INSERT INTO about SELECT count(*), sum(fields), ? OR count(*) < 3 FROM render.sample", [optional])
        yield db


def _insert_labels(db: Connection, labels: Sequence[Example], pairs: Sequence[Pair]) -> None:
    labelled = ((label, pairs[label.pair]) for label in labels)
    rows = ((x.pair, x.origin, x.score, x.relation, p.page, p.label, p.value, p.value_field) for x, p in labelled)
    insert(db, "labels", rows)


def _method(run: Run) -> Method:
    earlier = run.base_model.data if run.base_model and binds(run) else None
    return run.keep("method", lambda: load_method(run.site, earlier))


def _seeds(run: Run) -> SeedIndex:
    return run.keep("seeds", lambda: SeedIndex(seeds_for(run, _candidates(run).template.get("topics", ()))))


class _LazySample(UserList[SamplePage]):
    """Parses the pages when a method first looks at them. The full method's middle steps never do."""

    def __init__(self, load: Callable[[], list[SamplePage]]) -> None:
        self._load = load

    @cached_property
    def data(self) -> list[SamplePage]:  # type: ignore[override]
        return self._load()


def _sample(run: Run) -> Sequence[SamplePage]:
    def load() -> list[SamplePage]:
        boxes: dict[str, dict[int, Box]] = defaultdict(dict)
        with run.read("render") as db:
            for name, field, *box in db.execute("FROM boxes").fetchall():
                boxes[name][field] = Box(*box)
            sample = db.execute("SELECT page, template, rendered FROM sample").fetchall()
        with run.read("crawl") as db:
            rows = dicts(db, "FROM stored_pages WHERE page IN (SELECT unnest(?))", [[row[0] for row in sample]])
        stored = {row["page"]: row for row in rows}
        return with_evidence(
            run,
            [
                SamplePage(run.packs.page(stored[name]), template, boxes[name] if rendered else None)
                for name, template, rendered in sample
            ],
        )

    return run.keep("sample", lambda: _LazySample(load))


def _candidates(run: Run) -> Candidates:
    def load() -> Candidates:
        with run.read("candidates") as db:
            rows = db.execute("FROM pairs ORDER BY id").fetchall()
            slots = db.execute("FROM slots ORDER BY id").fetchall()
            template = json.loads(scalar(db, "FROM template"))
        pairs = [Pair(*row[:-1], features=tuple(row[-1])) for row in rows]  # type: ignore[misc]
        return Candidates(pairs, list(map(CandidateSlot._make, slots)), template)

    return run.keep("candidates", load)


def _topics(run: Run) -> list[Topic]:
    with run.read("align") as db:
        return [Topic(*row) for row in db.execute("FROM topics").fetchall()]


def _labels(run: Run, stage: str) -> list[Example]:
    with run.read(stage) as db:
        return [Example(*row) for row in db.execute("SELECT pair, origin, score, relation FROM labels").fetchall()]
