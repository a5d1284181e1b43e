"""Candidates, align, propagate and train: each calls the method's step of that name, and stores its rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from openceres._wording import count
from openceres.extract.method import Alignment, Example, Method, Pair, SamplePage, Topic
from openceres.extract.seed_index import SeedIndex
from openceres.page.box import Box
from openceres.pipeline.methods import TRAITS, load_method
from openceres.pipeline.run import Run
from openceres.pipeline.stages.seeding import seeds_for
from openceres.store.database import Connection, dicts, insert, scalar
from openceres.store.model import StoredModel, fingerprint
from openceres.store.runs import StageOutcome

_CHECKED_PAGES = 20


def candidates(run: Run) -> StageOutcome:
    pairs = _method(run).candidates(_sample(run))
    with _output(run, "candidates") as db:
        rows = ((p.id, p.page, p.label, p.value, p.label_field, p.value_field, p.slot, p.features) for p in pairs)
        insert(db, "pairs", rows)
    run.keep("pairs", lambda: pairs)
    return StageOutcome(summary=count(len(pairs), "candidate pair"), counts={"candidates": len(pairs)})


def align(run: Run) -> StageOutcome:
    sample, pairs = _sample(run), _pairs(run)
    found = _method(run).align(sample, pairs, SeedIndex(seeds_for(run, sample))) if pairs else Alignment([], [])
    with _output(run, "align") as db:
        insert(db, "topics", ((topic.page, topic.subject, topic.field) for topic in found.topics))
        _insert_labels(db, found.labels, pairs)
    notices = []
    if run.site.seeds and found.labels and not any(label.relation for label in found.labels):
        notices.append("No seed was found on the sample pages, so the seeds did not help. Check that they overlap.")
    return StageOutcome(
        summary=f"{count(len(found.topics), 'topic')}, {_describe(found.labels)}",
        counts={"topics": len(found.topics), "seed_labels": len(found.labels)},
        notices=notices,
    )


def propagate(run: Run) -> StageOutcome:
    pairs, alignment = _pairs(run), Alignment(_topics(run), _labels(run, "align"))
    labels = _method(run).propagate(_sample(run), pairs, alignment) if _can_learn(run, alignment.labels) else []
    with _output(run, "propagate") as db:
        _insert_labels(db, labels, pairs)
        # A text node with both a label and a value is two fields, or a page of such lines would look runaway.
        split = {(pair.page, pair.value_field) for pair in pairs if pair.label_field == pair.value_field}
        db.execute("UPDATE about SET fields = fields + ?", [len(split)])
    return StageOutcome(summary=_describe(labels), counts={"labels": len(labels)})


def train(run: Run) -> StageOutcome:
    labels = _labels(run, "propagate")
    data, held_out, agreed = None, 0, 0
    if _can_learn(run, labels):
        trained = _method(run).train(_sample(run), _pairs(run), _topics(run), labels)
        data, held_out, agreed = trained.model, trained.held_out, trained.agreed
    with run.read("render") as db:
        [about] = dicts(db, "FROM about")
    odd_labels = {*about["odd_labels"], *(run.base_model.odd_labels if run.base_model else ())}
    if data is not None:
        extractor = _method(run).extractor(data)
        odd_labels.update(*(extractor.unfamiliar_labels(entry.page) for entry in _sample(run)[:_CHECKED_PAGES]))
    model = StoredModel(
        id=f"{run.site.method}-{fingerprint(data)}",
        inputs=run.learning_inputs,
        site_pages=about["site_pages"],
        templates=json.loads(about["templates"]),
        odd_labels=sorted(odd_labels),
        data=data,
    )
    with _output(run, "train") as db:
        insert(db, "model", [(model.id, held_out, agreed, model.to_json())])
    summary = "nothing to learn" if data is None else f"model {model.id}"
    if held_out:
        summary += f" finds {agreed:,} of {count(held_out, 'held-out label')}"
    return StageOutcome(summary=summary, counts={"held_out": held_out, "agreed": agreed})


def _can_learn(run: Run, labels: Sequence[Example]) -> bool:
    return bool(labels if TRAITS[run.site.method].needs_labels else _pairs(run))


def _describe(labels: Sequence[Example]) -> str:
    origins = ", ".join(f"{n:,} from {origin}" for origin, n in Counter(label.origin for label in labels).most_common())
    return count(len(labels), "label") + (f" ({origins})" if origins else "")


@contextmanager
def _output(run: Run, stage: str) -> Iterator[Connection]:
    with run.write(stage, "render") as db:
        optional = scalar(db, "SELECT list_pages > 0 FROM render.about")
        db.execute("INSERT INTO about SELECT count(*), sum(fields), ? OR count(*) < 3 FROM render.sample", [optional])
        yield db


def _insert_labels(db: Connection, labels: Sequence[Example], pairs: Sequence[Pair]) -> None:
    labelled = ((label, pairs[label.pair]) for label in labels)
    rows = ((x.pair, x.origin, x.score, x.relation, p.page, p.label, p.value, p.value_field) for x, p in labelled)
    insert(db, "labels", rows)


def _method(run: Run) -> Method:
    return run.keep("method", lambda: load_method(run.site))


def _sample(run: Run) -> list[SamplePage]:
    def load() -> list[SamplePage]:
        boxes: dict[str, dict[int, Box]] = defaultdict(dict)
        with run.read("render") as db:
            for name, field, *box in db.execute("FROM boxes").fetchall():
                boxes[name][field] = Box(*box)
            sample = db.execute("SELECT page, template, rendered FROM sample").fetchall()
        with run.read("crawl") as db:
            rows = dicts(db, "FROM stored_pages WHERE page IN (SELECT unnest(?))", [[row[0] for row in sample]])
        stored = {row["page"]: row for row in rows}
        return [
            SamplePage(run.packs.page(stored[name]), template, boxes[name] if rendered else None)
            for name, template, rendered in sample
        ]

    return run.keep("sample", load)


def _pairs(run: Run) -> list[Pair]:
    def load() -> list[Pair]:
        with run.read("candidates") as db:
            rows = db.execute("FROM pairs ORDER BY id").fetchall()
        return [Pair(*row[:-1], features=tuple(row[-1])) for row in rows]  # type: ignore[misc]

    return run.keep("pairs", load)


def _topics(run: Run) -> list[Topic]:
    with run.read("align") as db:
        return [Topic(*row) for row in db.execute("FROM topics").fetchall()]


def _labels(run: Run, stage: str) -> list[Example]:
    with run.read(stage) as db:
        return [Example(*row) for row in db.execute("SELECT pair, origin, score, relation FROM labels").fetchall()]
