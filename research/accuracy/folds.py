"""For each fold of the open sites, weights that are trained like the shipped ones, but without its publishers."""

from pathlib import Path

from openceres.extract.weights import SHIPPED
from research.accuracy.corpus import Benchmark, CorpusSite
from research.publishers import fold_of, publisher_of
from research.weights import MODELS, train

_WEIGHTS = Path(__file__).with_name("fold_weights")


def weights_for(site: CorpusSite) -> Path:
    """No sealed site's publisher is among those that the shipped weights learn from."""
    return SHIPPED if site.is_sealed else _WEIGHTS / str(fold_of(site.name))


def train_fold(benchmark: Benchmark, fold: int) -> None:
    left_out = (site for site in benchmark.sites() if not site.is_sealed and fold_of(site.name) == fold)
    without = frozenset(publisher_of(site.name) for site in left_out)
    for model in MODELS:
        train(model, benchmark.pages, _WEIGHTS / str(fold), without)
