"""The candidates step: aligns the sample, cuts every slot's values, and describes each slot to the networks."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from openceres.extract.learn.cuts import Cuts
from openceres.extract.learn.cutting import learn_cuts
from openceres.extract.learn.keep_features import RegionView
from openceres.extract.learn.network import probability
from openceres.extract.learn.prior import Cutters, Prior
from openceres.extract.learn.propagation import tie_slots, with_peers
from openceres.extract.learn.seeds import describe_topic
from openceres.extract.learn.slot_features import Filling, describe_slots
from openceres.extract.learn.subject import learn_subject
from openceres.extract.method import Candidates, CandidateSlot, Pair
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Sighting, Slot, find_slots

# Seeds cannot save a slot that is less likely than this, so its values are not stored.
_HOPELESS = 0.002
_MOST_VALUES = 50


def find_candidates(sample: AlignedSample, prior: Prior) -> Candidates:
    subject_rule = learn_subject(sample, prior.subject)
    subjects = [subject_rule.find(page, text) for page, text in zip(sample.pages, sample.texts, strict=True)]
    cuts, filled = fill_slots(sample, find_slots(sample, [s.text for s in subjects]), prior.cutters)
    all_ties = tie_slots(filled)
    table = with_peers(describe_slots(sample, filled, subjects), all_ties)
    odds = prior.slot.log_odds(table)
    slots: list[CandidateSlot] = []
    pairs: list[Pair] = []
    for (slot, fillings), row, chance, ties in zip(
        filled.items(), table.rows.tolist(), probability(odds).tolist(), all_ties, strict=True
    ):
        number, pages = len(slots), len({filling.sighting.page for filling in fillings})
        details = {"colon": fillings[0].sighting.label.colon, "cuts": asdict(cuts[slot]), "ties": ties}
        slots.append(CandidateSlot(number, *slot, pages, chance, row, details))
        for (page, label, _), values in fillings if chance >= _HOPELESS else ():
            name = sample.pages[page].name
            for text, (first, *_) in values[:_MOST_VALUES]:
                pairs.append(Pair(len(pairs), name, slot.label, text, label.start, first.index, str(number)))
    topics = list(map(describe_topic, sample.pages, sample.texts, subjects))
    return Candidates(pairs, slots, {"subject": asdict(subject_rule), "features": table.names, "topics": topics})


def fill_slots(
    sample: AlignedSample, slots: Mapping[Slot, Sequence[Sighting]], cutters: Cutters
) -> tuple[dict[Slot, Cuts], dict[Slot, list[Filling]]]:
    """Each slot's cuts, and the values of the slots that have any."""
    all_cuts, filled = {}, {}
    for slot, sightings in slots.items():
        regions = [RegionView(sample, sighting) for sighting in sightings]
        all_cuts[slot] = cuts = Cuts() if slot.side == "inside" else learn_cuts(regions, cutters)
        if fillings := [
            Filling(region.sighting, found) for region in regions if (found := cuts.values(slot.label, region.lines))
        ]:
            filled[slot] = fillings
    return all_cuts, filled
