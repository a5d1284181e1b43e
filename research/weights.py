"""Trains the full method's weights, into a folder laid out like `openceres/extract/`."""

import json
from collections.abc import Callable
from pathlib import Path

from openceres.evaluation.datasets.detail import find_sites
from openceres.extract.bare.learning import BARE_FILE
from openceres.extract.learn.prior import PRIOR_FILE
from openceres.extract.repeats.networks import REPEATS_FILE
from openceres.extract.weights import using_weights
from research.datasets.bare import find_bare_sites
from research.datasets.repeats import known_samples
from research.publishers import FOLDS, fold_of, is_by
from research.training.bare_training import fit_bare_network, made_up_examples, site_examples
from research.training.prior_training import train_prior
from research.training.repeat_training import train_repeat_networks

Without = frozenset[str]


def _prior(benchmark: Path, without: Without) -> object:
    sites = [site for site in find_sites(benchmark / "detail") if not is_by(site.name, without)]
    folds = ([site for site in sites if fold_of(site.name) == fold] for fold in range(FOLDS))
    return train_prior([fold for fold in folds if fold]).to_data()


def _values(benchmark: Path, without: Without) -> object:
    sites = [site for site in find_bare_sites(benchmark) if not is_by(site.name, without)]
    return fit_bare_network([*(own for site in sites for own in site_examples(site)), *made_up_examples()]).weights


def _repeats(benchmark: Path, without: Without) -> object:
    return train_repeat_networks([own for own in known_samples(benchmark) if not is_by(own.site, without)]).to_data()


# The later ones find a page's subject with the prior, so it comes first.
MODELS: dict[str, tuple[str, Callable[[Path, Without], object]]] = {
    "prior": (PRIOR_FILE, _prior),
    "values": (BARE_FILE, _values),
    "repeats": (REPEATS_FILE, _repeats),
}


def train(model: str, benchmark: Path, folder: Path, without: Without = frozenset()) -> None:
    """`without` are publishers."""
    name, fit = MODELS[model]
    with using_weights(folder):
        data = fit(benchmark, without)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(json.dumps(data, separators=(",", ":")) + "\n", encoding="utf-8")
