"""Evidence on whether two kept phrases are one value or two, pooled over a slot's pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from openceres.extract.learn.cuts import GAPS, Phrase, gap_between, joint_key, settled_joint
from openceres.extract.learn.keep_features import RegionView
from openceres.extract.learn.network import Features, mean, mean_features, spread_out
from openceres.extract.template.labels import TITLE_TAGS
from openceres.extract.template.wording import wording
from openceres.page.strings import ends_sentence, has_letter, width


class Joint(NamedTuple):
    """`kept` are all the kept phrases of its region."""

    region: RegionView
    kept: Sequence[Phrase]
    before: Phrase
    after: Phrase

    @property
    def within_line(self) -> bool:
        return self.before.line is self.after.line

    @property
    def gap(self) -> str:
        return gap_between(self.before.spots[-1].piece, self.after.spots[0].piece)


def joints_of(kept: Mapping[RegionView, Sequence[Phrase]]) -> dict[str, list[Joint]]:
    """By their key in `Cuts.join`."""
    joints: dict[str, list[Joint]] = defaultdict(list)
    for region, phrases in kept.items():
        for before, after in pairwise(phrases):
            if settled_joint(before, after) is None:
                joints[joint_key(before, after)].append(Joint(region, phrases, before, after))
    return joints


def join_features(members: Sequence[Joint], regions: int) -> Features:
    seen_in = len({joint.region for joint in members})
    describe = _phrase_features if members[0].within_line else _line_features
    return mean_features([_common_features(joint) | describe(joint) for joint in spread_out(members, 5)]) | {
        "joint_regions": seen_in / regions,
        "joint_repeats": log1p(len(members) / seen_in - 1),
    }


def _common_features(joint: Joint) -> dict[str, float]:
    before, piece, label = joint.before.spots[-1].piece, joint.after.spots[0].piece, joint.region.sighting.label
    gap, line, sample = joint.gap, joint.after.line, joint.region.sample
    return {
        **{f"gap_{name}": gap == name for name in GAPS},
        "stock": sample.share(piece.text),
        "stock_before": sample.share(before.text),
        "same_place": before.part.place == piece.part.place,
        "lower_case": piece.text[0].islower(),
        "digit": piece.text[0].isdigit(),
        "digit_before": before.text[-1].isdigit(),
        "colon_before": before.has_colon,
        "colon": piece.has_colon,
        "sentence_before": ends_sentence(before.text + before.trail),
        "line_width": log1p(line.width),
        "line_linked": line.linked,
        "label_heading": label.frame is not None and label.frame.tag in TITLE_TAGS,
        "label_inline": joint.kept[0].spots[0].zone == "line",
        "label_prose": wording(label.text).prose > 0,
    }


def _phrase_features(joint: Joint) -> dict[str, float]:
    before, piece, first = (phrase.spots[0].piece for phrase in (joint.before, joint.after, joint.kept[0]))
    own = [phrase.spots[0].piece for phrase in joint.kept if phrase.line is joint.after.line]
    return {
        "short_word_before": before.part.link is None and len(before.text) < 5 and has_letter(before.text),
        "like_first": piece.part.place == first.part.place,
        "all_alike": mean(other.part.place == piece.part.place for other in own),
        "phrases": log1p(len(own) - 1),
        "in_item": piece.block.tag == "li" and piece.block.start > joint.region.label.index,
        "other_lines": len(own) < len(joint.kept),
        "link": piece.part.link is not None,
        "link_before": before.part.link is not None,
        "both_links": piece.part.link is not None and before.part.link is not None,
        "same_link": piece.part.link is not None and before.part.holding(piece.index).link is not None,
        "bare_text": piece.part is piece.block,
        "bare_text_before": before.part is before.block,
        "width": log1p(width(piece.text)),
        "width_before": log1p(width(before.text)),
    }


def _line_features(joint: Joint) -> dict[str, float]:
    line, earlier = joint.after.line, joint.before.line
    before, piece, first = earlier.last.piece, line.first.piece, joint.kept[0].spots[0].piece
    holder = before.part.holding(piece.index)
    lines = list(dict.fromkeys(phrase.line for phrase in joint.kept[:80]))[:16]
    entered = {part.tag for part in piece.part.lineage() if part.depth > holder.depth}
    return {
        "same_block_place": before.block.place == piece.block.place,
        "same_link": holder.link is not None,
        "like_first": piece.block.place == first.block.place,
        "before_like_first": before.block.place == first.block.place,
        "new_item": "li" in entered and not wording(joint.region.sighting.label.text).prose,
        "new_row": "tr" in entered or "dd" in entered,
        "new_cell": holder.tag == "tr",
        "new_paragraph": "p" in entered,
        "in_item": "li" not in entered and any(p.tag == "li" and p.start >= first.index for p in holder.lineage()),
        "preformatted": piece.block.tag == "pre",
        "first_in_list": first.block.tag == "li",
        "comma_before": (before.text + before.trail).rstrip().endswith(","),
        "lines_start_alike": piece.text[0].isdigit() == earlier.text[0].isdigit(),
        "lines_end_alike": line.text[-1].isdigit() == earlier.text[-1].isdigit(),
        "line_before_width": log1p(earlier.width),
        "line_before_linked": earlier.linked,
        "lines": log1p(len(lines)),
        "lines_alike": mean(each.first.piece.block.place == piece.block.place for each in lines),
        "lines_width": mean(log1p(each.width) for each in lines),
        "lines_longest": log1p(max(each.width for each in lines)),
        "lines_linked": mean(each.linked for each in lines),
        "lines_sentences": mean(ends_sentence(each.last.piece.text + each.last.piece.trail) for each in lines),
    }
