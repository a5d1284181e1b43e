"""Reads the values of the slots that were judged to hold facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from openceres.extract.learn.claims import Claim, settle
from openceres.extract.learn.cuts import Cuts
from openceres.extract.method import Candidates, Example
from openceres.extract.template.labels import labels_at
from openceres.extract.template.lines import lines_of
from openceres.extract.template.regions import region_of
from openceres.extract.template.slots import Slot, captioned_figure
from openceres.page.reader import Piece


class SlotReader:
    def __init__(self, candidates: Candidates, examples: Sequence[Example], constants: Collection[str]) -> None:
        self._constants = constants
        self._at: dict[str, dict[str, list[tuple[Slot, Cuts, Example]]]] = defaultdict(lambda: defaultdict(list))
        verdicts = {int(candidates.pairs[example.pair].slot): example for example in reversed(examples)}
        for number, example in sorted(verdicts.items(), key=lambda pair: (pair[1].score, pair[0])):
            slot = candidates.slots[number]
            own = Slot(slot.label, slot.place, slot.side), Cuts(**slot.details["cuts"]), example
            self._at[slot.place][slot.label].append(own)

    def claims(self, pieces: Sequence[Piece], topic: str) -> list[Claim]:
        """In page order."""
        found = [own for piece in pieces if piece.part.place in self._at for own in self._here(pieces, piece, topic)]
        return sorted(settle(found), key=lambda claim: claim.label.start)

    def _here(self, pieces: Sequence[Piece], piece: Piece, topic: str) -> Iterator[Claim]:
        slots, captioned = self._at[piece.part.place], captioned_figure(pieces, piece)
        for label, figure in (*((label, None) for label in labels_at(pieces, piece)), *filter(None, [captioned])):
            for slot, cuts, example in slots.get(label.text, ()):
                if (slot.side == "inside") == bool(figure):
                    spots = figure or region_of(pieces, label, slot.side, self._constants, topic)
                    if values := cuts.values(label.text, lines_of(spots)):
                        yield Claim(example.score, slot, label, values, example.relation)
