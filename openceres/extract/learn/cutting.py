"""Decides each slot's cuts: one network says which pieces are kept, and another which of those are joined."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from openceres.extract.learn.cut_features import SlotEvidence, join_features, joints_of
from openceres.extract.learn.network import FeatureTable, Network
from openceres.extract.program.cuts import Cuts, gap_between, spot_key
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Sighting, Slot


def learn_cuts(
    sample: AlignedSample, slots: Mapping[Slot, Sequence[Sighting]], keeper: Network, joiner: Network
) -> dict[Slot, Cuts]:
    return {
        slot: Cuts() if slot.side == "inside" else _slot_cuts(SlotEvidence(sample, slot, sightings), keeper, joiner)
        for slot, sightings in slots.items()
    }


def _slot_cuts(evidence: SlotEvidence, keeper: Network, joiner: Network) -> Cuts:
    """Besides each decision it notes the commonest among its like, for the texts and markup of other pages."""
    odds = keeper.log_odds(FeatureTable.of([evidence.keep_features(key) for key in evidence.kinds]))
    cuts = Cuts({key: bool(own > 0) for key, own in zip(evidence.kinds, odds, strict=True)})
    votes: dict[str, Counter[bool]] = defaultdict(Counter)
    general = {key: spot_key(members[0][0].spots[members[0][1]]) for key, members in evidence.kinds.items()}
    for key, members in evidence.kinds.items():
        votes[general[key]][cuts.keep[key]] += len(members)
    cuts.keep = _commonest(votes) | cuts.keep
    cuts.keep = {key: kept for key, kept in cuts.keep.items() if key in votes or kept != cuts.keep[general[key]]}

    joints = joints_of((region, [spot for _, spot in cuts.kept(region.spots)]) for region in evidence.regions)
    odds = joiner.log_odds(FeatureTable.of([join_features(found, len(evidence.regions)) for found in joints.values()]))
    votes = defaultdict(Counter)
    for (key, found), own in zip(joints.items(), odds, strict=True):
        _, spots, position = found[0]
        cuts.join[key] = bool(own > 0)
        votes[gap_between(spots[position - 1].piece, spots[position].piece)][cuts.join[key]] += len(found)
    cuts.join |= _commonest(votes)
    return cuts


def _commonest(votes: Mapping[str, Counter[bool]]) -> dict[str, bool]:
    return {key: counts[True] >= counts[False] for key, counts in votes.items()}
