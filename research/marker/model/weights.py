"""Trained networks in a file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from openceres.errors import InputError
from research.marker.model.network import Arithmetic, Network, Shape

Weights = Mapping[str, NDArray[np.float32]]


def save_networks(networks: Sequence[Weights], shape: Shape, path: Path) -> None:
    """A name in the file is a network's number, a slash and the name of one of its weights."""
    arrays = {f"{n}/{name}": own.astype(np.float16) for n, one in enumerate(networks) for name, own in one.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, allow_pickle=False, shape=np.array(shape), **arrays)


@cache
def load_networks(path: Path) -> list[Network]:
    if not path.is_file():
        raise InputError(f"There are no weights at {path}. Train them with `python -m research train-marker`.")
    members: dict[str, dict[str, NDArray[np.float32]]] = defaultdict(dict)
    with np.load(path) as stored:
        for key in sorted(set(stored.files) - {"shape"}):
            number, _, name = key.partition("/")
            members[number][name] = stored[key].astype(np.float32)
        return [Network(Arithmetic(weights), Shape(*stored["shape"].tolist())) for weights in members.values()]
