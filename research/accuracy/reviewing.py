"""Writes sites' review sheets, and scores the sites before and after someone has answered those."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

from openceres.errors import HeldBackError
from openceres.evaluation.systems.product import ScratchHome
from openceres.extract.model.weights import using_networks
from openceres.pipeline.review.answers import BadAnswerError
from openceres.pipeline.review.parts import Answer
from openceres.pipeline.review.session import open_review, save_review
from openceres.pipeline.review.text import read_answers, write_sheet
from openceres.pipeline.runner import run_site
from openceres.site.file import add_site, load_site, make_site
from openceres.store.runs import RunOptions
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.folds import networks_for
from research.accuracy.running import SiteResult, facts_of, judged

_NAME = "bench"


def chosen_sites(benchmark: Benchmark, is_sealed: bool, count: int) -> list[CorpusSite]:
    """Detail sites that have labelled facts, by a hash of their names."""
    sites = (site for site in benchmark.sites() if site.kind == "detail" and site.is_sealed == is_sealed)
    labelled = (
        site
        for site in sites
        if any(len(own) > 1 for own in json.loads((site.folder / "gold.json").read_bytes()).values())
    )
    return sorted(labelled, key=_alias)[:count]


def write_sheet_of(benchmark: Benchmark, folder: Path, site: CorpusSite) -> SiteResult:
    """Into `sheets/`, under a name that does not tell the site's."""
    home = ScratchHome(folder / "homes" / _alias(site))
    add_site(home, make_site(_NAME, {"source": str(site.folder / "pages"), "render": False}))
    result = _run(benchmark, home, site)
    with open_review(home, _NAME) as review:
        (folder / "sheets" / f"{_alias(site)}.txt").write_text(write_sheet(review.sheet), encoding="utf-8")
    return result


def score_answers(benchmark: Benchmark, folder: Path, site: CorpusSite) -> SiteResult:
    """An answer that is refused is left out, and counts as `refused`. The home is copied, so this can be repeated."""
    home = ScratchHome(folder / "reviewed" / _alias(site))
    shutil.rmtree(home.root, ignore_errors=True)
    shutil.copytree(folder / "homes" / _alias(site), home.root)
    path, refused = folder / "answers" / f"{_alias(site)}.txt", 0
    with open_review(home, _NAME) as review:
        answers = read_answers(review, path.read_text(encoding="utf-8"), path.name).answers
        while True:
            try:
                outcome = review.tried(answers)
                break
            except BadAnswerError as error:
                answers[error.part], refused = Answer(error.part.verdict), refused + 1
    save_review(home, review, outcome, "research")
    result = _run(benchmark, home, site)
    return result._replace(scores=result.scores | {"refused": refused})


def _run(benchmark: Benchmark, home: ScratchHome, site: CorpusSite) -> SiteResult:
    with using_networks(networks_for(site)):
        try:
            record = run_site(home, load_site(home, _NAME), RunOptions(reextract=home.kb_path.exists()))
        except HeldBackError:
            return judged(benchmark, site, None)
    return judged(benchmark, site, facts_of(home, record))


def _alias(site: CorpusSite) -> str:
    return sha256(site.name.encode()).hexdigest()[:6]
