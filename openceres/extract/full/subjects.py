"""Finds where a site's pages name their topic."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from openceres.extract.full.layout import Layout, block_of, in_link
from openceres.extract.full.strings import trim
from openceres.page.fields import HEADING_TAGS, Field, join_text
from openceres.page.text import match_key

_RANK_BONUS = {"h1": 0.8, "h2": 0.5, "h3": 0.3, "caption": 0.3, "h4": 0.2}
_TITLE_BREAK = re.compile(r"\s+[-–—|·•»/]\s+|\s*[|｜]\s*|\s+::\s+|:\s+")
_WORD_BREAK = re.compile(r"(?=[\s|｜：:【（(])|(?<=[\s|｜：:】])")
_MAX_SUBJECT_LENGTH = 300
_KEPT_SLOTS = 6
_CROWD = 3


class Subject(NamedTuple):
    text: str
    field: Field | None


@dataclass(frozen=True)
class SubjectModel:
    """The (path, style) slots that hold the topic, best first, and the template's text around it."""

    slots: Sequence[Sequence[str]] = ()
    prefixes: Sequence[str] = ()
    suffixes: Sequence[str] = ()

    def find(self, layout: Layout) -> Subject:
        for path, style in self.slots:
            tag = path.rpartition("/")[2]
            for field in layout.fields:
                node = field.node
                in_slot = node.tag == tag and layout.path(node) == path and layout.style(node) == style
                if in_slot and (name := _name_at(layout, field)):
                    return Subject(self._bare(name), field)
        return self._without_a_slot(layout)

    def _without_a_slot(self, layout: Layout) -> Subject:
        title = self._bare(layout.page.meta("og:title") or layout.page.title)
        best = max(_mentions(layout, title), key=lambda mention: mention.score, default=None)
        if best and best.score >= 0.8:
            return Subject(self._bare(best.text), best.field)
        return Subject(title or layout.page.name, None)

    def _bare(self, text: str) -> str:
        for prefix in self.prefixes:
            text = text.removeprefix(prefix).strip() or text
        for suffix in self.suffixes:
            text = text.removesuffix(suffix).strip() or text
        return text


class _Mention(NamedTuple):
    field: Field
    text: str
    score: float


def learn_subjects(layouts: Sequence[Layout]) -> SubjectModel:
    titles = [layout.page.title or layout.page.meta("og:title") or "" for layout in layouts]
    title_prefix, title_suffix = _common_affix(titles, 1), _common_affix(titles, -1)
    if not _is_set_off(title_prefix):
        title_prefix = ""
    by_slot: dict[tuple[str, str], dict[int, _Mention]] = defaultdict(dict)
    texts: dict[tuple[str, str], set[tuple[int, str]]] = defaultdict(set)
    for number, (layout, title) in enumerate(zip(layouts, titles, strict=True)):
        for mention in _mentions(layout, title.removeprefix(title_prefix).removesuffix(title_suffix) or title):
            slot = layout.path(mention.field.node), layout.style(mention.field.node)
            by_slot[slot].setdefault(number, mention)
            texts[slot].add((number, mention.text))
    crowded = {slot for slot, mentions in by_slot.items() if len(texts[slot]) > _CROWD * len(mentions)}
    slots = _best_slots(by_slot, crowded, len(layouts))
    found = [SubjectModel(slots).find(layout) for layout in layouts]
    prefixes = [_common_affix([subject.text for subject in found], 1), title_prefix]
    suffixes = [_common_affix([subject.text for subject in found], -1), title_suffix]
    return SubjectModel(
        slots,
        [affix for affix in dict.fromkeys(prefixes) if _is_template_text(affix, layouts, found)],
        [affix for affix in dict.fromkeys(suffixes) if _is_template_text(affix, layouts, found)],
    )


def _best_slots(
    by_slot: dict[tuple[str, str], dict[int, _Mention]], crowded: set[tuple[str, str]], pages: int
) -> list[list[str]]:
    """The slot that best names most pages, then the best for the pages that lack it, and so on."""
    worth = {}
    for slot, mentions in by_slot.items():
        distinct = len({mention.text for mention in mentions.values()})
        # Variants of one product may share a name, but a logo names every page alike.
        worth[slot] = min(1.0, 3 * (distinct - 1) / (len(mentions) - 1)) if len(mentions) > 1 else 1.0
        # Many names a page are those of the topic's parts, even if the first is often named after the topic.
        worth[slot] *= 0.5 if slot in crowded else 1.0
    chosen: list[list[str]] = []
    unnamed = set(range(pages))
    while unnamed and len(chosen) < _KEPT_SLOTS and by_slot:
        gains = {
            s: worth[s] * sum(m.score**2 for page, m in ms.items() if page in unnamed) for s, ms in by_slot.items()
        }
        best = max(gains, key=gains.__getitem__)
        named = unnamed & by_slot[best].keys()
        if not named or gains[best] < 0.2 * len(named):
            break
        chosen.append(list(best))
        unnamed -= named
    return chosen


