"""The list-page systems' rows in the comparison of all systems. `openceres evaluate lists` has the details."""

from dataclasses import astuple, dataclass
from pathlib import Path

from openceres.evaluation.datasets.roundups import read_list_benchmark
from openceres.evaluation.scoring.triples import Score
from openceres.evaluation.systems.list_systems import score_cross_validated, score_extractor, score_random
from openceres.hints.lists import ListSettings

_FOLDS = 10


@dataclass(frozen=True)
class ListScore:
    title: str
    sites: int
    score: Score


def compare_list_systems(folder: Path, markuplm: Path | None) -> list[ListScore]:
    pages = read_list_benchmark(folder)
    tagged = [score_extractor("MarkupLM", pages, ListSettings(markuplm=markuplm))] if markuplm else []
    sites = len({page.site for page in pages if page.items})
    return [
        ListScore(f"List {task}: {result.system}", sites, Score(*astuple(score)))
        for result in (score_random(pages), score_cross_validated(pages, _FOLDS), *tagged)
        for task, score in (("segments", result.nodes.segmentation), ("attributes", result.nodes.attributes))
    ]
