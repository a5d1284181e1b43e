"""Fits the network to lessons."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from openceres.extract.model.inputs import BAGS, Group, Inputs, joined
from openceres.extract.model.looks import TAGS
from openceres.extract.model.network import Network, Shape
from openceres.extract.model.weights import Weights
from research.model.arithmetic import Differentiable
from research.model.lessons import Answers, Lesson
from research.model.loss import losses
from research.model.muon import Muon

_REPORTS = 8
_INNER = (".in", ".out", ".message", ".sides", "measures")
_TAG_CODES = 7


class Recipe(NamedTuple):
    """`masking` is the chance that a page or a slot loses one kind of evidence, so that no site can be known by it."""

    steps: int
    seed: int = 0
    pages: int = 14
    rate: float = 3e-3
    matrix_rate: float = 4e-3
    decay: float = 0.1
    dropout: float = 0.15
    masking: float = 0.25
    noise: float = 0.08


def fit(draw: Callable[[np.random.Generator], Lesson], shape: Shape, recipe: Recipe) -> Weights:
    torch.manual_seed(recipe.seed)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(recipe.seed)
    arithmetic = Differentiable(recipe.dropout, recipe.seed)
    network = Network(arithmetic, shape)
    # The first pass makes the weights.
    losses(network, *_batch([draw(rng) for _ in range(recipe.pages)], rng, recipe))
    weights = arithmetic.weights
    optimizers = _optimizers(weights, recipe)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(own, lambda step: min((step + 1) / 100, 1.02 - step / recipe.steps))
        for own in optimizers
    ]
    sums: Counter[str] = Counter()
    for step in range(1, recipe.steps + 1):
        parts = losses(network, *_batch([draw(rng) for _ in range(recipe.pages)], rng, recipe))
        torch.stack(list(parts.values())).sum().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        sums.update({name: loss.item() * _REPORTS / recipe.steps for name, loss in parts.items()})
        if step % max(recipe.steps // _REPORTS, 1) == 0:
            print(f"step {step}, {time.process_time():.0f} s:", *(f"{n} {v:.3f}" for n, v in sums.items()), flush=True)
            sums.clear()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def _optimizers(weights: Mapping[str, torch.Tensor], recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon suits the matrices between hidden layers, and AdamW the tables, biases and outputs."""
    inner = {name: own for name, own in weights.items() if name.endswith(_INNER) and name != "pair.out"}
    others = [own for name, own in weights.items() if name not in inner]
    return [
        torch.optim.AdamW(others, recipe.rate, (0.9, 0.98), weight_decay=recipe.decay, fused=True),
        Muon(list(inner.values()), recipe.matrix_rate, recipe.decay),
    ]


def _batch(lessons: Sequence[Lesson], rng: np.random.Generator, recipe: Recipe) -> tuple[Inputs, Answers]:
    inputs = joined([lesson.inputs for lesson in lessons])
    page = np.repeat(np.arange(len(lessons)), [len(lesson.answers.run) for lesson in lessons])
    groups = np.column_stack([np.unique(own * len(lessons) + page, return_inverse=True)[1] for own in inputs.groups.T])
    place, slot = groups[:, Group.PLACE], groups[:, Group.SLOT]

    def spared(group: NDArray[np.int64], chance: float, width: int = 1) -> NDArray[np.bool_]:
        return (rng.random((group.max() + 1, width)) >= chance * recipe.masking)[group]

    numbers = torch.from_numpy(inputs.numbers).float().numpy()
    numbers += recipe.noise * rng.standard_normal((place.max() + 1, numbers.shape[1]), np.float32)[place]
    numbers *= spared(page, 0.1, numbers.shape[1])
    numbers[:, : len(TAGS) + 1] *= spared(page, 1.25)
    inputs.codes[:, :_TAG_CODES] *= spared(page, 0.5)
    inputs.codes[:, _TAG_CODES:] *= spared(slot, 0.3)
    inputs.words[:, : BAGS[0]] *= spared(slot, 0.5) & spared(page, 0.4)
    inputs.words[:, BAGS[0] :] *= spared(place, 0.5) & spared(page, 1)
    answers = Answers(*map(np.concatenate, zip(*(lesson.answers for lesson in lessons), strict=True)))
    return inputs._replace(numbers=numbers, groups=groups.astype(np.int32)), answers
