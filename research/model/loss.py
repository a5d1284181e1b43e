"""How wrong the network is on a batch of lessons."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from openceres.extract.model.inputs import Inputs
from openceres.extract.model.network import Network, group_means, is_label
from openceres.extract.model.pairs import FARTHEST_TIE, label_candidates, pairs_of
from openceres.extract.model.roles import MARKED, Role
from research.model.lessons import Answers

_EARLY_ROUNDS = 0.25
_IMPOSSIBLE = -1e4


def losses(network: Network, inputs: Inputs, answers: Answers) -> dict[str, Tensor]:
    verdicts, earlier = network.verdicts(inputs)
    weight = answers.weight / answers.weight.sum() * np.where(answers.run > 0, 2, 1).astype(np.float32)
    *early, last = (_surprise(scores, answers.roles, weight) for scores in (*earlier, verdicts.roles))
    owned = torch.where(torch.from_numpy(answers.is_listed), verdicts.owned[:, 1], verdicts.owned[:, 0])
    return {
        "roles": last,
        "early": _EARLY_ROUNDS * sum(early, torch.tensor(0.0)),
        "kinds": 0.5 * _surprise(verdicts.kinds, answers.kinds, weight),
        "subject": 0.05 * _subject_loss(verdicts.subject, inputs, answers),
        "listing": 0.1 * _listing_loss(verdicts.listing, inputs, answers),
        "owned": 0.5 * _doubt(owned, answers.owned > 0, weight * (answers.owned >= 0)),
        **_tie_losses(network, verdicts.states, inputs, answers, weight, is_label(verdicts.roles.detach().numpy())),
    }


def _surprise(scores: Tensor, is_right: NDArray[np.bool_], weight: NDArray[np.float32]) -> Tensor:
    right = scores.masked_fill(torch.from_numpy(~is_right), _IMPOSSIBLE)
    return (scores.logsumexp(1) - right.logsumexp(1)) @ torch.from_numpy(weight * is_right.any(1))


def _subject_loss(scores: Tensor, inputs: Inputs, answers: Answers) -> Tensor:
    """A last score of 0 stands for a page without a subject."""
    starts, page = np.unique(inputs.spans[:, -1, 0], return_inverse=True)
    is_own = page == np.arange(len(starts))[:, None]
    padded = functional.pad(scores.expand(len(starts), -1).masked_fill(torch.from_numpy(~is_own), _IMPOSSIBLE), (0, 1))
    is_right = is_own & answers.is_subject
    weight = (~answers.is_listed[starts] / len(starts)).astype(np.float32)
    return _surprise(padded, np.column_stack([is_right, ~is_right.any(1)]), weight)


def _listing_loss(scores: Tensor, inputs: Inputs, answers: Answers) -> Tensor:
    """The network's score counts on every leaf, and the plain one as its page's mean."""
    means, page = group_means(inputs.spans[:, -1, 0])
    plain = (torch.from_numpy(means.toarray()) @ scores[:, 1])[page]
    weight = answers.weight / answers.weight.sum()
    return _doubt(scores[:, 0], answers.is_listed, weight) + _doubt(plain, answers.is_listed, weight)


def _doubt(scores: Tensor, is_so: NDArray[np.bool_], weight: NDArray[np.floating]) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        scores, torch.from_numpy(is_so).float(), torch.from_numpy(weight).float(), reduction="sum"
    )


def _tie_losses(
    network: Network,
    states: Tensor,
    inputs: Inputs,
    answers: Answers,
    weight: NDArray[np.float32],
    labels: NDArray[np.bool_],
) -> dict[str, Tensor]:
    values = np.flatnonzero(answers.label >= 0)
    others = label_candidates(inputs, values)
    wanted = answers.label[values, None]
    is_earlier = (answers.label[others] == wanted) & (others < values[:, None])
    is_right = is_earlier | np.where(wanted == 0, others == values[:, None], answers.run[others] == wanted)
    alike = [np.flatnonzero((answers.run > 0) & (answers.role == role)) for role in MARKED]
    leaf, before = np.concatenate([own[1:] for own in alike]), np.concatenate([own[:-1] for own in alike])
    # Neighbours of which only one is marked show where a text ends.
    is_plain = (answers.run == 0) & ~answers.roles[:, Role.VALUE] & ~answers.roles[:, Role.CELL]
    edges = 1 + np.flatnonzero((is_plain[1:] & (answers.run[:-1] > 0)) | (is_plain[:-1] & (answers.run[1:] > 0)))
    edges = np.append(
        edges,
        1 + np.flatnonzero((answers.run[1:] > 0) & (answers.run[:-1] > 0) & (answers.role[1:] != answers.role[:-1])),
    )
    leaf, before = np.append(leaf, edges), np.append(before, edges - 1)
    is_near = before >= np.maximum(inputs.spans[leaf, -1, 0], leaf - FARTHEST_TIE)
    leaf, before = leaf[is_near], before[is_near]
    pairs = pairs_of(inputs, np.append(np.repeat(values, others.shape[1]), leaf), np.append(others, before), labels)
    pointing, tying = network.ties(states, pairs).split([others.size, len(leaf)])
    same = np.column_stack([own[leaf] == own[before] for own in (answers.run, answers.row)])
    counts = weight[leaf, None] * np.column_stack(
        [np.ones(len(leaf)), (answers.row[leaf] > 0) & (answers.row[before] > 0)]
    )
    return {
        "labels": _surprise(pointing[:, 0].reshape(others.shape), is_right, weight[values]),
        "ties": _doubt(tying[:, 1:], same, counts),
    }
