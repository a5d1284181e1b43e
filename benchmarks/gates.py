"""Counts the extract gate's wrong holds and wrong passes over many simulated nights of several shops.

The stage's own comparison and the real gate run on generated rows, with no crawl or learning.
"""

import argparse
import random
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.shop import FAULTS, ORDINARY, Catalogue, Shop
from openceres.page.values import read_typed
from openceres.pipeline.gates.checks import Gate, load_validator
from openceres.site.gate_limits import GateLimits
from openceres.site.settings import ExtractSwitches
from openceres.store.database import connect, insert, run_script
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
    parser.add_argument("--seed", type=int, default=1)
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
        for night in range(arguments.nights):
            event = shop.advance()
            for fault, reach in (case for when, case in strikes if when == night):
                broken = shop.broken(fault, reach)
                nights[fault, reach] += 1
                wrong[fault, reach] += judge_night(last_good, broken, published).passed
            outcome = judge_night(last_good, shop.shown(), published)
            nights[event, None] += 1
            wrong[event, None] += not outcome.passed
            for check in outcome.checks:
                if not check.passed:
                    print(f"Wrongly held ({size} pages, {event}): {check.explain()}", flush=True)
            last_good = shop.shown()
            published = _publish(published, last_good, night + 1)
    print("\n| Ordinary night | Nights | Held |\n|---|---|---|")
    for event in ORDINARY:
        print(f"| {event} | {nights[event, None]} | {wrong[event, None]} |")
    print("\n| Fault | " + " | ".join(f"Passed, on {reach:.0%} of pages" for reach in _REACHES) + " |")
    print("|---" * (len(_REACHES) + 1) + "|")
    for fault in FAULTS:
        print(f"| {fault} | " + " | ".join(f"{wrong[fault, r]} of {nights[fault, r]}" for r in _REACHES) + " |")


def judge_night(then: Catalogue, now: Catalogue, published: Published | None = None) -> GateOutcome:
    """Pages are alike in both runs when their name and values are."""
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        file = Path(scratch, "extract.duckdb")
        with connect(file) as db:
            run_script(db, "stages/extract")
            run_script(db, "publish/empty_version")
            db.execute("""CREATE TEMP TABLE given AS
                SELECT page, position, subject, label, object, number, unit, date, since FROM old_spans""")
            for table, catalogue, more in (("old_spans", then, "*"), ("facts", now, "* EXCLUDE (since)")):
                insert(db, "given", _rows(catalogue, published or {}))
                db.execute(f"""INSERT INTO {table} BY NAME
                    SELECT {more}, md5(page || label) AS id, label AS predicate, 1 AS confidence, 'label' AS basis,
                        '/' AS xpath, page AS snapshot, 'model' AS model
                    FROM given; DELETE FROM given""")
            db.execute("INSERT INTO old_pages BY NAME SELECT DISTINCT page, snapshot, 'detail' AS kind FROM old_spans")
            insert(db, "pages", [(page, "detail", "model", "", then.get(page) == now[page]) for page in now])
            insert(db, "about", [("auto", True, [])])
            switches = ExtractSwitches().model_dump()
            run_script(db, "stages/extract_baseline", threshold=0.5, dropped=[""], list_model="", **switches)
            run_script(db, "stages/extract_values")
        return load_validator()(Gate("extract", file, GateLimits(), {})).outcome


def _rows(catalogue: Catalogue, published: Published) -> list[tuple[object, ...]]:
    return [
        (page, position, name, label, value, *read_typed(value, "en"), published.get((page, label, value)))
        for page, (name, values) in catalogue.items()
        for position, (label, value) in enumerate(values.items())
    ]


def _publish(published: Published, catalogue: Catalogue, night: int) -> Published:
    facts = ((page, *pair) for page, (_, values) in catalogue.items() for pair in values.items())
    return {fact: published.get(fact, _FIRST_NIGHT + timedelta(days=night)) for fact in facts}


if __name__ == "__main__":
    main()
