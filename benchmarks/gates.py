"""Counts the extract gate's wrong holds and wrong passes over many simulated nights of several shops.

The stage's own comparison and the real gate run on generated rows, with no crawl or learning.
"""

import argparse
import random
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from benchmarks.shop import FAULTS, ORDINARY, QUIRKS, Catalogue, Shop
from openceres.page.values import read_typed
from openceres.pipeline.gates.checks import Gate
from openceres.pipeline.gates.loading import load_validator
from openceres.site.gate_limits import GateLimits
from openceres.site.settings import ExtractSwitches
from openceres.store.database import Connection, connect, insert, insert_arrow, run_script, schema_of
from openceres.store.runs import GateOutcome

_SIZES = (12, 40, 150, 600)
_REACHES = (1.0, 0.33, 0.1)
_FIRST_NIGHT = datetime(2025, 1, 1)

# When each (page, label, value) that is published was first seen.
Published = dict[tuple[str, str, str], datetime]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gates", description=__doc__)
    parser.add_argument("--nights", type=int, default=100, help="ordinary nights for each shop")
    parser.add_argument("--sizes", type=int, nargs="+", default=_SIZES, help="each shop's number of pages")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    nights: Counter[tuple[str, float | None]] = Counter()
    wrong: Counter[tuple[str, float | None]] = Counter()
    cases = [(fault, reach) for fault in FAULTS for reach in _REACHES]
    for size in arguments.sizes:
        chance = random.Random(f"{arguments.seed} {size}")
        shop = Shop(size, chance)
        last_good = shop.shown()
        published = _publish({}, last_good, 0)
        # Each fault strikes each shop once at each reach, on nights spread over the series.
        strikes = [(chance.randrange(arguments.nights), case) for case in cases]
        # Quirks have their own chance, so that adding one leaves the shop's nights as they were.
        whim = random.Random(f"{arguments.seed} {size} quirks")
        quirks = [(whim.randrange(arguments.nights), quirk) for quirk in QUIRKS for _ in range(2)]
        for night in range(arguments.nights):
            event = shop.advance()
            for fault, reach in (case for when, case in strikes if when == night):
                broken = shop.broken(fault, reach)
                nights[fault, reach] += 1
                if judge_night(last_good, broken, published).passed:
                    wrong[fault, reach] += 1
                    print(f"Wrongly passed ({size} pages, night {night}): {fault}, on {reach:.0%}", flush=True)
            shown = shop.shown()
            sound = {event: shown}
            for quirk in (quirk for when, quirk in quirks if when == night):
                sound[quirk] = shown | QUIRKS[quirk](shown, whim.sample(list(shown), len(shown)))
            for name, pages in sound.items():
                outcome = judge_night(last_good, pages, published)
                nights[name, None] += 1
                wrong[name, None] += not outcome.passed
                for check in outcome.checks:
                    if not check.passed:
                        print(f"Wrongly held ({size} pages, {name}): {check.explain()}", flush=True)
            last_good = shown
            published = _publish(published, last_good, night + 1)
    print("\n| Ordinary night | Nights | Held |\n|---|---|---|")
    for event in (*ORDINARY, *QUIRKS):
        print(f"| {event} | {nights[event, None]} | {wrong[event, None]} |")
    print("\n| Fault | " + " | ".join(f"Passed, on {reach:.0%} of pages" for reach in _REACHES) + " |")
    print("|---" * (len(_REACHES) + 1) + "|")
    for fault in FAULTS:
        print(f"| {fault} | " + " | ".join(f"{wrong[fault, r]} of {nights[fault, r]}" for r in _REACHES) + " |")


class Row(NamedTuple):
    page: str
    subject: str
    label: str
    object: str
    item: int | None = None
    record: int | None = None


def judge_night(
    then: Catalogue, now: Catalogue, published: Published | None = None, **limits: float | None
) -> GateOutcome:
    def rows(catalogue: Catalogue) -> list[Row]:
        return [Row(page, name, *pair) for page, (name, values) in catalogue.items() for pair in values.items()]

    return judge_rows(rows(then), rows(now), published or {}, **limits)


def judge_rows(then: list[Row], now: list[Row], published: Published, **limits: float | None) -> GateOutcome:
    """A page whose rows are the same in both runs counts as unchanged."""
    changed = {row.page for row in set(then) ^ set(now)}
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        file = Path(scratch, "extract.duckdb")
        with connect(file) as db:
            run_script(db, "stages/extract")
            run_script(db, "publish/empty_version")
            _fill(db, "old_spans", then, published)
            _fill(db, "facts", now, published)
            db.execute("INSERT INTO old_pages BY NAME SELECT DISTINCT page, snapshot, 'detail' AS kind FROM old_spans")
            insert(
                db, "pages", {(row.page, "detail", "model", "", row.page not in changed, None, False) for row in now}
            )
            insert(db, "about", [("auto", True, [])])
            switches = ExtractSwitches().model_dump()
            run_script(db, "stages/extract_baseline", threshold=0.5, dropped=[""], list_model="", **switches)
            run_script(db, "stages/record_names")
            run_script(db, "stages/extract_values")
        return load_validator()(Gate("extract", file, GateLimits(**limits), {})).outcome


def _fill(db: Connection, table: str, rows: list[Row], published: Published) -> None:
    alike = {"confidence": 1, "basis": "label", "xpath": "/", "snapshot": "bytes", "model": "model"}
    facts = [
        row._asdict()
        | read_typed(row.object, "en")._asdict()
        | {"id": str(position), "position": position, "predicate": row.label, **alike}
        | {"since": published.get((row.page, row.label, row.object))}
        for position, row in enumerate(rows)
    ]
    insert_arrow(db, table, pa.Table.from_pylist(facts, schema_of(db, table)))


def _publish(published: Published, catalogue: Catalogue, night: int) -> Published:
    facts = ((page, *pair) for page, (_, values) in catalogue.items() for pair in values.items())
    return {fact: published.get(fact, _FIRST_NIGHT + timedelta(days=night)) for fact in facts}


if __name__ == "__main__":
    main()
