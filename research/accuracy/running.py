"""Takes one site through the real stages and gates, and scores what would be published."""

import gc
import json
import logging
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from openceres.errors import HeldBackError
from openceres.evaluation.systems.product import ScratchHome
from openceres.extract.model.weights import using_networks
from openceres.pipeline.gates.loading import load_validator
from openceres.pipeline.runner import run_site
from openceres.site.file import make_site
from openceres.store.database import connect, dicts
from openceres.store.runs import RunRecord
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.errors import Error, errors_in
from research.accuracy.folds import networks_for

_COLUMNS = "page, item, record, subject, predicate, section, object, relation, basis, confidence"
# The benchmark itself scores the facts above these confidences.
_BANDS = {"doubtful": (0.5, 0.7), "likely": (0.7, 0.9)}


class SiteResult(NamedTuple):
    """A sealed site has no `errors`, so that they cannot be seen."""

    site: CorpusSite
    scores: dict[str, float]
    errors: list[Error]
    is_held: bool


def start_worker() -> None:
    """The collector would otherwise spend a fifth of the time on Great Expectations' modules."""
    logging.getLogger("openceres").setLevel(logging.ERROR)
    load_validator()
    gc.freeze()
    gc.set_threshold(50_000)


def score(benchmark: Benchmark, site: CorpusSite) -> SiteResult:
    return judged(benchmark, site, extracted_facts(site))


def judged(benchmark: Benchmark, site: CorpusSite, facts: list[dict[str, Any]] | None) -> SiteResult:
    rows = [row for row in facts or () if row["record"] is None]
    records = [row for row in facts or () if row["record"] is not None]
    bench = benchmark.module("bench")
    if site.kind == "detail":
        scores = bench.score_site(site.folder, bench.Output(rows, records, 0))
        for name, (least, bound) in _BANDS.items() if "f1" in scores else ():
            band = [row | {"confidence": 1} for row in rows if least <= row["confidence"] < bound]
            if band and "sure" in (own := bench.score_site(site.folder, bench.Output(band, [], 0))):
                scores[name] = own["sure"]
    else:
        scores = bench.scoring_values.score_listing(rows, json.loads((site.folder / "gold.json").read_bytes()))
    errors = [] if site.is_sealed else list(errors_in(bench, site, rows, records, scores))
    return SiteResult(site, scores, errors, facts is None)


def extracted_facts(site: CorpusSite) -> list[dict[str, Any]] | None:
    """None where a gate holds the run. The pages have no style sheets, so no browser is started."""
    settings = make_site("bench", {"source": str(site.folder / "pages"), "render": False})
    with tempfile.TemporaryDirectory(prefix="openceres-accuracy-") as folder, using_networks(networks_for(site)):
        home = ScratchHome(Path(folder))
        try:
            record = run_site(home, settings, publish=False)
        except HeldBackError:
            return None
        return facts_of(home, record)


def facts_of(home: ScratchHome, record: RunRecord) -> list[dict[str, Any]]:
    with connect(home.store.local_copy(record.file_key("extract")), read_only=True) as db:
        return dicts(db, f"SELECT {_COLUMNS} FROM facts ORDER BY page, position")
