"""Decides a slot's cuts: first its lines, then the phrases of the kept lines, then which of those are one value."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from openceres.extract.learn.cuts import Cuts
from openceres.extract.learn.join_features import join_features, joints_of
from openceres.extract.learn.keep_features import Kind, RegionView, line_kinds, phrase_kinds
from openceres.extract.learn.network import FeatureTable, Network
from openceres.extract.learn.prior import Cutters


def learn_cuts(regions: Sequence[RegionView], cutters: Cutters) -> Cuts:
    """Besides each decision it notes the commonest among its like, for the texts and markup of other pages."""
    cuts = Cuts(_decide(line_kinds(regions), cutters.line))
    kept = {line for region in regions for line in cuts.kept_lines(region.lines)}
    cuts.keep |= _decide(phrase_kinds(regions, lambda _, line: line in kept), cutters.phrase)
    votes: dict[str, Counter[bool]] = defaultdict(Counter)
    for key, joints in joints_of({region: list(cuts.kept_phrases(region.lines)) for region in regions}).items():
        network = cutters.phrase_joint if joints[0].within_line else cutters.line_joint
        cuts.join[key] = bool(network.log_odds(FeatureTable.of([join_features(joints, len(regions))]))[0] > 0)
        votes[joints[0].gap][cuts.join[key]] += len(joints)
    cuts.join |= _commonest(votes)
    return cuts


def _decide(found: Iterable[Kind], network: Network) -> dict[str, bool]:
    """A stock text is noted only where it is treated otherwise than the other texts at its spot."""
    kinds = list(found)
    doubtful = {kind.key: kind.features for kind in kinds if kind.features}
    odds = dict(zip(doubtful, network.log_odds(FeatureTable.of(list(doubtful.values()))).tolist(), strict=True))
    decided = {kind.key: odds.get(kind.key, 1) > 0 for kind in kinds}
    votes: dict[str, Counter[bool]] = defaultdict(Counter)
    for kind in kinds:
        votes[kind.members[0].key][decided[kind.key]] += len(kind.members)
    usual = {key: decided.get(key, commonest) for key, commonest in _commonest(votes).items()}
    return usual | {kind.key: decided[kind.key] for kind in kinds if decided[kind.key] != usual[kind.members[0].key]}


def _commonest(votes: Mapping[str, Counter[bool]]) -> dict[str, bool]:
    return {key: counts[True] >= counts[False] for key, counts in votes.items()}
