"""The places of a template whose texts vary from page to page, and give no fact."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from openceres.extract.template.sample import AlignedTexts
from openceres.page.fact import Fact
from openceres.page.reader import Piece
from openceres.page.strings import may_be_label, trim


class MissedPlace(NamedTuple):
    """`before` is the template's last text ahead of it. `pieces` go by their page's position in the sample."""

    place: str
    before: str
    pieces: dict[int, list[Piece]]


def missed_places(sample: AlignedTexts, found: Sequence[Sequence[Fact]]) -> list[MissedPlace]:
    """Those on half the pages or more whose texts are mostly in no fact, commonest first. Menus are left aside."""
    missed: dict[str, dict[int, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    balance: Counter[str] = Counter()
    for page, ((pieces, _), facts) in enumerate(zip(sample.texts, found, strict=True)):
        stated = "\n".join({text for fact in facts for text in (fact.subject, fact.predicate, fact.object)})
        for piece in pieces:
            if sample.constancy(piece) < 0.5 and not (piece.described or piece.part.style):
                is_missed = trim(piece.text) not in stated
                balance[piece.part.place] += 1 if is_missed else -1
                if is_missed:
                    missed[piece.part.place][page].append(piece)
    places = []
    for place, members in missed.items():
        page, (first, *_) = next(iter(members.items()))
        is_aside = any(part.tag in ("nav", "header", "footer", "aside") for part in first.part.lineage())
        if balance[place] > 0 and 2 * len(members) >= len(sample.texts) and not is_aside:
            earlier = sample.texts[page].pieces[max(first.index - 8, 0) : first.index][::-1]
            before = (piece.text for piece in earlier if sample.share(piece.text) >= 0.5)
            places.append(MissedPlace(place, trim(next(filter(may_be_label, before), "")), dict(members)))
    return sorted(places, key=lambda own: -len(own.pieces))
