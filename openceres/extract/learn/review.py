"""Checks a program against evidence that no network had a say in, and finds what it leaves out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from openceres.extract.learn.compiling import samples_of
from openceres.extract.learn.hints import nearness_to_roles
from openceres.extract.method import Trial
from openceres.extract.program.claims import Claim
from openceres.extract.program.program import LeftOut
from openceres.extract.template.labels import Label
from openceres.extract.template.lines import is_control
from openceres.extract.template.sample import AlignedSample
from openceres.page.fact import Fact
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Piece
from openceres.page.strings import may_be_label, trim

_MOST_LEFT_OUT = 60


def review_trial(sample: AlignedSample, found: Mapping[int, Sequence[Claim]]) -> Trial:
    """`found` has what a program believes of the withheld pages, by their position in the sample."""
    plain = agreed = 0
    for page, claims in found.items():
        read = {(claim.label.end, piece.index) for claim in claims for value in claim.values for piece in value.pieces}
        pairs = [(label.index + 1, value.index) for label, value in _plain_pairs(sample, sample.texts[page].pieces)]
        plain, agreed = plain + len(pairs), agreed + len(read.intersection(pairs))
    fixed = {(page, piece.index) for page in found for piece in _fixed_texts(sample, page)}
    # Under a plain label, a link that every page has may well be a fact, such as a shop's one brand.
    unmarked = ((page, c) for page, claims in found.items() for c in claims if not _is_marked(c.label))
    given = {(page, piece.index) for page, claim in unmarked for value in claim.values for piece in value.pieces}
    return Trial(plain, agreed, len(fixed), len(fixed & given))


def _plain_pairs(sample: AlignedSample, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Piece]]:
    """A label of most pages, marked as one and shown once, right before a text that few other pages have."""
    shown = Counter(piece.text for piece in pieces)
    for label, value in pairwise(pieces):
        is_marked = (label.block.tag, value.block.tag) in (("th", "td"), ("dt", "dd")) or label.has_colon
        is_label = is_marked and label.opens_line and shown[label.text] == 1 and sample.share(label.text) >= 0.5
        if is_label and sample.share(value.text) < 0.5 and not (value.has_colon or value.part.style or value.described):
            yield label, value


def _is_marked(label: Label) -> bool:
    return label.colon or (label.frame is not None and label.frame.tag in ("th", "dt"))


def _fixed_texts(sample: AlignedSample, page: int) -> Iterator[Piece]:
    """The links and headings that every page has at the same place."""
    for piece in sample.texts[page].pieces:
        is_furniture = is_control(piece) or piece.block.tag in HEADING_TAGS
        if is_furniture and sample.texts_at[piece.part.place][piece.text] == len(sample.pages):
            yield piece


def find_left_out(sample: AlignedSample, found: Sequence[Sequence[Fact]]) -> list[LeftOut]:
    """The places of at least half the pages whose texts vary and are mostly in no fact. Menus and adverts are not."""
    missed: dict[str, list[tuple[int, Piece]]] = defaultdict(list)
    balance: Counter[str] = Counter()
    for page, ((pieces, _), facts) in enumerate(zip(sample.texts, found, strict=True)):
        stated = "\n".join({text for fact in facts for text in (fact.subject, fact.predicate, fact.object)})
        for piece in pieces:
            if sample.constancy(piece) < 0.5 and not (piece.described or piece.part.style):
                is_missed = trim(piece.text) not in stated
                balance[piece.part.place] += 1 if is_missed else -1
                if is_missed:
                    missed[piece.part.place].append((page, piece))
    parts = []
    for place, members in missed.items():
        pages, (page, first) = len({page for page, _ in members}), members[0]
        pieces = sample.texts[page].pieces
        roles = nearness_to_roles(first.part, len(pieces))
        if balance[place] > 0 and 2 * pages >= len(sample.pages) and not roles["chrome"] + roles["others"]:
            before = (p.text for p in pieces[max(first.index - 8, 0) : first.index][::-1] if p.text in sample.constants)
            label = trim(next(filter(may_be_label, before), ""))
            parts.append(LeftOut(place, label, pages, samples_of(piece.text for _, piece in members)))
    return sorted(parts, key=lambda part: -part.pages)[:_MOST_LEFT_OUT]
