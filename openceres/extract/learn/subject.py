"""Finds where a site's pages name their topic. A network weighs each place's evidence over all the pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from openceres.extract.learn.hints import nearness_to_roles
from openceres.extract.learn.naming_places import (
    MOST_PIECES,
    TITLE,
    NamePlace,
    Subject,
    SubjectRule,
    best_named,
    echo,
    title_of,
    titles_key,
)
from openceres.extract.learn.network import Features, FeatureTable, Network, mean, mean_features, spread_out
from openceres.extract.template.sample import AlignedSample
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part
from openceres.page.strings import digit_share, ends_sentence, width
from openceres.page.text import match_key

_TITLE_BREAK = re.compile(r"\s+[-–—|·•»/]\s+|\s*[|｜]\s*|\s+::\s+|:\s+")
_WORD_BREAK = re.compile(r"(?=[\s|｜：:【（(])|(?<=[\s|｜：:】])")
_NAME_CLASS = re.compile("title|name", re.IGNORECASE)
_MOST_PLACES = 6
_NO_NAME = 4.0


class NameCandidate(NamedTuple):
    """`names` go by the page's position in the sample."""

    where: NamePlace
    names: dict[int, Subject]
    features: Features


def learn_subject(sample: AlignedSample, network: Network) -> SubjectRule:
    """The place that names the pages best, then the best for the pages that lack it, and so on."""
    candidates = list(name_candidates(sample))
    odds = network.log_odds(FeatureTable.of([candidate.features for candidate in candidates]))
    chosen: list[NamePlace] = []
    names: dict[int, str] = {}
    # A name that three pages or more all share tells none of them apart.
    odds -= _NO_NAME * np.array([len(each.names) > 2 and each.features["constant"] for each in candidates])
    for _, candidate in sorted(zip(odds.tolist(), candidates, strict=True), key=lambda scored: -scored[0]):
        if candidate.names.keys() - names.keys() and len(chosen) < _MOST_PLACES:
            chosen.append(candidate.where)
            names = {page: subject.text for page, subject in candidate.names.items()} | names
    title_rule = _title_rule(sample)
    prefix, suffix = (_common_affix(list(names.values()), direction) for direction in (1, -1))
    return SubjectRule(
        chosen,
        [*([prefix] if _is_template_text(prefix, sample, names) else []), *title_rule.prefixes],
        [*([suffix] if _is_template_text(suffix, sample, names) else []), *title_rule.suffixes],
    )


def name_candidates(sample: AlignedSample) -> Iterator[NameCandidate]:
    """The title, the headings, and the other places whose text the title repeats or that are called a name."""
    title_rule, keys = _title_rule(sample), [titles_key(page) for page in sample.pages]
    titles = [title_rule.bare(title_of(page)) for page in sample.pages]
    parts_at: dict[str, dict[int, list[Part]]] = defaultdict(lambda: defaultdict(list))
    promising: Counter[str] = Counter()
    for page, (pieces, parts) in enumerate(sample.texts):
        echoing = [len(piece.text) > 1 and match_key(piece.text) in keys[page] for piece in pieces]
        found = set()
        for part in parts[1:]:
            if part.end - part.start <= MOST_PIECES:
                parts_at[part.place][page].append(part)
                is_text = part.block is None or pieces[part.start].part is part
                one_line = pieces[part.start].block is pieces[part.end - 1].block
                is_name = any(echoing[part.start : part.end]) or _NAME_CLASS.search(part.classes)
                if part.tag in HEADING_TAGS or (is_text and one_line and is_name):
                    found.add(part.place)
        promising.update(found)
    if any(titles):
        names = {page: Subject(title, None) for page, title in enumerate(titles)}
        yield NameCandidate(NamePlace(TITLE), names, _place_features(sample, names, titles, 1.0))
    for place in sorted(place for place, pages in promising.items() if 4 * pages >= len(parts_at[place])):
        where = _name_place(sample, place, parts_at[place], keys)
        best = {n: best_named(where, sample.texts[n].pieces, own, keys[n]) for n, own in parts_at[place].items()}
        if names := {page: subject for page, subject in best.items() if subject}:
            crowd = mean(map(len, parts_at[place].values()))
            yield NameCandidate(where, names, _place_features(sample, names, titles, crowd))


def _name_place(sample: AlignedSample, place: str, parts: dict[int, list[Part]], keys: Sequence[str]) -> NamePlace:
    """Where the titles repeat some of a heading's text, the rest is an extra."""
    echoes = defaultdict(list)
    for page, own in parts.items():
        for piece in sample.texts[page].pieces[own[0].start : own[0].end]:
            echoes[piece.part.place[len(place) :]].append(echo(piece.text, keys[page]))
    inner = sorted(route for route, found in echoes.items() if mean(found) >= 0.5)
    inner = inner or sorted(route for route in echoes if "/small" not in route)
    return NamePlace(place, inner, sorted(echoes.keys() - set(inner)))