def _mentions(layout: Layout, title: str) -> Iterator[_Mention]:
    """The headings, and the fields that echo the page's title, scored as names of the topic."""
    title_key = match_key(title)
    names = {match_key(_TITLE_BREAK.split(name)[0]) for name in (title, layout.page.meta("og:title") or "")}
    line = -1
    for field in layout.fields:
        block = block_of(field.node)
        headed = block.tag in HEADING_TAGS
        if (headed and field.line == line) or not (name := _name_at(layout, field)):
            continue
        line = field.line
        key = match_key(name)
        shared = Prefix.similarity(key, title_key)
        echo = 1.0 if key in names else 0.0
        if title_key and not echo:
            leading = shared / len(key) * (0.6 + 0.4 * shared / len(title_key)) if shared >= min(4, len(key)) else 0.0
            echo = max(leading, 0.3 + 0.5 * len(key) / len(title_key) if len(key) > 2 and key in title_key else 0.0)
        if echo or block.tag in _RANK_BONUS:
            standing = (
                _RANK_BONUS.get(block.tag, 0.0) * (1.0 if echo else 0.7)
                - 0.3 * (in_link(field) and not headed)
                - 0.3 * field.node.hidden
            )
            alone = 0.2 * (layout.starts_line(field) and block.tag != "li")
            early = 0.1 * (1 - field.index / len(layout.fields))
            yield _Mention(field, name, max(0.0, echo + standing + alone + early))


def _name_at(layout: Layout, field: Field) -> str:
    """The field, or a heading's whole line without its controls. Empty where that cannot name a page."""
    if len(field.text) > _MAX_SUBJECT_LENGTH or layout.is_filler(field):
        return ""
    block = block_of(field.node)
    shown = [field]
    if block.tag in HEADING_TAGS:
        line = [f for f in layout.fields[field.index + 1 : min(block.end, field.index + 20)] if f.line == field.line]
        shown += [f for f in line if not (layout.is_hidden(f) or layout.is_control(f) or f.text in "¶#§")]
    else:
        shown += takewhile(_follows_a_word_break, layout.fields[field.index + 1 : field.index + 6])
    if layout.profile.pages > 2 and all(
        layout.share(f.text) >= (0.95 if block.tag in HEADING_TAGS else 0.7) for f in shown
    ):
        return ""
    return trim(join_text(shown).removesuffix("[]").removesuffix("[ ]"))


def _follows_a_word_break(field: Field) -> bool:
    """lxml takes `<wbr>` to be opened, and `<wbr/>` to be empty."""
    return field.node.tag == "wbr" or (field.follows is not None and field.follows.tag == "wbr")


def _common_affix(texts: Sequence[str], direction: int) -> str:
    """The longest run of words that nearly all texts start with, or for direction -1 end with."""
    distinct = set(texts) - {""}
    if len(distinct) < 2:
        return ""
    counts: Counter[str] = Counter()
    for text in distinct:
        words = _WORD_BREAK.split(text)[::direction]
        counts.update({"".join(words[:size][::direction]) for size in range(1, min(len(words), 60))})
    return max((a for a, count in counts.items() if count >= max(2, 0.8 * len(distinct))), key=len, default="")


def _is_set_off(affix: str) -> bool:
    return _TITLE_BREAK.search(f" {affix} ") is not None or affix.rstrip().endswith(("：", "】"))


def _is_template_text(affix: str, layouts: Sequence[Layout], found: Sequence[Subject]) -> bool:
    """Names may all end in "University". An affix is set off by a mark, or the pages also show the name without it."""
    if not affix.strip():
        return False
    if _is_set_off(affix):
        return True
    bare = [subject.text.removeprefix(affix).removesuffix(affix).strip() for subject in found]
    shown = sum(
        name != subject.text and any(field.text == name for field in layout.fields)
        for name, subject, layout in zip(bare, found, layouts, strict=True)
    )
    return shown >= 0.6 * len(layouts)
