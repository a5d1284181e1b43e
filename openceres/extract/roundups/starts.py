"""Where items start: the lines that name a product, as against summaries, awards and the buying guide."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import log1p

from openceres.extract.roundups import cues
from openceres.extract.roundups.declared import Declared, declared_in
from openceres.extract.roundups.lines import MAX_NAME_LENGTH, PROSE_LENGTH, Line, Outline, length_of, words_of
from openceres.extract.roundups.model import signs, site_feature
from openceres.extract.roundups.names import likeness, parts_of
from openceres.page.fields import Field, join_text
from openceres.page.text import match_key

_SECTION_LINES = 60
_NEIGHBOURS = 3
_EXPECTED = ("has_shop", "has_button", "ranked", "proper_echo", "link_echo", "alike")
_SHARED = (*_EXPECTED, "proper", "echo", "prose", "has_prose", "repeated", "guide")
SIGNS = signs(
    favour="""heading heading_2_or_3 bold title_class product_class links_out ranked hooked capitals model_code proper
    opens_proper echo proper_echo link_echo declared prose has_prose has_shop has_button shop_soon has_price peers
    peers_proper peers_echo peers_link_echo peers_prose peers_has_prose peers_has_shop peers_has_button peers_ranked
    peers_with_substance peers_coverage peers_proper_echo alike peers_alike""",
    against="""heading_1 in_table aside caption hidden links_in award guide buy question label no_letters long in_title
    also_ran summary repeated alone peers_repeated peers_guide lacks_has_shop lacks_has_button lacks_ranked
    lacks_proper_echo lacks_link_echo lacks_alike""",
)


@dataclass(eq=False)
class Start:
    """A line that may name a product, or the bold or linked words that open one (`run_in`)."""

    line: Line
    fields: Sequence[Field]
    text: str
    style: str
    run_in: bool = False
    probability: float = 0.0
    declared: Declared | None = None
    shape: frozenset[str] = frozenset()
    features: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.name = max(parts_of(self.declared.name if self.declared else self.text), key=likeness)
        self.key = match_key(self.name)
        self.words = words_of(self.name) or [self.name]
        self.vocabulary = frozenset(map(str.lower, self.words))

    @classmethod
    def at(cls, outline: Outline, fields: Sequence[Field]) -> Start:
        """A name that is known rather than guessed."""
        line = outline.lines[outline.line_at(fields[-1].index)]
        run_in = fields[-1] is not line.fields[-1] and not line.setting.level
        return cls(line, fields, join_text(fields), line.style, run_in, probability=1.0)


def candidate_starts(outline: Outline) -> list[Start]:
    """Each with its features."""
    evidence = _Evidence(outline)
    styles: dict[str, list[tuple[Line, Sequence[Field]]]] = defaultdict(list)
    for line in outline.lines:
        if line.text not in evidence.labels and (fields := _name_fields(outline, line)):
            styles[line.style + "~" * (len(fields) < len(line.fields))].append((line, fields))
    starts = []
    for style, members in styles.items():
        ends = [line.index for line, _ in members[1:]] + [len(outline.lines)]
        peers = []
        for (line, fields), end in zip(members, ends, strict=True):
            run_in = len(fields) < len(line.fields)
            section = evidence.section(line, end, run_in)
            if line.setting.level or (len(members) > 1 and evidence.has_substance(section)):
                text = join_text(fields)
                start = Start(line, fields, text, style, run_in, declared=declared_in(text, outline.declared))
                peers.append(start)
                start.shape = evidence.shape(line, section)
                start.features = _look(start) | evidence.about(start, section)
        _compare_peers(peers, len(members))
        starts += peers
    _mark_summaries(starts)
    return sorted(starts, key=lambda start: start.line.index)


def _name_fields(outline: Outline, line: Line) -> Sequence[Field]:
    if "comment" in line.setting.roles:
        return ()
    if line.setting.level:
        return line.fields if line.length <= 1.5 * MAX_NAME_LENGTH else ()
    opening = 0
    for position, part in enumerate(line.fields):
        setting = outline.setting_of(part.node)
        if setting.anchor or "bold" in setting.roles:
            opening = position + 1
        elif position or not cues.RANK.fullmatch(part.text):
            break
    lead = join_text(line.fields[:opening])
    if lead and line.length - length_of(lead) >= PROSE_LENGTH * 0.75:
        return line.fields[:opening] if 1 < length_of(lead) <= MAX_NAME_LENGTH else ()
    is_sentence = line.is_prose and line.bold < 0.5
    return line.fields if 1 < line.length <= MAX_NAME_LENGTH and not is_sentence else ()


def _look(start: Start) -> dict[str, float]:
    line, text, roles, words = start.line, start.text, start.line.setting.roles, start.words
    links = [link for link in line.links if link.fields and link.fields.start <= start.fields[-1].index]
    jumps = line.setting.anchor is not None and "#" in line.setting.anchor.element.get("href", "")[:-1]
    return {
        "heading": line.setting.level > 0,
        "heading_1": line.setting.level == 1,
        "heading_2_or_3": line.setting.level in (2, 3),
        "bold": line.bold > 0.5 and not line.setting.level,
        "run_in": start.run_in,
        "in_list": "li" in roles,
        site_feature(start.style): True,
        "in_table": "td" in roles,
        "aside": "aside" in roles or "aside_class" in roles,
        "caption": "caption" in roles,
        "button": "button" in roles,
        "title_class": "title" in roles,
        "product_class": "product" in roles,
        "hidden": line.node.hidden,
        "links_out": any(link.leaves for link in links),
        "links_in": jumps or any(not link.leaves for link in links),
        "ranked": bool(cues.RANK.match(text)),
        "hooked": len(start.name) < len(text) - 6 and bool(cues.AWARD.search(text.replace(start.name, ""))),
        "award": bool(cues.AWARD.search(start.name)),
        "guide": bool(cues.GUIDE.search(start.name)),
        "buy": bool(cues.BUY.search(start.name) or cues.POINTER.search(text)),
        "question": text.endswith(("?", "？")),
        "label": text.endswith((":", ".")) and not start.run_in,
        "capitals": sum(not word.islower() for word in words) / len(words),
        "model_code": any(
            not word.isalpha() or (word[1:] != word[1:].lower() and not text.isupper()) for word in words
        ),
        "no_letters": not any(map(str.isalpha, cues.PRICE.sub("", start.name))),
        "long": min(3.0, max(0, length_of(start.name) - 45) / 25),
    }


class _Evidence:
    """What the rest of the page says about a name."""

    def __init__(self, outline: Outline) -> None:
        self.lines = lines = outline.lines
        prose = [line for line in lines if line.is_prose]
        self.common = outline.lower_case_words
        self.spread = Counter(word for line in prose for word in line.vocabulary)
        self.prose_lines = len(prose)
        self.title = {word.lower() for word in words_of(outline.page.title)}
        self.declares_several = len(outline.declared) > 1
        self.prose_before = [0, *accumulate(line.length * line.is_prose for line in lines)]
        uses = Counter((line.style, line.text) for line in lines if not line.is_prose)
        self.labels = {text for (_, text), count in uses.items() if count > 3 or (count > 1 and cues.GUIDE.match(text))}
        self.also_ran = list(accumulate(lines, _under_also_rans, initial=0))

    def section(self, line: Line, end: int, run_in: bool) -> range:
        """From the line to the next of its style, or to a heading above it in rank that comes after some prose."""
        end = min(end, line.index + _SECTION_LINES)
        for later in self.lines[line.index + 1 : end]:
            outranks = 0 < later.setting.level <= (line.setting.level or 2) and later.text not in self.labels
            if outranks and self._prose(line.index, later.index):
                end = later.index
                break
        return range(line.index + (not run_in), end)

    def _prose(self, first: int, end: int) -> int:
        return self.prose_before[end] - self.prose_before[first]

    def has_substance(self, section: range) -> bool:
        return self._prose(section.start, section.stop) > 0

    def shape(self, name: Line, section: range) -> frozenset[str]:
        """What a section is built of, other than plain paragraphs."""
        parts = {
            f"{line.style} {line.text in self.labels and line.text}"
            for line in self.lines[section.start : section.stop]
            if not line.is_prose
        }
        for line in self.lines[name.index : section.stop]:
            parts |= {f"{line.style} {line.is_prose} {bool(link.fields)}" for link in line.links if link.leaves}
        return frozenset(parts)

    def about(self, start: Start, section: range) -> dict[str, float]:
        lines = self.lines[section.start : section.stop]
        prose = [line for line in lines if line.is_prose]
        links = [link for line in self.lines[start.line.index : section.stop] for link in line.links]
        shops = [link for link in links if link.leaves]
        proper = {word for word in start.vocabulary if word not in self.common and not word.isdigit()}
        rare = {word for word in start.vocabulary - self.title if self.spread[word] <= 3 + self.prose_lines / 3}
        review = " ".join(line.text for line in prose[:3])[len(start.text) * start.run_in :]
        targets = " ".join(f"{link.href} {link.text}" for link in shops[:8]).lower()
        next_heading = next((line.index for line in lines if line.setting.level), section.stop)
        return {
            "proper": len(proper) / len(start.vocabulary),
            "opens_proper": start.words[0].lower() in proper,
            "in_title": len(start.vocabulary & self.title) / len(start.vocabulary),
            "echo": sum(word in review for word in start.words if not word.islower()) / len(start.words),
            "proper_echo": any(word.lower() in proper and word in review for word in start.words),
            "link_echo": any(len(word) > 2 and word in targets for word in rare & proper),
            "declared": self.declares_several and start.declared is not None,
            "prose": log1p(min(1500, self._prose(section.start, section.stop)) / 100),
            "coverage": self._prose(section.start, section.stop) / max(1, self.prose_before[-1]),
            "has_prose": bool(prose),
            "has_shop": bool(shops),
            "has_button": any(link.sells and (link.leaves or not self.lines[link.line].is_prose) for link in links),
            "shop_soon": bool(shops) and self._prose(start.line.index, shops[0].line) < 300,
            "has_price": any(cues.PRICE.search(line.text) for line in [start.line, *lines[:12]] if line.length < 120),
            "heading_next": next_heading == section.start < section.stop,
            "also_ran": self.also_ran[start.line.index + 1] > 0,
        }


def _under_also_rans(level: int, line: Line) -> int:
    """The level of the heading, such as "Others we tested", that the next line stands under, or 0."""
    if not line.setting.level or 0 < level < line.setting.level:
        return level
    return line.setting.level if cues.ALSO_RAN.match(line.text) else 0


def _compare_peers(peers: Sequence[Start], styled: int) -> None:
    """A template makes all items alike, so each start is also judged by the others of its style."""
    if not peers:
        return
    repeats = Counter(start.key for start in peers)
    for position, start in enumerate(peers):
        others = [peer.shape for peer in peers[max(0, position - 2) : position + 3] if peer is not start]
        overlaps = [len(start.shape & shape) / max(1, len(start.shape | shape)) for shape in others]
        start.features["alike"] = max(overlaps, default=0)
        start.features["repeated"] = repeats[start.key] > 1
    coverage = sum(start.features.pop("coverage") for start in peers)
    for position, start in enumerate(peers):
        near = peers[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS + 1]
        features = start.features
        features |= {f"peers_{name}": sum(peer.features[name] for peer in near) / len(near) for name in _SHARED}
        features |= {f"lacks_{name}": max(0, features[f"peers_{name}"] - features[name]) for name in _EXPECTED}
        features["alone"] = len(peers) == 1
        features["peers"] = log1p(min(len(peers), 8))
        features["peers_with_substance"] = len(peers) / styled
        features["peers_coverage"] = min(0.5, coverage) * 2


def _mark_summaries(starts: Sequence[Start]) -> None:
    """A name is a summary's where the page names the product again, in another style, and says more about it."""
    by_opening: dict[str, list[Start]] = defaultdict(list)
    for start in starts:
        by_opening[start.key[:10]].append(start)
    for namesakes in by_opening.values():
        fullest = max(namesakes, key=lambda start: start.features["prose"])
        for start in namesakes:
            says_less = start.features["prose"] < fullest.features["prose"] - 0.5
            start.features["summary"] = says_less and start.style != fullest.style
