"""The trained networks that come with the package. Their verdicts are averaged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from openceres.extract.model.network import Arithmetic, Network, Shape

Weights = Mapping[str, NDArray[np.float32]]

SHIPPED = Path(__file__).with_name("weights.npz")
_chosen: ContextVar[Sequence[Network] | None] = ContextVar("networks", default=None)


def current_networks() -> Sequence[Network]:
    return _chosen.get() or load_networks(SHIPPED)


@contextmanager
def using_networks(networks: Sequence[Network]) -> Iterator[None]:
    """Cross-validation reads a site with only the network that has not seen it."""
    token = _chosen.set(networks)
    try:
        yield
    finally:
        _chosen.reset(token)


def save_networks(networks: Sequence[Weights], shape: Shape, path: Path) -> None:
    """A weight is stored in eight bits, under its network's number and its name, with a scale for each column."""
    arrays: dict[str, NDArray[np.generic]] = {"shape": np.array(shape)}
    for number, weights in enumerate(networks):
        for name, weight in weights.items():
            arrays[f"{number}/{name}/scale"] = scale = np.abs(weight).max(0) / 127 + np.float32(1e-12)
            arrays[f"{number}/{name}/steps"] = np.round(weight / scale).astype(np.int8)
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_networks(path: Path) -> list[Network]:
    members: dict[str, dict[str, NDArray[np.float32]]] = defaultdict(dict)
    with np.load(path) as stored:
        for number, name, _ in (key.split("/") for key in stored.files if key.endswith("/steps")):
            members[number][name] = stored[f"{number}/{name}/steps"] * stored[f"{number}/{name}/scale"]
        return [Network(Arithmetic(weights), Shape(*stored["shape"].tolist())) for weights in members.values()]
