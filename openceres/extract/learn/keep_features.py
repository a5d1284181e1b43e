"""Evidence on which lines and phrases of a slot's regions belong to its values, pooled over its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log1p
from typing import NamedTuple

from openceres.extract.learn.cuts import gap_between, line_key, phrase_key
from openceres.extract.learn.hints import roles_of
from openceres.extract.learn.network import Features, mean, mean_features, spread_out
from openceres.extract.template.labels import TITLE_TAGS
from openceres.extract.template.lines import Line, is_control, lines_of
from openceres.extract.template.regions import Spot
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Sighting
from openceres.extract.template.wording import says_none, shares_a_word, wording
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.strings import digit_share, ends_sentence, has_digit, has_letter, stock_text, width

_ENUMERATOR = re.compile(r"#?\d{1,3}[.):：]")
_UNSEEN = int(Style.HIDDEN | Style.SPOKEN)


class RegionView:
    """One sighting's region. Its `lead` is the first line that is not the template's own, or else the first.

    `shares` have, for each line, how much of it the other pages have too.
    """

    def __init__(self, sample: AlignedSample, sighting: Sighting) -> None:
        self.sample = sample
        self.sighting = sighting
        self.label = sample.texts[sighting.page].pieces[sighting.label.start]
        self.lines = lines = lines_of(sighting.spots)
        self.shares = [
            sum(width(spot.piece.text) * sample.share(spot.piece.text) for spot in line.spots) / line.width
            for line in lines
        ]
        varying = (any(sample.share(spot.piece.text) < 0.5 for spot in line.spots) for line in lines)
        self.lead = next((n for n, varies in enumerate(varying) if varies and lines[n].first.zone != "inner"), 0)


class Stretch(NamedTuple):
    """A line, or a phrase of one, that is kept or left out as a whole. `key` is its key in `Cuts.keep`."""

    region: RegionView
    line_number: int
    spots: Sequence[Spot]
    text: str
    key: str


class Kind(NamedTuple):
    """The stretches that are decided together: those of one key, or of one key and stock text.

    A kind without `features` is kept for certain.
    """

    key: str
    members: Sequence[Stretch]
    features: Features


def line_kinds(regions: Sequence[RegionView]) -> Iterator[Kind]:
    stretches = [
        Stretch(region, number, line.spots, line.text, line_key(line))
        for region in regions
        for number, line in enumerate(region.lines)
    ]
    return _kinds(regions, stretches, _line_features, lambda _: True)


def phrase_kinds(regions: Sequence[RegionView], is_kept: Callable[[RegionView, Line], bool]) -> Iterator[Kind]:
    stretches = [
        Stretch(region, number, spots, spots[0].piece.text, phrase_key(line, spots[0]))
        for region in regions
        for number, line in enumerate(region.lines)
        if (loose := line.phrases[line.loose_from() :]) and is_kept(region, line)
        for spots in loose
    ]
    return _kinds(regions, stretches, _phrase_features, _may_be_an_aside)


def _may_be_an_aside(stretch: Stretch) -> bool:
    """Plain text that varies is never cut out of a line without links."""
    piece = stretch.spots[0].piece
    is_numbering = _ENUMERATOR.fullmatch(piece.text + piece.trail.strip()) is not None
    return bool(stretch.region.lines[stretch.line_number].linked or is_control(piece) or is_numbering)


def _kinds(
    regions: Sequence[RegionView],
    stretches: Iterable[Stretch],
    describe: Callable[[Stretch], Features],
    is_in_doubt: Callable[[Stretch], bool],
) -> Iterator[Kind]:
    sample, pages = regions[0].sample, len({region.sighting.page for region in regions})
    by_key: dict[str, list[Stretch]] = defaultdict(list)
    for stretch in stretches:
        by_key[stretch.key].append(stretch)
    texts = {(stretch.region.sighting.page, stock_text(stretch.text)) for own in by_key.values() for stretch in own}
    pages_with = Counter(text for _, text in texts)
    leads = [region.lines[region.lead] for region in regions]
    lead_routes = Counter(line.route for line in leads)

    def is_stock(stretch: Stretch) -> bool:
        """Only a control, such as "See all 12 tags", may have figures."""
        text, seen = stretch.text, pages_with[stock_text(stretch.text)]
        if not has_letter(text) or (has_digit(text) and not is_control(stretch.spots[0].piece)):
            return False
        stands_in = sample.pages_with_text[text] > 1 and says_none(text)
        return (seen > 1 and 8 * seen >= pages) or text in sample.constants or stands_in

    for general, alike in by_key.items():
        kinds: dict[str, list[Stretch]] = defaultdict(list)
        for stretch in alike:
            kinds[f"{general} {stock_text(stretch.text)}" if is_stock(stretch) else general].append(stretch)
        of_key = _spread_features(alike, len(regions), "route")
        for key, members in kinds.items():
            if key == general and not any(map(is_in_doubt, members)):
                yield Kind(key, members, {})
                continue
            text = stock_text(members[0].text)
            pooled = {
                "is_stock": key != general,
                "stock_share": (pages_with[text] - 1) / max(pages - 1, 1) * (key != general),
                "slot_pages": 1 / pages,
                "route_leads": lead_routes[_line_of(members[0]).route] / len(leads),
                **_against_leads(text, [line for line in leads[:10] if stock_text(line.text) != text]),
                **_spread_features(members, len(regions), "kind"),
            }
            yield Kind(key, members, mean_features(list(map(describe, spread_out(members, 3)))) | of_key | pooled)


def _line_of(stretch: Stretch) -> Line:
    return stretch.region.lines[stretch.line_number]


def _spread_features(members: Sequence[Stretch], regions: int, name: str) -> dict[str, float]:
    seen_in = len({member.region for member in members})
    return {
        f"{name}_regions": seen_in / regions,
        f"{name}_repeats": log1p(len(members) / seen_in - 1),
        f"{name}_variety": len({member.text for member in members}) / len(members),
    }


def _against_leads(text: str, others: Sequence[Line]) -> dict[str, float]:
    """A placeholder looks unlike the values that other pages have in its stead."""
    return {
        "others_exist": min(len(others), 3) / 3,
        "others_numeric": mean(has_digit(line.text) for line in others),
        "others_linked": mean(line.linked for line in others),
        "others_variety": len({line.text for line in others}) / max(len(others), 1),
        "wider_than_others": log1p(width(text)) - mean(log1p(line.width) for line in others) if others else 0,
    }


def _text_features(stretch: Stretch) -> dict[str, float]:
    region, text, first, last = stretch.region, stretch.text, stretch.spots[0].piece, stretch.spots[-1].piece
    label, part, sample = region.sighting.label, first.part, region.sample
    near = [ancestor for ancestor in part.lineage() if ancestor.start >= label.end][:4]
    tags, roles = {ancestor.tag for ancestor in near}, frozenset().union(*map(roles_of, near))
    share = sample.share(first.text) if has_letter(first.text) else 0
    return {
        "label_colon": label.colon,
        "label_heading": label.frame is not None and label.frame.tag in TITLE_TAGS,
        "label_cell": label.frame is not None and label.frame.tag in ("th", "td", "dt"),
        "label_prose": wording(label.text).prose > 0,
        "side_before": first.index < label.start,
        "in_label_frame": label.frame is not None and label.end <= first.index < label.frame.end,
        "on_label_line": stretch.spots[0].zone == "line",
        "width": log1p(width(text)),
        "digits": digit_share(text),
        "has_digit": has_digit(text),
        "has_letter": has_letter(text),
        "sentence": ends_sentence(last.text + last.trail),
        "lower_case": text[0].islower(),
        "bracketed": text[0] in "([（" or first.lead.endswith(("(", "[", "（")),
        "points_on": (last.text + last.trail).rstrip().endswith(("»", "›", ">", "→", "...", "…")),
        "enumerator": _ENUMERATOR.fullmatch(text + last.trail.strip()) is not None,
        "colon": first.has_colon,
        "ends_in_colon": last.has_colon,
        "share": share,
        "constancy": sample.constancy(first) if share else 0,
        "places": log1p(sample.places_with_text[first.text] - 1) if share else 0,
        "furniture": wording(text).furniture > 0.2,
        "says_none": share > 0 and says_none(text),
        "link": part.link is not None,
        "dead_link": part.link is not None and part.link[:1] in ("", "#", "j"),
        "button": "button" in tags,
        "listed": not tags.isdisjoint(("li", "dd")),
        "small": not tags.isdisjoint(("small", "sup", "sub")),
        "bare_text": part is first.block,
        "described": first.described,
        "hidden": bool(part.style & ~region.label.part.style & _UNSEEN),
        "action": "action" in roles,
        "elsewhere": not roles.isdisjoint(("chrome", "others", "voices", "aside")),
        "controls_passed": first.controls > region.lines[0].first.piece.controls,
    }


def _line_features(stretch: Stretch) -> Features:
    region, number = stretch.region, stretch.line_number
    line, lead = region.lines[number], region.lines[region.lead]
    spot, piece, leading = line.first, line.first.piece, lead.first.piece
    holder, passed = piece.part.holding(leading.index), range(region.lead + 1, min(number, region.lead + 40))
    row = next((part for part in piece.part.lineage() if part.tag == "tr" and part.start > region.label.index), None)
    is_like_lead = (piece.block.tag, piece.block.depth) == (leading.block.tag, leading.block.depth)
    return _text_features(stretch) | {
        "stands_in": number == 0 and says_none(line.text) and region.shares[number] > 0,
        "denies_label": says_none(line.text) and shares_a_word(line.text, region.sighting.label.text),
        "zone_first": spot.zone == "first",
        "zone_inner": spot.zone == "inner",
        "level": spot.level,
        "levels_past_lead": spot.level - lead.first.level,
        "climb": min(spot.route.count("^"), 5),
        "is_first": number == 0,
        "is_last": number == len(region.lines) - 1,
        "is_lead": number == region.lead,
        "before_lead": number < region.lead,
        "lead_is_stock": region.shares[region.lead],
        "lead_on_label_line": lead.first.zone == "line",
        "lead_linked": lead.linked,
        "lead_width": log1p(lead.width),
        "line_number": log1p(number),
        "lines": log1p(len(region.lines)),
        "barriers": min(sum(region.shares[n] > 0.5 and region.lines[n].route != lead.route for n in passed), 2),
        "headings_passed": any(other.first.piece.block.tag in HEADING_TAGS for other in region.lines[:number][:40]),
        "in_lead_block": piece.block is leading.block,
        "on_lead_route": line.route == lead.route,
        "block_like_lead": piece.block.place == leading.block.place,
        "tag_like_lead": is_like_lead,
        "steps_to_lead": min(piece.block.depth - holder.depth, 4),
        "beside_lead_cell": holder.tag == "tr",
        "continues_cell": is_like_lead and row is not None and row.start == piece.block.start > leading.index,
        "in_wide_table": row is not None and len(row.element) > 2,
        "heading": piece.block.tag in HEADING_TAGS or piece.block.tag == "th",
        "paragraph": piece.block.tag == "p",
        "prose": line.is_prose,
        "phrases": log1p(len(line.phrases) - 1),
        "line_linked": line.linked,
        "line_stock": region.shares[number],
        "line_varies": any(region.sample.share(each.piece.text) < 0.5 for each in line.spots),
    }


def _phrase_features(stretch: Stretch) -> Features:
    line, sample, spot = _line_of(stretch), stretch.region.sample, stretch.spots[0]
    position = next(n for n, phrase in enumerate(line.phrases) if phrase is stretch.spots)
    before = line.phrases[position - 1][-1] if position else None
    after = line.phrases[position + 1][0] if position + 1 < len(line.phrases) else None
    lead = next((each for each in line.spots if sample.share(each.piece.text) < 0.5), line.first)
    gap = gap_between(before.piece, spot.piece) if before else ""
    return _text_features(stretch) | {
        "opens_line": before is None,
        "ends_line": after is None,
        "is_lead": spot is lead,
        "before_lead": spot.piece.index < lead.piece.index,
        "on_lead_route": spot.route == lead.route,
        "lead_linked": lead.piece.part.link is not None,
        "lead_is_figure": digit_share(lead.piece.text) > 0.5,
        "prose": line.is_prose,
        "phrases": log1p(len(line.phrases) - 1),
        "line_width": log1p(line.width),
        "line_linked": line.linked,
        "line_stock": stretch.region.shares[stretch.line_number],
        "after_link": before is not None and before.piece.part.link is not None,
        "after_stock": sample.share(before.piece.text) if before else 0,
        "after_figure": before is not None and before.piece.text[-1].isdigit(),
        "before_link": after is not None and after.piece.part.link is not None,
        "before_stock": sample.share(after.piece.text) if after else 0,
        "before_control": after is not None and is_control(after.piece) and sample.share(after.piece.text) > 0.5,
        "between_alike": before is not None and after is not None and before.route == after.route,
        "gap_none": gap == "none",
        "gap_comma": gap == "comma",
        "gap_bar": gap in ("bar", "dash"),
    }
