"""Scores the model's marks on a site, without a wrapper, the stages, their gates and declared data."""

from dataclasses import asdict
from pathlib import Path

from openceres.extract.learn.marking import mark_sample
from openceres.extract.model.weights import using_networks
from openceres.page.document import parse_page
from openceres.page.reader import read_text
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.folds import networks_for
from research.accuracy.running import SiteResult, judged


def score_marks(benchmark: Benchmark, weights: Path, site: CorpusSite) -> SiteResult:
    pages = [parse_page(path.read_bytes(), path.name) for path in sorted((site.folder / "pages").iterdir())]
    with using_networks(networks_for(site, weights)):
        results = mark_sample((page, read_text(page.root)) for page in pages)
    facts = [asdict(fact) | {"page": page.name} for page, own in zip(pages, results, strict=True) for fact in own.facts]
    return judged(benchmark, site, facts)
