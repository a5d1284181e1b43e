"""Fits a `Network` to weighted examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from openceres.extract.learn.network import FeatureTable, Network, Numbers


class Examples(NamedTuple):
    """`targets` are the shares of each row's cases that are true."""

    table: FeatureTable
    targets: Numbers
    weights: Numbers


@dataclass(frozen=True)
class Recipe:
    """`dropout` hides features at random, so that the network leans on none that a new site may lack.

    The odds can only rise with the features named in `rising`, and only fall with those in `falling`. A few dozen
    sites are too few to learn even that reliably. True cases count `true_weight` times, since those of a new site tend
    to score lower than the ones trained on.
    """

    networks: int = 4
    units: int = 24
    steps: int = 1200
    batch: int = 256
    dropout: float = 0.15
    decay: float = 1e-3
    true_weight: float = 1.0
    rising: str = ""
    falling: str = ""


def fit_network(parts: Sequence[Examples], recipe: Recipe) -> Network:
    """Several small networks, whose mean log odds vary less from site to site than any one's, joined into one."""
    parts = [part for part in parts if len(part.targets)]
    rows = np.vstack([part.table.rows for part in parts])
    targets = np.concatenate([part.targets for part in parts]).astype(np.float32)
    weights = np.concatenate([part.weights for part in parts])
    boost = 1 + (recipe.true_weight - 1) * targets
    targets, weights = recipe.true_weight * targets / boost, weights * boost
    centre = np.average(rows, axis=0, weights=weights)
    spread = np.sqrt(np.average((rows - centre) ** 2, axis=0, weights=weights)) + 0.2
    scaled = ((rows - centre) / spread).astype(np.float32)
    names = parts[0].table.names
    signs = np.zeros(len(names), np.float32)
    for sign, named in ((1, recipe.rising), (-1, recipe.falling)):
        signs[[names.index(name) for name in named.split()]] = sign
    chances = weights / weights.sum()
    fitted = [_descend(scaled, targets, chances, signs, recipe, seed) for seed in range(recipe.networks)]
    hidden, hidden_bias, output, output_bias = (np.concatenate(each, axis=-1) for each in zip(*fitted, strict=True))
    hidden = (hidden / spread[:, None]).round(3)
    return Network(
        {
            "hidden": dict(zip(parts[0].table.names, hidden.tolist(), strict=True)),
            "hidden_bias": (hidden_bias - centre @ hidden).round(3).tolist(),
            "output": (output.astype(float) / recipe.networks).round(4).tolist(),
            "output_bias": round(float(output_bias.mean()), 4),
        }
    )


def _descend(
    rows: np.ndarray, targets: np.ndarray, chances: Numbers, signs: np.ndarray, recipe: Recipe, seed: int
) -> list[np.ndarray]:
    """Adam on the cross-entropy. scikit-learn's network has neither dropout nor targets between 0 and 1."""
    rng = np.random.default_rng(seed)
    features = rows.shape[1]
    shapes = {(features, recipe.units): features**-0.5, (1, recipe.units): 0.0, (recipe.units,): 0.2, (1,): 0.0}
    parameters = [(rng.normal(size=shape) * scale).astype(np.float32) for shape, scale in shapes.items()]
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    hidden, hidden_bias, output, output_bias = parameters
    unit_signs = np.resize([1, -1], recipe.units).astype(np.float32)
    output[:] = np.abs(output) * unit_signs
    hidden_signs = signs[:, None] * unit_signs
    masks = (rng.random((8 * recipe.batch, features)) >= recipe.dropout).astype(np.float32) / (1 - recipe.dropout)
    for step, drawn in enumerate(rng.choice(len(rows), (recipe.steps, recipe.batch), p=chances)):
        offset = rng.integers(7 * recipe.batch)
        inputs = rows[drawn] * masks[offset : offset + recipe.batch]
        active = np.maximum(inputs @ hidden + hidden_bias, 0)
        error = ((1 + np.tanh((active @ output + output_bias) / 2)) / 2 - targets[drawn]) / recipe.batch
        back = error[:, None] * output * (active > 0)
        gradients = (
            inputs.T @ back + recipe.decay * hidden,
            back.sum(axis=0),
            active.T @ error + recipe.decay * output,
            error.sum(),
        )
        rate = 0.006 * (1 - step / recipe.steps)
        for parameter, gradient, average, square in zip(parameters, gradients, means, squares, strict=True):
            average += 0.1 * (gradient - average)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * average / (np.sqrt(square) + 1e-7)
        hidden *= hidden * hidden_signs >= 0
        output *= output * unit_signs >= 0
    return [hidden, hidden_bias[0], output, output_bias]
