"""Finds a page's labelled facts by a program's slot rules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from openceres.extract.program.claims import Claim, settle
from openceres.extract.program.program import ACCEPTED, ANY_LABEL, SlotRule
from openceres.extract.template.labels import Label, labels_at
from openceres.extract.template.lines import lines_of
from openceres.extract.template.regions import region_of
from openceres.extract.template.slots import Slot, captioned_figure
from openceres.page.reader import Piece
from openceres.page.text import COLONS

# A label that has left its place is believed this much, of what it was believed above even odds.
_MOVED = 0.5
_AFTER_A_LABEL = COLONS + " "


class SlotFinder:
    def __init__(self, rules: Sequence[SlotRule], constants: Collection[str]) -> None:
        self._constants = constants
        self._at: dict[str, dict[str, list[SlotRule]]] = defaultdict(lambda: defaultdict(list))
        self._movable: dict[str, SlotRule] = {}
        for rule in sorted(rules, key=lambda rule: rule.confidence):
            self._at[rule.place][rule.label].append(rule)
            if rule.side == "after" and rule.confidence >= ACCEPTED and rule.label != ANY_LABEL:
                self._movable[rule.label] = rule
        self._figure_places = {rule.place for rule in rules if rule.side == "inside"}

    def claims(self, pieces: Sequence[Piece], topic: str) -> list[Claim]:
        """In page order."""
        found = [
            claim for piece in pieces if piece.part.place in self._at for claim in self._here(pieces, piece, topic)
        ]
        if missing := self._movable.keys() - {claim.slot.label for claim in found}:
            found += self._moved(pieces, missing, topic)
        return sorted(settle(found), key=lambda claim: claim.label.start)

    def is_new(self, claim: Claim) -> bool:
        return claim.slot.label not in self._at.get(claim.slot.place, ())

    def _here(self, pieces: Sequence[Piece], piece: Piece, topic: str) -> Iterator[Claim]:
        rules = self._at[piece.part.place]
        labels = list(labels_at(pieces, piece))
        known = [(label, rule) for label in labels for rule in rules.get(label.text, ()) if rule.side != "inside"]
        for rule in () if known or not labels else rules.get(ANY_LABEL, ()):
            if _is_open_to(rule, labels, piece):
                known.append((labels[-1], rule))
        for label, rule in known:
            yield from self._claim(pieces, label, rule, rule.confidence, topic)
        if piece.part.place in self._figure_places and (captioned := captioned_figure(pieces, piece)):
            label, spots = captioned
            for rule in rules.get(label.text, ()):
                if rule.side == "inside" and (values := rule.cuts.values(label.text, lines_of(spots))):
                    yield Claim(rule.confidence, Slot(rule.label, rule.place, rule.side), label, values, rule.relation)

    def _moved(self, pieces: Sequence[Piece], missing: Collection[str], topic: str) -> Iterator[Claim]:
        """A known label in markup that the sample did not have. Cards about other things would repeat it."""
        starts = [piece for piece in pieces if piece.text.rstrip(_AFTER_A_LABEL) in missing]
        counts = Counter(piece.text for piece in starts)
        for piece in starts:
            rule, place = self._movable[piece.text.rstrip(_AFTER_A_LABEL)], piece.part.place
            if counts[piece.text] > 1 or place in rule.besides or rule.label in self._at.get(place, ()):
                continue
            label = next(labels_at(pieces, piece), None)
            if label and label.colon == rule.colon and _last_tag(place) == _last_tag(rule.place):
                yield from self._claim(pieces, label, rule, ACCEPTED + _MOVED * (rule.confidence - ACCEPTED), topic)

    def _claim(
        self, pieces: Sequence[Piece], label: Label, rule: SlotRule, confidence: float, topic: str
    ) -> Iterator[Claim]:
        region = region_of(pieces, label, rule.side, self._constants, topic)
        if values := rule.cuts.values(label.text, lines_of(region)):
            slot = Slot(label.text, pieces[label.start].part.place, rule.side)
            yield Claim(confidence, slot, label, values, rule.relation)


def _is_open_to(rule: SlotRule, labels: Sequence[Label], piece: Piece) -> bool:
    label = labels[-1]
    judged = any(label.text in rule.besides for label in labels)
    return not judged and label.colon == rule.colon and piece.opens_line and not piece.described


def _last_tag(place: str) -> str:
    return place.rpartition("/")[2].partition(".")[0].partition("#")[0]