def _place_features(sample: AlignedSample, names: dict[int, Subject], titles: Sequence[str], crowd: float) -> Features:
    described = [_name_features(sample, page, names[page], titles[page]) for page in spread_out(list(names), 5)]
    variety = (len({subject.text for subject in names.values()}) - 1) / (len(names) - 1) if len(names) > 1 else 1.0
    title_variety = (len(set(titles)) - 1) / max(len(titles) - 1, 1)
    return mean_features(described) | {
        "coverage": len(names) / len(sample.pages),
        "variety": variety,
        "constant": variety == 0,
        "variety_short_of_titles": max(title_variety - variety, 0),
        "crowd": log1p(crowd - 1),
    }


def _name_features(sample: AlignedSample, page: int, subject: Subject, title: str) -> Features:
    pieces, key, title_key = sample.texts[page].pieces, match_key(subject.text), match_key(title)
    part = subject.part or sample.texts[page].parts[0]
    first = pieces[part.start] if subject.part else None
    rank = next((p.tag for p in first.part.lineage() if p.tag in HEADING_TAGS), "") if first else ""
    roles = nearness_to_roles(first.part if first else part, len(pieces))
    segments = [match_key(segment) for segment in _TITLE_BREAK.split(title)]
    return {
        "is_title": first is None,
        "h1": rank == "h1",
        "h2": rank == "h2",
        "lesser_heading": rank > "h2",
        "whole_heading": part.tag in HEADING_TAGS,
        "whole_block": first is not None and (first.block.start, first.block.end) == (part.start, part.end),
        "in_title": echo(subject.text, titles_key(sample.pages[page])) if first else 0,
        "covers_title": echo(title, key) if first and title else 0,
        "opens_title": first is not None and title_key.startswith(key[:8]),
        "title_segment": first is not None and key in segments,
        "og_title": first is not None and key == match_key(sample.pages[page].meta("og:title") or ""),
        "itemprop": part.element.get("itemprop") in ("name", "headline"),
        "width": log1p(width(subject.text)),
        "digits": digit_share(subject.text),
        "named_class": _NAME_CLASS.search(part.classes) is not None,
        "in_address": echo(subject.text, match_key(f"{sample.pages[page].name}{sample.pages[page].base_url}")),
        "mentions": log1p(sum(subject.text in piece.text for piece in pieces[:2000])) if first else 0,
        "sentence": ends_sentence(subject.text),
        "position": first.index / len(pieces) if first else 0,
        "varying_before": log1p(sum(sample.share(piece.text) < 0.5 for piece in pieces[: min(part.start, 500)])),
        "link": first is not None and first.part.link is not None,
        "obscure": first is not None and (first.described or bool(first.part.style)),
        "listed": first is not None and first.block.tag in ("li", "td", "dd"),
        **{f"role_{role}": roles[role] for role in ("chrome", "others", "action", "label")},
    }


def _title_rule(sample: AlignedSample) -> SubjectRule:
    titles = [title_of(page) for page in sample.pages]
    prefix, suffix = _common_affix(titles, 1), _common_affix(titles, -1)
    return SubjectRule((), [prefix] if _is_set_off(prefix) else [], [suffix] if _is_set_off(suffix) else [])


def _common_affix(texts: Sequence[str], direction: int) -> str:
    """The longest run of words that nearly all texts start with, or for direction -1 end with."""
    distinct = set(texts) - {""}
    counts: Counter[str] = Counter()
    for text in distinct:
        words = _WORD_BREAK.split(text[:1000])[::direction]
        counts.update({"".join(words[:size][::direction]) for size in range(1, min(len(words), 60))})
    return max((a for a, count in counts.items() if count >= max(2, 0.8 * len(distinct))), key=len, default="")


def _is_set_off(affix: str) -> bool:
    return _TITLE_BREAK.search(f" {affix} ") is not None or affix.rstrip().endswith(("：", "】"))


def _is_template_text(affix: str, sample: AlignedSample, names: dict[int, str]) -> bool:
    """Names may all end in "University". An affix is set off by a mark, or the pages also show the name without it."""
    if not affix.strip() or _is_set_off(affix):
        return bool(affix.strip())
    bare = {page: name.removeprefix(affix).removesuffix(affix).strip() for page, name in names.items()}
    shown = (any(piece.text == bare[page] != names[page] for piece in sample.texts[page].pieces) for page in names)
    return mean(shown) > 0.5
