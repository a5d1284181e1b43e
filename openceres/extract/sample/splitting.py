"""Splits a text where the template's own words or marks meet varying ones, as in `Posted 3 May · 4 min`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from openceres.extract.sample.outline import Branch, Leaf, Origin, Outline
from openceres.page.relations import mentions_money
from openceres.page.strings import has_digit, width
from openceres.page.values import day_in

_SEPARATOR = re.compile(r"\s*[•|｜]\s*|\s*[·∙⋅](?:\s+|$)|\s+[·∙⋅]")
# One of these alone is as often part of a range, a score or a name.
_WEAK_SEPARATOR = re.compile(" [/–—] ")
_WORD = re.compile(r"\w")
_LONGEST_SEPARATED, _LONGEST_WORDED, _MOST_WORDS, _LONGEST_UNIT = 200, 70, 9, 3

# The tags above a text, whether the template's words open it, and those words.
Wording = tuple[tuple[str, ...], bool, str]


def split_leaves(outlines: Sequence[Outline]) -> None:
    pages: dict[Wording, set[int]] = defaultdict(set)
    texts: dict[Wording, set[str]] = defaultdict(set)
    for number, outline in enumerate(outlines):
        outline.leaves = [part for leaf in outline.leaves for part in _at_separators(leaf)]
        for leaf in outline.leaves:
            for wording, _ in _wordings(leaf):
                pages[wording].add(number)
                texts[wording].add(leaf.text)
    usual = {own: len(seen) for own, seen in pages.items() if 2 * len(seen) >= max(4, len(outlines))}
    usual = {own: count for own, count in usual.items() if len(texts[own]) > 1}
    for outline in outlines:
        leaves = []
        for leaf in outline.leaves:
            is_name = leaf.text in outline.title or leaf.branch.tag in ("h1", "h2")
            found = [(usual[own], len(own[2]), at) for own, at in _wordings(leaf) if own in usual and not is_name]
            leaves += _parted(leaf, [(max(found)[2], max(found)[2] + 1)]) if found else [leaf]
        outline.leaves = leaves


def _is_text(leaf: Leaf) -> bool:
    return leaf.origin not in (Origin.PICTURE, Origin.DESCRIPTION)


def _at_separators(leaf: Leaf) -> list[Leaf]:
    if not _is_text(leaf) or len(leaf.text) > _LONGEST_SEPARATED:
        return [leaf]
    weak = list(_WEAK_SEPARATOR.finditer(leaf.text))
    found = list(_SEPARATOR.finditer(leaf.text)) or weak * (len(weak) > 1)
    gaps = [gap.span() for gap in found if gap.start()]
    return _parted(leaf, gaps) if gaps else [leaf]


def _parted(leaf: Leaf, gaps: Sequence[tuple[int, int]]) -> list[Leaf]:
    parts: list[Leaf] = []
    start = 0
    for end, following in (*gaps, (len(leaf.text), None)):
        if end > start:
            trail = leaf.trail if following is None else leaf.text[end:following]
            part = replace(leaf, text=leaf.text[start:end], trail=trail, offset=leaf.offset + start)
            if parts:
                part.origin, part.opens_line, part.follows_control = Origin.AFTER_SPLIT, False, False
                part.lead = parts[-1].trail
            parts.append(part)
        start = following or 0
    return parts


def _wordings(leaf: Leaf) -> Iterator[tuple[Wording, int]]:
    """Each with the position of the space that ends or begins it."""
    has_label = leaf.origin == Origin.AFTER_COLON or leaf.branch.column > 1 or leaf.branch.tag == "dd"
    if _is_text(leaf) and not has_label and len(leaf.text) < _LONGEST_WORDED and (ends := _ends(leaf.text)):
        tags = _tags(leaf.branch)
        yield from (((tags, opens, words), at) for opens, words, at in ends)


def _tags(branch: Branch) -> tuple[str, ...]:
    return tuple(own.tag for own in branch.lineage())


@lru_cache(maxsize=16384)
def _ends(text: str) -> list[tuple[bool, str, int]]:
    if not has_digit(text) or text.count(" ") >= _MOST_WORDS or text.endswith(":") or mentions_money(text):
        return []
    day = day_in(text) or "\0"
    spaces = [at for at, character in enumerate(text.replace(day, "_" * len(day))) if character == " "]
    return [
        (opens, words, at)
        for at in spaces
        if _WORD.search(text, 0, at) and _WORD.search(text, at)
        for opens, words in ((True, text[:at]), (False, text[at + 1 :]))
        if width(words) > (1 if opens else _LONGEST_UNIT) and not has_digit(words)
    ]
