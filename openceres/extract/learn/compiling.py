"""Turns judged slots into the rules of a program."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from openceres.extract.method import Candidates, CandidateSlot, Example, Pair
from openceres.extract.program.cuts import Cuts, merged_cuts
from openceres.extract.program.program import ACCEPTED, ANY_LABEL, Program, SlotRule

_SAMPLES = 3
_LONGEST_SAMPLE = 80


def compile_program(candidates: Candidates, examples: Sequence[Example], withheld: Collection[str] = ()) -> Program:
    """It has no rule for a slot that only the `withheld` pages have."""
    judged: dict[int, list[tuple[Example, Pair]]] = defaultdict(list)
    for example in examples:
        if (pair := candidates.pairs[example.pair]).page not in withheld:
            judged[int(pair.slot)].append((example, pair))
    unseen = {int(candidates.pairs[example.pair].slot) for example in examples} - judged.keys()
    slots = [slot for slot in candidates.slots if slot.id not in unseen]
    places: dict[str, set[str]] = defaultdict(set)
    for slot in slots:
        places[slot.label].add(slot.place)
    rules = {slot.id: _rule(slot, judged[slot.id], places[slot.label]) for slot in slots if slot.id in judged}
    return replace(
        Program.from_data(candidates.template["program"]),
        slots=[*rules.values(), *_open_rules(slots, rules)],
        known_labels=sorted({slot.label for slot in slots if slot.details["colon"]}),
    )


def samples_of(texts: Iterator[str]) -> list[str]:
    return list(dict.fromkeys(text[:_LONGEST_SAMPLE] for text in texts))[:_SAMPLES]


def _rule(slot: CandidateSlot, judged: Sequence[tuple[Example, Pair]], places: set[str]) -> SlotRule:
    example = judged[0][0]
    return SlotRule(
        label=slot.label,
        place=slot.place,
        side=slot.side,
        confidence=example.score,
        cuts=Cuts(**slot.details["cuts"]),
        colon=slot.details["colon"],
        relation=example.relation,
        besides=sorted(places - {slot.place}),
        pages=slot.pages,
        samples=samples_of(pair.value for _, pair in judged),
    )


def _open_rules(slots: Sequence[CandidateSlot], rules: dict[int, SlotRule]) -> Iterator[SlotRule]:
    """A label that the sample lacked is judged as the rarer labels at its place were."""
    groups: dict[tuple[str, str, bool], list[CandidateSlot]] = defaultdict(list)
    labels: dict[str, set[str]] = defaultdict(set)
    for slot in slots:
        groups[slot.place, slot.side, slot.details["colon"]].append(slot)
        labels[slot.place].add(slot.label)
    for (place, side, _), members in groups.items():
        accepted = [rules[s.id] for s in members if s.id in rules and rules[s.id].confidence >= ACCEPTED]
        rarer = sorted(members, key=lambda slot: slot.pages)[: (len(members) + 1) // 2]
        # The more labels a place has, the likelier it is to have yet another.
        confidence = fmean(rules[s.id].confidence if s.id in rules else 0 for s in rarer) * (1 - 0.5 / len(members))
        if side != "inside" and len(accepted) > 1 and confidence >= ACCEPTED:
            cuts, first = merged_cuts([rule.cuts for rule in accepted]), accepted[0]
            yield SlotRule(
                ANY_LABEL, place, first.side, round(confidence, 3), cuts, first.colon, None, sorted(labels[place])
            )
