"""Fine-tunes MarkupLM on labelled pages, and keeps the epoch with the best development F1."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from random import Random
from statistics import fmean

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.markuplm.manifest import Manifest
from openceres.extract.roundups.markuplm.recipe import Recipe
from openceres.extract.roundups.markuplm.tagger import WINDOWS_AT_ONCE, Tagger
from openceres.extract.roundups.markuplm.windows import Window
from openceres.extract.roundups.nodes import LABELS, NodeLabels, labels_above_threshold, labels_of

# The paper develops on 5 sites and trains on 28.
_DEVELOPMENT_EVERY = 7


def split_development(pages: Sequence[LabelledPage]) -> tuple[list[LabelledPage], list[LabelledPage]]:
    """Training and development pages. Whole sites are held out where there are several, else single pages."""
    sites = sorted({page.site for page in pages if page.items})
    if len(sites) > 1:
        held = [page.site in sites[::_DEVELOPMENT_EVERY] for page in pages]
    else:
        names = [page.page.name for page in pages if page.items][::_DEVELOPMENT_EVERY]
        held = [page.page.name in names for page in pages]
    marked = list(zip(pages, held, strict=True))
    return [page for page, out in marked if not out], [page for page, out in marked if out]


def train_tagger(
    pages: Sequence[LabelledPage],
    development: Sequence[LabelledPage],
    folder: Path,
    recipe: Recipe,
    report: Callable[[int, float, float], None],
) -> Manifest:
    """Saves into `folder`. `report` hears each epoch's number, loss and development F1."""
    torch.manual_seed(recipe.seed)
    tagger, random = Tagger(recipe.checkpoint), Random(recipe.seed)
    examples = [
        (window, labels) for page in pages for labels in [labels_of(page.items)] for window in tagger.windows(page.page)
    ]
    steps = recipe.epochs * ceil(len(examples) / recipe.batch_size)
    warm = ceil(steps * recipe.warm_up)
    optimizer = torch.optim.AdamW(tagger.parameters(), lr=recipe.learning_rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: (step + 1) / warm if step < warm else (steps - step) / max(1, steps - warm)
    )
    best: Manifest | None = None
    for epoch in range(1, recipe.epochs + 1):
        tagger.train()
        random.shuffle(examples)
        losses = []
        for first in range(0, len(examples), recipe.batch_size):
            optimizer.zero_grad()
            losses.append(_accumulate_gradients(tagger, examples[first : first + recipe.batch_size]))
            optimizer.step()
            schedule.step()
        score = _mean_f1(tagger, development)
        report(epoch, fmean(losses), score)
        if best is None or score > best.development_f1:
            best = tagger.save(folder, epoch, score)
    assert best is not None
    return best


def _accumulate_gradients(tagger: Tagger, batch: Sequence[tuple[Window, NodeLabels]]) -> float:
    """A few windows at a time, since the paper's batch does not fit in the memory of one device."""
    nodes, total = sum(len(window) for window, _ in batch), 0.0
    for first in range(0, len(batch), WINDOWS_AT_ONCE):
        part = batch[first : first + WINDOWS_AT_ONCE]
        truth = [[node.index in labels[label] for label in LABELS] for window, labels in part for node in window]
        targets = torch.tensor(truth, device=tagger.device)
        segment, attributes = tagger([window for window, _ in part])
        loss = cross_entropy(segment, targets[:, 0].long(), reduction="sum")
        loss = (loss + binary_cross_entropy_with_logits(attributes, targets[:, 1:].float(), reduction="sum")) / nodes
        torch.autograd.backward(loss)
        total += loss.item()
    return total


def _mean_f1(tagger: Tagger, pages: Sequence[LabelledPage]) -> float:
    """Over segment starts and the three attributes."""
    shared: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for page in pages:
        truth, found = labels_of(page.items), labels_above_threshold(tagger.scores(page.page))
        for label in LABELS:
            shared[label] += len(truth[label] & found[label])
            marked[label] += len(truth[label]) + len(found[label])
    return fmean(2 * shared[label] / marked[label] for label in LABELS if marked[label])
