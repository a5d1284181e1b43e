"""Describes bare slots to the network, by what sets a value about the topic apart from the rest of a page."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import log1p

from openceres.extract.bare.cues import cues_of, nearness_to_cues
from openceres.extract.bare.shapes import SHAPES
from openceres.extract.bare.slots import BareSlot, Sighting
from openceres.extract.bare.spans import Span
from openceres.extract.declared.agreement import figures, stock_term
from openceres.extract.declared.topic import likeness
from openceres.extract.learn.hints import nearness_to_roles
from openceres.extract.learn.naming_places import Subject
from openceres.extract.learn.network import Features, FeatureTable, mean, mean_features
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.wording import wording
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part
from openceres.page.relations import PRICE_OR_FORMER, standard_relation
from openceres.page.strings import digit_share, ends_sentence, width
from openceres.page.terms import OUT_OF_STOCK
from openceres.page.text import match_key
from openceres.page.values import day_in
from openceres.page.vocabulary import is_word

KINDS = (*SHAPES, "description", "image")

_DESCRIBED_SIGHTINGS = 5
_CELLS = frozenset({"td", "th", "dd", "dt"})
_SEPARATOR = re.compile(r"[>›»→/\\|]")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp)\b", re.IGNORECASE)


def describe_bare_slots(
    sample: AlignedSample,
    slots: Mapping[BareSlot, Sequence[Sighting]],
    subjects: Sequence[Subject],
    taken: Sequence[set[int]],
) -> FeatureTable:
    views = [_PageView(sample, page, subject, taken[page]) for page, subject in enumerate(subjects)]
    for slot, sightings in slots.items():
        for page, span, _ in sightings:
            views[page].note(slot, span)
    rows = []
    for slot, sightings in slots.items():
        chosen = sightings[:: -(-len(sightings) // _DESCRIBED_SIGHTINGS)]
        on_pages = mean_features([views[sighting.page].describe(sighting) for sighting in chosen])
        rows.append({**_across_pages(sample, slot, sightings), **on_pages})
    return FeatureTable.of(rows)


def _scaled(count: float) -> float:
    return log1p(max(count, 0)) / 4


def _across_pages(sample: AlignedSample, slot: BareSlot, sightings: Sequence[Sighting]) -> Features:
    """What compares pages is 0 where there is only one."""
    pages, others = len({sighting.page for sighting in sightings}), len(sample.pages) - 1
    values = Counter(tuple(sighting.span.values) for sighting in sightings)
    variety = (len(values) - 1) / max(len(sightings) - 1, 1)
    trust = (pages - 1) / (pages + 1)
    # Most products of a shop are in stock, and most pages of a section have one breadcrumb.
    may_repeat = slot.kind in ("availability", "category", "brand")
    sold_out = (
        mean(stock_term(value) == OUT_OF_STOCK for (value,) in values.elements()) if slot.kind == "availability" else 0
    )
    return {
        **{f"is_{kind}": slot.kind == kind for kind in KINDS},
        "alone": others == 0,
        "coverage": (pages - 1) / max(others, 1),
        "absence": (1 - pages / (others + 1)) * others / (others + 2),
        "variety": variety * trust,
        "constant": trust * (len(values) == 1 and not may_repeat),
        "constant_may_be": trust * (len(values) == 1 and may_repeat),
        "sold_out": sold_out,
        "always_sold_out": trust * (sold_out == 1) * pages / (others + 1),
        "uneven": len({sighting.alike for sighting in sightings}) > 1 and slot.kind == "other",
        "rank": slot.rank,
        "links": slot.cut == "links",
        "trail": slot.state == "trail",
        "own_text": slot.cut == "own",
        "paragraphs": slot.cut == "paragraphs",
        "hidden": slot.state == "hidden",
        "former_as_price": slot.kind == "price" and slot.state == "former",
        "former": slot.kind == "listPrice" and slot.state in ("former", "struck"),
        "current_as_former": slot.kind == "listPrice" and slot.state not in ("former", "struck"),
    }


class _PageView:
    def __init__(self, sample: AlignedSample, page: int, subject: Subject, taken: set[int]) -> None:
        self._sample, self._subject, self._taken = sample, subject, sorted(taken)
        self._stock: set[str | None] = set()
        self._prices: dict[int, float] = {}
        self._pieces, parts = sample.texts[page]
        self._anchor = subject.part or next((part for part in parts if part.tag == "h1"), parts[0])
        self._around_anchor = set(self._anchor.lineage())
        self._headings = [part.start for part in parts if part.tag in HEADING_TAGS]
        small = (part for part in parts if part.start >= self._anchor.start and part.end - part.start < 4)
        self._buying = next((part for part in small if "buy" in cues_of(part.element)), None)
        # Counts of the pieces before each one. A box of facts beside a text does not set the text far from the subject.
        self._loose = [0, *accumulate(piece.block.tag not in _CELLS for piece in self._pieces)]
        self._long = [0, *accumulate(len(p.text) > 60 and p.block.tag not in _CELLS for p in self._pieces)]
        self._title = match_key(sample.pages[page].title)
        self._address = match_key(sample.pages[page].base_url or "")
        self._distances: dict[str, set[float]] = defaultdict(set)
        self._showings: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._named: set[int] = set()

    def note(self, slot: BareSlot, span: Span) -> None:
        self._distances[slot.kind].add(self._distance(span))
        self._showings[slot.kind, span.values[0]].add(_start(span))
        if span.plain and slot.kind != "address":
            self._named.update(piece.index for piece in span.pieces)
        if slot.kind == "availability" and span.plain and self._distance(span) < 100:
            self._stock.add(stock_term(span.values[0]))
        if slot.kind == "price" and not slot.state:
            self._prices[_start(span)] = max(figures(span.values[0]), default=0)

    def _distance(self, span: Span) -> float:
        """Values mostly follow the subject."""
        gap = _start(span) - self._anchor.start
        return gap if gap >= 0 else -2.1 * gap

    def describe(self, sighting: Sighting) -> Features:
        span = sighting.span
        cues = nearness_to_cues(span.part, len(self._pieces))
        is_price = span.kind in PRICE_OR_FORMER
        if span.kind == "category":
            cues["category"] = max(
                cues["category"], nearness_to_cues(span.pieces[0].part, len(self._pieces))["category"]
            )
        own_cue = cues["price" if is_price else "trail" if span.state == "trail" else span.kind]
        roles = nearness_to_roles(span.part, len(self._pieces))
        if span.kind == "category":
            roles["chrome"] *= 1 - own_cue
        neighbours = dict(self._neighbours(span))
        for name in ("among_facts", "near_subject", "whole_line"):
            # A menu is no part of the facts, however near it stands.
            neighbours[name] *= 1 - roles["chrome"]
        return {
            **self._position(span),
            **{f"role_{role}": nearness for role, nearness in roles.items()},
            "cue": own_cue * (span.kind != "other"),
            "cue_of_other": own_cue * (span.kind == "other"),
            "cue_current": cues["current"] * (span.kind == "price"),
            "cue_side": cues["side"],
            "cue_buy": cues["buy"],
            "cue_small": cues["small"] * (span.kind == "image"),
            "plain": span.plain,
            "has_a_kind": span.kind == "other" and _start(span) in self._named,
            "alike": _scaled(sighting.alike - 1) * (span.kind != "image"),
            "alike_pictures": _scaled(sighting.alike - 1) * (span.kind == "image"),
            "shown_again": _scaled(len(self._showings[span.kind, span.values[0]]) - 1),
            **neighbours,
            **self._setting(span),
            **self._text(span),
            **self._list(span),
            **self._picture(span),
        }

    def _position(self, span: Span) -> Features:
        start, anchor, size = _start(span), self._anchor, len(self._pieces)
        common = next(part for part in span.part.lineage() if part in self._around_anchor)
        buying = 8 / (8 + abs(self._buying.start - start)) if self._buying else 0
        is_of_product = span.kind in ("price", "listPrice", "availability", "sku", "brand")
        leads = span.state == "trail" or span.kind == "image"
        low, high = sorted((start, anchor.end))
        distance = self._distance(span)
        nearer = sum(other < distance for other in self._distances[span.kind])
        return {
            "after_subject": _scaled(start - anchor.end),
            "before_subject": _scaled(anchor.start - start) * (not leads),
            "leads_to_subject": _scaled(anchor.start - start) * leads,
            "trail_after_subject": span.state == "trail" and start > anchor.start,
            "in_subject": common is anchor and anchor.depth > 0,
            "common_size": _scaled(common.end - common.start),
            "common_share": (common.end - common.start) / (size + 30),
            "steps_up": _scaled(anchor.depth - common.depth),
            "steps_down": _scaled(span.part.depth - common.depth),
            "headings_passed": _scaled(bisect_left(self._headings, high) - bisect_left(self._headings, low)),
            "text_passed": _scaled(self._loose[high] - self._loose[low]),
            "prose_passed": _scaled(self._long[high] - self._long[low]),
            "first_prose": span.kind == "description" and start >= anchor.end and self._long[high] == self._long[low],
            "nearer": _scaled(nearer),
            "nearest": nearer == 0,
            "position": start / (size + 30),
            "near_buying": buying * is_of_product,
            "odd_near_buying": buying * (span.kind in ("author", "date", "address", "telephone")),
            "nothing_to_buy": is_of_product and self._buying is None,
        }

    def _neighbours(self, span: Span) -> Features:
        start, end = _start(span), span.pieces[-1].index + 1 if span.pieces else _start(span)
        is_other, is_prose = span.kind == "other", span.kind == "description"
        own = max(figures(span.values[0]), default=0) if span.kind in PRICE_OR_FORMER else 0
        rivals = [self._prices[n] for n in range(start - 4, end + 4) if own and n in self._prices]
        has_lower = any(own / 4 < rival < own for rival in rivals)
        after = bisect_left(self._taken, start)
        gap = min((abs(index - start) for index in self._taken[max(after - 1, 0) : after + 1]), default=1000)
        around = (*self._pieces[max(start - 1, 0) : start], *self._pieces[end : end + 1])
        return {
            "price_above_its_neighbour": has_lower and span.kind == "price",
            "former_above_its_neighbour": has_lower and span.kind == "listPrice",
            "stock_disputed": span.kind == "availability" and len(self._stock) > 1,
            "among_facts": is_other * 4 / (4 + gap),
            "near_subject": is_other * 4 / (4 + self._distance(span)),
            "whole_line": is_other and all(piece.line != span.pieces[0].line for piece in around),
            "prose_goes_on": is_prose * sum(width(piece.text) > 60 for piece in around),
            "prose_has_values": _scaled(sum(piece.index in self._named for piece in span.pieces)) * is_prose,
        }

    def _setting(self, span: Span) -> Features:
        start, part = _start(span), span.part
        tags = {outer.tag for outer in part.lineage() if outer.end - outer.start < part.end - part.start + 12}
        before = self._pieces[start - 1] if start and span.pieces else None
        label = standard_relation(before.text) if before else None
        line = [
            piece
            for piece in (self._pieces[max(start - 6, 0) : start + len(span.pieces) + 6] if span.pieces else ())
            if piece.line in (span.pieces[0].line, span.pieces[-1].line) and piece not in span.pieces
        ]
        is_elsewhere = bool(part.link) and not (part.link or "").startswith(("#", "javascript", "tel:"))
        # A link that searches for its own text, as a status does, leads to no other topic.
        is_elsewhere &= match_key(span.values[0][:40]) not in match_key((part.link or "").partition("?")[2])
        return {
            "label_of_kind": label == span.kind,
            "label_of_another": label not in (None, span.kind),
            "after_colon": before is not None and before.has_colon and label != span.kind,
            "rest_of_line": _scaled(sum(width(piece.text) for piece in line)),
            "linked": is_elsewhere and span.kind not in ("author", "brand", "category", "image"),
            "linked_name": is_elsewhere and span.kind in ("author", "brand"),
            "in_control": span.kind != "image" and (not tags.isdisjoint(("button", "label")) or part.link in ("#", "")),
            "in_cell": not tags.isdisjoint(_CELLS),
            "in_item": "li" in tags,
            "in_heading": not tags.isdisjoint(HEADING_TAGS),
            "in_card": span.kind != "image" and self._is_in_card(part),
        }

    def _is_in_card(self, part: Part) -> bool:
        """A small box with a picture that links to another page is about that page."""
        for outer in part.lineage():
            if outer in self._around_anchor or outer.end - outer.start > 25:
                break
            for link in outer.element.iter("a"):
                address = link.get("href", "#")
                leads_away = not address.startswith(("#", "javascript")) and not _PICTURE_FILE.search(address)
                if leads_away and link.find(".//img") is not None:
                    return True
        return False

    def _text(self, span: Span) -> Features:
        pieces, value = span.pieces, span.values[0] if span.pieces else ""
        lengths = [len(piece.text) for piece in pieces]
        length, key = sum(lengths) or 1, match_key(value[:100])
        is_prose, is_other = span.kind == "description", span.kind == "other"
        told = day_in(value) or value if span.kind == "date" else value
        words = wording(" ".join(piece.text for piece in pieces[:8]))

        def share(holds: Sequence[object]) -> float:
            return sum(own for own, held in zip(lengths, holds, strict=True) if held) / length

        return {
            "surplus": _scaled(length - len(told)) * (span.kind not in ("category", "image")),
            "length": _scaled(width(value)) * is_other,
            "digits": digit_share(value) * is_other,
            "described": share([piece.described for piece in pieces]),
            "in_title": len(key) > 2 and key in self._title,
            "in_address": len(key) > 3 and key in self._address,
            "is_subject": bool(value) and not is_prose and likeness(value, self._subject.text) > 0.8,
            "site_wide": share([self._sample.share(piece.text) > 0.8 for piece in pieces]) * (is_prose or is_other),
            "furniture": words.furniture,
            "attribute": words.attribute * is_other,
            "prose_length": _scaled(width(value)) * is_prose,
            "prose_long_pieces": share([width(piece.text) > 50 for piece in pieces]) * is_prose,
            "prose_sentences": share([ends_sentence(piece.text + piece.trail) for piece in pieces]) * is_prose,
            "prose_links": share([piece.part.link for piece in pieces]) * is_prose,
            "prose_headings": _scaled(sum(piece.block.tag in HEADING_TAGS for piece in pieces)) * is_prose,
            "prose_labels": mean(piece.has_colon or piece.block.tag in ("td", "th") for piece in pieces) * is_prose,
            "prose_controls": _scaled(pieces[-1].controls - pieces[0].controls) if is_prose else 0,
            "prose_is_short": is_prose and width(value) < 100,
            "prose_opens_short": is_prose and lengths[0] < 30 and len(pieces) > 1 and pieces[1].opens_line,
            "prose_names_subject": is_prose and match_key(self._subject.text)[:12] in key,
        }

    def _list(self, span: Span) -> Features:
        pieces = self._pieces[span.part.start : span.part.end] if span.kind == "category" else []
        return {
            "list_from_home": any(is_word(piece.text, "home") or piece.part.link == "/" for piece in pieces[:2]),
            "list_to_subject": bool(pieces) and likeness(pieces[-1].text, self._subject.text) > 0.7,
            "list_separated": any(_SEPARATOR.search(piece.trail + piece.lead) for piece in pieces),
            "list_length": _scaled(len(pieces)),
            "list_unlinked": _scaled(sum(piece.part.link is None for piece in pieces[:-1])),
            "list_places": _scaled(len({piece.part.place for piece in span.pieces}) - 1) if pieces else 0,
            "list_is_partial": bool(pieces) and self._is_partial(span.part),
        }

    def _is_partial(self, part: Part) -> bool:
        """It is one member of a list."""
        return any(outer.tag in ("li", "a") for outer in part.lineage() if outer.end - outer.start < 4)

    def _picture(self, span: Span) -> Features:
        element, is_picture = span.part.element, span.kind == "image"
        address, link = span.values[0] if is_picture else "", span.part.link if is_picture else None
        sizes = [int(own) for name in ("width", "height") if (own := element.get(name, "")[:4]).isdecimal()]
        size = max(sizes, default=0) if is_picture else 0
        words = element.get("alt") or element.get("title") or ""
        return {
            "picture_named": likeness(words, self._subject.text) if is_picture else 0,
            "picture_file_named": likeness(address.rpartition("/")[2], self._subject.text),
            "picture_large": size >= 180,
            "picture_small": 0 < size < 80,
            "picture_photo": _PICTURE_FILE.search(address) is not None,
            "picture_of_site": re.search(r"logo|icon|sprite|banner|\.gif", address, re.IGNORECASE) is not None,
            "picture_enlarges": bool(link and _PICTURE_FILE.search(link)),
            "picture_links": bool(link and not _PICTURE_FILE.search(link) and not link.startswith(("#", "javascript"))),
        }


def _start(span: Span) -> int:
    return span.pieces[0].index if span.pieces else span.part.start
