"""Evidence on where a slot's values begin and end, pooled over its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import log1p
from typing import NamedTuple, TypeVar

from openceres.extract.learn.hints import roles_of
from openceres.extract.learn.network import Features, mean, mean_features
from openceres.extract.learn.vocabulary import wording
from openceres.extract.program.cuts import GAPS, continues, gap_between, joint_key, spot_key, stock_text
from openceres.extract.template.labels import TITLE_TAGS
from openceres.extract.template.regions import Spot
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Sighting, Slot
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Piece
from openceres.page.strings import digit_share, ends_sentence, has_digit, has_letter, width

T = TypeVar("T")

# Of each kind of piece, this many are looked at, from different pages where possible.
_EXAMPLES = 3
_ENUMERATOR = re.compile(r"#?\d{1,3}[.):：]")


class Line(NamedTuple):
    first: Spot
    last: Spot
    width: int
    linked: float
    stock: float


class RegionView:
    """One sighting's region. Its `lead` is the first piece that is not the template's own, or else the first."""

    def __init__(self, sample: AlignedSample, sighting: Sighting) -> None:
        self.sighting = sighting
        self.label_style = sample.texts[sighting.page].pieces[sighting.label.start].part.style
        self.spots = spots = sighting.spots
        self.shares = [sample.share(spot.piece.text) for spot in spots]
        varying = (n for n, share in enumerate(self.shares) if share < 0.5 and spots[n].zone != "inner")
        self.lead = next(varying, 0)
        self.lines: dict[int, Line] = {}
        self.line_numbers: dict[int, int] = {}
        self.barriers: dict[int, int] = {}
        barriers = 0
        for number, group in groupby(range(len(spots)), key=lambda n: spots[n].piece.line):
            members = list(group)
            widths = [width(spots[n].piece.text) for n in members]
            total = sum(widths)
            linked = sum(w for w, n in zip(widths, members, strict=True) if spots[n].piece.part.link is not None)
            stock = sum(w * self.shares[n] for w, n in zip(widths, members, strict=True)) / total
            self.line_numbers[number], self.barriers[number] = len(self.lines), barriers
            self.lines[number] = Line(spots[members[0]], spots[members[-1]], total, linked / total, stock)
            barriers += stock > 0.5 and members[0] > self.lead


class SlotEvidence:
    """`kinds` has the pieces of the slot's regions by their key in `Cuts.keep`, as (region, position)."""

    def __init__(self, sample: AlignedSample, slot: Slot, sightings: Sequence[Sighting]) -> None:
        self._sample = sample
        self._slot = slot
        self.regions = [RegionView(sample, sighting) for sighting in sightings]
        self._pages = len({sighting.page for sighting in sightings})
        texts = {(sighting.page, stock_text(spot.piece.text)) for sighting in sightings for spot in sighting.spots}
        self._pages_with_text = Counter(text for _, text in texts)
        self._on_route: dict[str, list[Piece]] = defaultdict(list)
        self._regions_with_route: Counter[str] = Counter()
        self.kinds: dict[str, list[tuple[RegionView, int]]] = defaultdict(list)
        for region in self.regions:
            self._regions_with_route.update({spot.route for spot in region.spots})
            for position, spot in enumerate(region.spots):
                if not (position and spot.piece.bound):
                    self._on_route[spot.route].append(spot.piece)
                    self.kinds[self._key(spot)].append((region, position))
        leads = [region.spots[region.lead] for region in self.regions]
        self._lead_routes = Counter(spot.route for spot in leads)
        self._leads = [spot.piece for spot in leads[:30]]
        self._inline = mean(region.spots[region.lead].zone == "line" for region in self.regions)
        self._varieties = {route: len({p.text for p in found}) / len(found) for route, found in self._on_route.items()}

    def _key(self, spot: Spot) -> str:
        text = stock_text(spot.piece.text)
        pages = self._pages_with_text[text]
        is_stock = (pages > 1 and 8 * pages >= self._pages) or spot.piece.text in self._sample.constants
        return f"{spot_key(spot)} {text}" if is_stock else spot_key(spot)

    def keep_features(self, key: str) -> Features:
        members = self.kinds[key]
        region, position = members[0]
        spot, label = region.spots[position], region.sighting.label
        text, route = stock_text(spot.piece.text), spot.route
        regions = len({id(region) for region, _ in members})
        others = [piece for piece in self._leads if stock_text(piece.text) != text]
        per_region = len(self._on_route[route]) / self._regions_with_route[route]
        lead_route = self._lead_routes.most_common(1)[0][0]
        return mean_features([self._piece_features(*member) for member in _spread(members)]) | {
            **{f"zone_{zone}": spot.zone == zone for zone in ("line", "first", "inner")},
            "side_before": self._slot.side == "before",
            "label_colon": label.colon,
            "label_heading": label.frame is not None and label.frame.tag in TITLE_TAGS,
            "label_cell": label.frame is not None and label.frame.tag in ("th", "td", "dt"),
            "slot_inline": self._inline,
            "slot_pages": 1 / self._pages,
            "is_stock": key != spot_key(spot),
            "stock_share": (self._pages_with_text[text] - 1) / max(self._pages - 1, 1) * (key != spot_key(spot)),
            "kind_regions": regions / len(self.regions),
            "kind_repeats": log1p(len(members) / regions - 1),
            "kind_variety": len({r.spots[n].piece.text for r, n in members}) / len(members),
            "route_regions": self._regions_with_route[route] / len(self.regions),
            "route_repeats": log1p(per_region - 1),
            "route_variety": self._varieties[route],
            "route_leads": self._lead_routes[route] / len(self.regions),
            "lead_repeats": log1p(len(self._on_route[lead_route]) / self._regions_with_route[lead_route]),
            "others_exist": min(len(others), 3) / 3,
            "others_numeric": mean(has_digit(piece.text) for piece in others),
            "others_linked": mean(piece.part.link is not None for piece in others),
            "others_variety": len({piece.text for piece in others}) / max(len(others), 1),
            "wider_than_others": log1p(width(text)) - mean(log1p(width(p.text)) for p in others) if others else 0,
        }

    def _piece_features(self, region: RegionView, position: int) -> Features:
        spot, lead = region.spots[position], region.spots[region.lead]
        piece, part, line = spot.piece, spot.piece.part, region.lines[spot.piece.line]
        before = region.spots[position - 1] if position and line.first is not spot else None
        after = region.spots[position + 1] if line.last is not spot else None
        label = region.sighting.label
        gap = gap_between(before.piece, piece) if before else ""
        holder = part.holding(lead.piece.index)
        near = [p for p in part.lineage() if p.start >= label.end][:4]
        roles = frozenset().union(*map(roles_of, near))
        lead_line = region.lines[lead.piece.line]
        return {
            "level": spot.level,
            "levels_past_lead": spot.level - lead.level,
            "climb": min(spot.route.count("^"), 5),
            "in_label_frame": label.frame is not None and piece.index < label.frame.end and piece.index >= label.end,
            "opens_line": before is None,
            "ends_line": after is None,
            "is_first": position == 0,
            "is_last": position == len(region.spots) - 1,
            "is_lead": position == region.lead,
            "before_lead": position < region.lead,
            "lead_is_stock": region.shares[region.lead],
            "line_number": log1p(region.line_numbers[piece.line]),
            "lines": log1p(len(region.lines)),
            "barriers": min(region.barriers[piece.line], 2),
            "on_lead_line": piece.line == lead.piece.line,
            "in_lead_block": piece.block is lead.piece.block,
            "on_lead_route": spot.route == lead.route,
            "block_like_lead": piece.block.place == lead.piece.block.place,
            "tag_like_lead": (piece.block.tag, piece.block.depth) == (lead.piece.block.tag, lead.piece.block.depth),
            "steps_to_lead": min(piece.block.depth - holder.depth, 4),
            "beside_lead_cell": holder.tag == "tr",
            "lead_linked": lead_line.linked,
            "lead_width": log1p(lead_line.width),
            "width": log1p(width(piece.text)),
            "digits": digit_share(piece.text),
            "has_digit": has_digit(piece.text),
            "has_letter": has_letter(piece.text),
            "sentence": ends_sentence(piece.text + piece.trail),
            "lower_case": piece.text[0].islower(),
            "bracketed": piece.text[0] in "([（" or piece.lead.endswith(("(", "[", "（")),
            "points_on": (piece.text + piece.trail).rstrip().endswith(("»", "›", ">", "→", "...", "…")),
            "enumerator": _ENUMERATOR.fullmatch(piece.text + piece.trail.strip()) is not None,
            "colon": piece.has_colon,
            "colon_in_frame": piece.has_colon and part.end == piece.index + 1,
            "line_has_colon": line.first.piece.has_colon and line.first is not spot,
            "share": region.shares[position],
            "constancy": self._sample.constancy(piece),
            "places": log1p(self._sample.places_with_text[piece.text] - 1) if has_letter(piece.text) else 0,
            "furniture": wording(piece.text).furniture > 0.2,
            "absence": wording(piece.text).absence > 0.05 and region.shares[position] > 0,
            "link": part.link is not None,
            "dead_link": part.link is not None and part.link[:1] in ("", "#", "j"),
            "button": any(p.tag == "button" for p in near),
            "heading": piece.block.tag in HEADING_TAGS,
            "listed": any(p.tag in ("li", "dd") for p in near),
            "paragraph": piece.block.tag == "p",
            "small": any(p.tag in ("small", "sup", "sub") for p in near),
            "bare_text": part is piece.block,
            "described": piece.described,
            "hidden": bool(part.style & ~region.label_style & (Style.HIDDEN | Style.SPOKEN)),
            "action": "action" in roles,
            "elsewhere": not roles.isdisjoint(("chrome", "others", "voices", "aside")),
            "controls_passed": piece.controls > region.spots[0].piece.controls,
            "line_width": log1p(line.width),
            "line_linked": line.linked,
            "line_stock": line.stock,
            "after_link": before is not None and before.piece.part.link is not None,
            "after_stock": region.shares[position - 1] if before else 0,
            "after_figure": before is not None and before.piece.text[-1].isdigit(),
            "before_link": after is not None and after.piece.part.link is not None,
            "before_stock": region.shares[position + 1] if after else 0,
            "between_alike": before is not None and after is not None and before.route == after.route,
            "gap_none": gap == "none",
            "gap_comma": gap == "comma",
            "gap_bar": gap in ("bar", "dash"),
        }


