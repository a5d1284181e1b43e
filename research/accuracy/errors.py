"""Sorts a site's errors into groups. They point at what to read first; the scores are the benchmark's alone."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from research.accuracy.corpus import CorpusSite

Rows = Sequence[Mapping[str, Any]]

# Below this, a listing or a site's records count as failed outright.
FAILED = 0.5
_QUOTED = 50


class Error(NamedTuple):
    """`weight` is its share of the site's facts of that sort, so that a large site counts for no more than a small."""

    group: str
    weight: float
    example: str


def errors_in(
    bench: ModuleType, site: CorpusSite, rows: Rows, records: Rows, scores: Mapping[str, float]
) -> Iterator[Error]:
    if site.kind == "listings":
        found = len({(row["page"], row["item"]) for row in rows if row["item"] is not None})
        yield from _shortfall("listing: wrong or missed items" if found else "listing: none found", scores, "items")
        for name in ("url", "price") if scores["items"] >= FAILED else ():
            yield from _shortfall(f"listing: {name} wrong or missed", scores, name)
        return
    yield from _labelled(bench, site, rows, records)
    yield from _bare(bench, site, rows)
    subjects = ", ".join(list(dict.fromkeys(row["subject"][:_QUOTED] for row in rows))[:2])
    yield from _shortfall("subject: wrong or missed", scores, "subject", subjects)
    yield from _shortfall("records: wrong or missed" if records else "records: none found", scores, "records_f1")


def _shortfall(group: str, scores: Mapping[str, float], name: str, example: str = "") -> Iterator[Error]:
    if scores.get(name, 1) < 1:
        yield Error(group, 1 - scores[name], example)


def _labelled(bench: ModuleType, site: CorpusSite, rows: Rows, records: Rows) -> Iterator[Error]:
    scoring, gold, bare = bench.scoring, bench.read(site.folder / "gold.json"), _read(bench, site, "unlabelled")
    ignored = [re.compile(pattern, re.IGNORECASE) for pattern in bench.read(site.folder / "about.json")["ignore"]]
    pages, tables, key = scoring.by_page([*rows, *records]), _read(bench, site, "records"), scoring.key
    found, total = [], 0
    for page, fields in gold.items():
        wanted = {
            (key(label.rpartition("|")[2].replace("&&&", "")), key(value)): f"{label}: {value[:_QUOTED]}"
            for label, values in fields.items()
            for value in values
            if label != scoring.TOPIC
        }
        labelled = [row for row in pages[page] if row["basis"] == "label" and row["record"] is None]
        ours = {
            (key(row["predicate"]), key(row["object"])): f"{row['predicate']}: {row['object'][:_QUOTED]}"
            for row in labelled
            if not bench.is_split(row, bare)
        }
        others = {key(row["object"]) for row in pages[page] if row["basis"] != "label" or row["record"] is not None}
        their_others = {key(value) for values in bare.get(page, {}).values() for value in values}
        their_others |= {key(cell) for table in tables.get(page, ()) for row in table["rows"] for cell in row}
        missed, wrong = _kinds(ours, others), _kinds(wanted, their_others)
        found += [(f"missed fact: {missed(*fact)}", text) for fact, text in wanted.items() if fact not in ours]
        found += [
            (f"wrong fact: {wrong(*fact)}", text)
            for fact, text in ours.items()
            if fact not in wanted and not any(p.fullmatch(text.partition(": ")[0]) for p in ignored)
        ]
        total += len(wanted.keys() | ours.keys())
    return (Error(group, 1 / total, text) for group, text in found)


def _kinds(facts: Mapping[tuple[str, str], str], unlabelled: set[str]) -> Callable[[str, str], str]:
    """Tells how a fact that is not among `facts` relates to them, and to the same party's `unlabelled` values."""
    values = defaultdict(list)
    for label, value in facts:
        values[label].append(value)
    anywhere = {value for _, value in facts}

    def kind(label: str, value: str) -> str:
        if any(value in own or own in value for own in values[label]):
            return "cut differently"
        if value in anywhere:
            return "another label"
        if value in unlabelled:
            return "confused with a record or a bare value"
        return "another value under that label" if values[label] else "the whole label"

    return kind


def _bare(bench: ModuleType, site: CorpusSite, rows: Rows) -> Iterator[Error]:
    """A value that is scored alone, against rows that cannot be wrong, scores 0 only if none finds it."""
    gold, pages = _read(bench, site, "unlabelled"), bench.scoring.by_page(rows)
    total = sum(len(values) for fields in gold.values() for values in fields.values())
    for page, fields in gold.items():
        finders = [{**row, "basis": None} for row in pages[page]]
        for kind, value in ((kind, value) for kind, values in fields.items() for value in values):
            if not bench.scoring_values.score_unlabelled(finders, {page: {kind: [value]}}, {})["bare_f1"]:
                yield Error(f"missed bare value: {kind}", 1 / total, value[:_QUOTED])


def _read(bench: ModuleType, site: CorpusSite, name: str) -> Any:
    return bench.read(path) if (path := site.folder / f"{name}.json").exists() else {}
