"""How likely a value is to be right on a site that the networks have not seen, where their own chances are too high."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from openceres.extract.model.inputs import Group
from openceres.extract.model.network import Network
from openceres.extract.model.roles import VALUES, Role
from openceres.extract.model.settling import Chances, Settled, means_within
from openceres.extract.sample.tree import Indexes

SIGNS = 14 * (len(VALUES) + 1)


class Choices(NamedTuple):
    """For each leaf: its role, its label's first leaf or -1, and the chance of that label or of having none."""

    roles: Indexes
    labels: Indexes
    label_chances: Chances


def signs_of(settled: Settled, choices: Choices) -> Chances:
    """What tells right values from wrong ones, for each leaf. Each sort of value has columns of its own."""
    roles, labels, label_chances = choices
    index, groups = np.arange(len(roles)), settled.inputs.groups
    is_value, sort = np.isin(roles, VALUES), np.where(settled.is_listed, len(Role), roles)
    label = np.where(labels < 0, index, labels)
    of_role = _odds(settled.roles[index, roles])
    chances = [settled.roles[:, VALUES].sum(1), settled.roles[label, roles[label]], label_chances]
    chances += [settled.kinds.max(1), np.where(roles == Role.CELL, settled.owned, 0.5)]
    pages = np.unique(np.column_stack([groups[label, Group.TEXT], settled.page_start])[is_value], axis=0)[:, 0]
    recurrence = np.bincount(pages, minlength=groups.max() + 1)[groups[label, Group.TEXT]]
    sample = len(np.unique(settled.page_start))
    alike = (groups[:, Group.PLACE] * len(Role) + roles, sort, label)
    columns: list[NDArray[np.generic]] = [
        *(np.ones(len(roles)), of_role),
        *map(_odds, chances),
        *(means_within(of_role, own) for own in alike),
        means_within(is_value.astype(np.float32), groups[:, Group.PLACE]),
        *(recurrence / sample, np.log(np.bincount(label, is_value)[label].clip(1)) / 2),
        settled.roles[np.maximum(index - 1, 0), Role.BOILERPLATE],
    ]
    signs = np.column_stack(columns).astype(np.float32)
    return np.hstack([signs * (sort == own)[:, None] for own in (*VALUES, len(Role))], dtype=np.float32)


def confidences(networks: Sequence[Network], signs: Chances) -> Chances:
    return np.asarray(expit(np.mean([network.trust(signs) for network in networks], 0)))


def _odds(chances: NDArray[np.floating]) -> Chances:
    return np.asarray(logit(chances.clip(1e-3, 1 - 1e-3)) / 4)