Joint = tuple[RegionView, Sequence[Spot], int]


def joints_of(kept: Iterable[tuple[RegionView, Sequence[Spot]]]) -> dict[str, list[Joint]]:
    """By their key in `Cuts.join`: each kept piece that follows another, as (region, its kept spots, position)."""
    joints: dict[str, list[Joint]] = defaultdict(list)
    for region, spots in kept:
        for position in range(1, len(spots)):
            if not continues(spots[position - 1], spots[position]):
                joints[joint_key(spots[position - 1], spots[position])].append((region, spots, position))
    return joints


def join_features(members: Sequence[Joint], regions: int) -> Features:
    seen_in = len({id(region) for region, _, _ in members})
    return mean_features([_joint_features(*member) for member in _spread(members)]) | {
        "joint_regions": seen_in / regions,
        "joint_repeats": log1p(len(members) / seen_in - 1),
    }


def _joint_features(region: RegionView, spots: Sequence[Spot], position: int) -> Features:
    before, piece, first = spots[position - 1].piece, spots[position].piece, spots[0].piece
    gap, holder = gap_between(before, piece), before.part.holding(piece.index)
    line, line_before = region.lines[piece.line], region.lines[before.line]
    lines = [region.lines[number] for number in list(dict.fromkeys(spot.piece.line for spot in spots[:60]))[:12]]
    entered = [part.tag for part in piece.part.lineage() if part.depth > holder.depth]
    label = region.sighting.label
    return {
        **{f"gap_{name}": gap == name for name in GAPS},
        "stock": region.shares[region.spots.index(spots[position])],
        "stock_before": region.shares[region.spots.index(spots[position - 1])],
        "short_word_before": before.part.link is None and len(before.text) < 5 and has_letter(before.text),
        "same_line": before.line == piece.line,
        "same_place": before.part.place == piece.part.place,
        "same_block_place": before.block.place == piece.block.place,
        "like_first": piece.part.place == first.part.place,
        "before_like_first": before.part.place == first.part.place,
        "new_item": "li" in entered,
        "new_row": "tr" in entered or "dd" in entered,
        "new_cell": holder.tag == "tr",
        "new_paragraph": "p" in entered,
        "in_item": before.block.tag == "li" and "li" not in entered,
        "preformatted": piece.block.tag == "pre",
        "first_in_list": first.block.tag == "li",
        "link": piece.part.link is not None,
        "link_before": before.part.link is not None,
        "both_links": piece.part.link is not None and before.part.link is not None,
        "same_link": piece.part.link is not None and piece.part.link == before.part.link,
        "first_link": first.part.link is not None,
        "bare_text": piece.part is piece.block,
        "bare_text_before": before.part is before.block,
        "width": log1p(width(piece.text)),
        "width_before": log1p(width(before.text)),
        "lower_case": piece.text[0].islower(),
        "digit": piece.text[0].isdigit(),
        "digit_before": before.text[-1].isdigit(),
        "colon_before": before.has_colon,
        "colon": piece.has_colon,
        "sentence_before": ends_sentence(before.text + before.trail),
        "comma_before": (before.text + before.trail).rstrip().endswith(","),
        "lines_start_alike": line.first.piece.text[0].isdigit() == line_before.first.piece.text[0].isdigit(),
        "lines_end_alike": line.last.piece.text[-1].isdigit() == line_before.last.piece.text[-1].isdigit(),
        "line_width": log1p(line.width),
        "line_linked": line.linked,
        "line_before_width": log1p(line_before.width),
        "line_before_linked": line_before.linked,
        "lines": log1p(len(lines)),
        "lines_width": mean(log1p(each.width) for each in lines),
        "lines_longest": log1p(max(each.width for each in lines)),
        "lines_linked": mean(each.linked for each in lines),
        "lines_sentences": mean(ends_sentence(each.last.piece.text + each.last.piece.trail) for each in lines),
        "label_heading": label.frame is not None and label.frame.tag in TITLE_TAGS,
        "label_inline": spots[0].zone == "line",
    }


def _spread(members: Sequence[T]) -> Sequence[T]:
    return members[:: max(len(members) // _EXAMPLES, 1)][:_EXAMPLES]
