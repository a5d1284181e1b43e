"""Chooses the networks that have not seen a site. Each of the shipped ones is trained without one fold."""

from collections.abc import Sequence
from pathlib import Path

from openceres.extract.model.network import Network
from openceres.extract.model.weights import SHIPPED, load_networks
from research.accuracy.corpus import CorpusSite
from research.publishers import fold_of


def networks_for(site: CorpusSite, weights: Path = SHIPPED) -> Sequence[Network]:
    """None of them has seen a sealed site."""
    networks = load_networks(weights)
    return networks if site.is_sealed else [networks[fold_of(site.name)]]
