"""From scored lines to one start per product."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from openceres.extract.roundups import cues
from openceres.extract.roundups.lines import Outline
from openceres.extract.roundups.starts import Start
from openceres.page.fields import Node

# Whether the best that a page has is good enough is for the page classifier to say.
_FLOOR = 0.003
_SHARE_OF_PEERS = 0.3
_SURE = 0.7


def choose_starts(outline: Outline, candidates: Sequence[Start]) -> list[Start]:
    """The likely starts of the strongest style, then those of other styles that name a further product."""
    styles: dict[str, list[Start]] = defaultdict(list)
    for start in candidates:
        if start.probability >= _FLOOR:
            styles[start.style].append(start)
    if not styles:
        return []
    main = _likely(max(styles.values(), key=_strength))
    chosen = main + _missing_ranks(main, candidates)
    level, style, parents = main[0].line.setting.level, main[0].style, set(map(_parent, main))
    for start in candidates:
        # An editor's stray class on one heading gives it a style of its own.
        cousin = start.style != style and start.line.setting.level == level > 0 and _parent(start) in parents
        fits = bool(start.line.setting.level) == bool(level) and start.features["has_shop"] and start.style != style
        likely = start.probability >= (_SURE / 3 if cousin else _SURE)
        if likely and fits and not any(_same(outline, start, other) for other in chosen):
            chosen.append(start)
    return sorted(chosen, key=lambda start: start.line.index)


def _parent(start: Start) -> Node | None:
    return start.line.setting.block.parent


def _strength(peers: Sequence[Start]) -> float:
    """Of two styles that name the products, the one with the reviews under it is the list and the other a summary."""
    return sum(start.probability**2 * (0.5 + start.features["prose"]) for start in peers)


def _likely(peers: Sequence[Start]) -> list[Start]:
    typical = sum(start.probability**2 for start in peers) / sum(start.probability for start in peers)
    likely = [start for start in peers if start.probability >= _SHARE_OF_PEERS * typical]
    selling = [start for start in likely if _offers_a_product(start)]
    if len(selling) < max(2, len(likely) / 2):
        return likely
    # A section that sells nothing is a product out of stock inside the list, but at its ends a preface or a guide.
    usual = median(start.probability for start in selling)
    least = min(_odds(_SURE), _SHARE_OF_PEERS * _odds(usual))
    inner = range(selling[0].line.index, selling[-1].line.index + 1)
    return [
        start
        for start in peers
        if (start in likely and (start.line.index in inner or _odds(start.probability) >= least))
        or (start.line.index in inner and _is_named_and_reviewed(start))
    ]


def _is_named_and_reviewed(start: Start) -> bool:
    features = start.features
    is_topic = any(features[name] for name in ("guide", "award", "question", "label", "repeated", "summary"))
    return features["proper"] >= 0.5 and features["capitals"] == 1 and bool(features["has_prose"]) and not is_topic


def _offers_a_product(start: Start) -> bool:
    return any(start.features[name] for name in ("has_shop", "has_button", "ranked"))


def _odds(probability: float) -> float:
    return probability / (1.01 - probability)


def _rank(start: Start) -> int | None:
    marker = cues.RANK.match(start.text)
    digits = re.search(r"\d+", marker[0]) if marker else None
    return int(digits[0]) if digits else None


def _missing_ranks(main: Sequence[Start], candidates: Sequence[Start]) -> list[Start]:
    """What stands between numbers 3 and 5 and bears number 4 is an item, whatever it looks like."""
    found = []
    for before, after in pairwise(main):
        first, last = _rank(before), _rank(after)
        if first is not None and last is not None and abs(last - first) > 1:
            between = [start for start in candidates if before.line.index < start.line.index < after.line.index]
            ranked = {_rank(start): start for start in sorted(between, key=lambda start: start.probability)}
            found += [ranked[rank] for rank in range(min(first, last) + 1, max(first, last)) if rank in ranked]
    return found


def _same(outline: Outline, one: Start, other: Start) -> bool:
    shared = len(one.vocabulary & other.vocabulary) / min(len(one.vocabulary), len(other.vocabulary))
    first, last = sorted((one.line.index, other.line.index))
    return shared > 0.7 or not any(outline.lines[index].is_prose for index in range(first, last))
