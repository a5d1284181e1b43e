"""Scores the model on a site, without the stages, their gates and declared data."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from openceres.extract.evidence.sample import marks_with_evidence
from openceres.extract.induce.fitting import fit_wrapper
from openceres.extract.induce.marks import SampleView
from openceres.extract.learn.cuts import BLANKS
from openceres.extract.wrapper.language import ACCEPTED
from openceres.extract.wrapper.reading import PageResult, read_page
from openceres.page.document import Page, parse_page
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.running import SiteResult, judged
from research.marker.model.weights import load_networks
from research.marker.pages import mark_sample


def score_marker(benchmark: Benchmark, weights: Path, through_wrapper: bool, site: CorpusSite) -> SiteResult:
    pages = [parse_page(path.read_bytes(), path.name) for path in sorted((site.folder / "pages").iterdir())]
    results = mark_sample(load_networks(weights), pages)
    results = _as_a_wrapper_reads(pages, results) if through_wrapper else results
    facts = [asdict(fact) | {"page": page.name} for page, own in zip(pages, results, strict=True) for fact in own.facts]
    return judged(benchmark, site, facts)


def _as_a_wrapper_reads(pages: Sequence[Page], marked: Sequence[PageResult]) -> list[PageResult]:
    views = [SampleView(page, blanks=BLANKS) for page in pages]
    wrapper = fit_wrapper(marks_with_evidence(views, marked, {})).wrapper
    return [read_page(wrapper, view, ACCEPTED) for view in views]
