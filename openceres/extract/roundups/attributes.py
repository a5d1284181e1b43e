"""Evidence on which lines of an item are its review, and which of its links sell it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from statistics import median

from openceres.extract.roundups import cues
from openceres.extract.roundups.lines import Line, Link, Outline, words_of
from openceres.extract.roundups.model import Features, signs, site_feature
from openceres.extract.roundups.segments import Segment
from openceres.page.domains import domain_of

REVIEW_SIGNS = signs(
    favour="length prose full_stop sentences paragraph style_volume style_spread against_longest names_product",
    against="""lead_in labelled list_marks columns capitals linked bold in_list in_table italic caption facts_class
    aside hidden pointer short_with_link small_print short_with_price repeated under_odd_heading overrun""",
)
LINK_SIGNS = signs(
    favour="""leaves external redirect shop_path tracking paid sells button in_name named named_in_target repeated
    slot_spread host_spread first_out""",
    against="""not_a_shop pointer caption aside inline inline_unnamed inline_other_words names_other_item shared
    shared_widely aside_from_button stays_while_others_leave""",
)
_SHORTEST_REVIEW = 10
_LABELLED = re.compile(r"[^.:|]{2,30}[:|：]")
_LIST_MARKS = re.compile(r": | \| | • |：")


def review_candidates(segments: Sequence[Segment]) -> list[list[tuple[Line, Features]]]:
    """For each item, the lines that could be a paragraph of its review."""
    bodies = [each.body for each in segments]
    volume: dict[str, float] = defaultdict(float)
    for body in bodies:
        prose = [line for line in body if line.is_prose] or [line for line in body if line.text.endswith(".")]
        total = sum(line.length for line in prose)
        for line in prose:
            volume[line.style] += line.length / total / len(bodies)
    styles = Counter(style for body in bodies for style in {line.style for line in body})
    texts = Counter(text for body in bodies for text in {line.text for line in body})
    sizes = [sum(line.length for line in body if line.is_prose) for body in bodies]
    usual_size = max(100.0, median(sizes[:-1] or sizes or [0]))
    candidates = []
    for each, body in zip(segments, bodies, strict=True):
        rows: list[tuple[Line, Features]] = []
        longest = max((line.length for line in body), default=1)
        heading, read = None, 0
        for line in body:
            if line.setting.level:
                heading = line
                continue
            is_notice = texts[line.text] > 1 and cues.SMALL_PRINT.search(line.text)
            if line.length >= _SHORTEST_REVIEW and not is_notice:
                features = _paragraph_features(line) | {
                    "style_volume": volume[line.style],
                    "style_spread": styles[line.style] / len(bodies),
                    "repeated": texts[line.text] > 1,
                    "against_longest": line.length / longest,
                    "names_product": len(each.start.vocabulary & line.vocabulary) / len(each.start.vocabulary),
                    "under_odd_heading": heading is not None and styles[heading.style] <= max(1, len(bodies) / 4),
                    "overrun": min(2.0, max(0.0, read / usual_size - 1)) * (each is segments[-1]),
                    "first": read == 0,
                }
                rows.append((line, features))
            read += line.length * line.is_prose
        candidates.append(rows)
    return candidates


def _paragraph_features(line: Line) -> dict[str, float]:
    text, roles, words = line.text, line.setting.roles, line.words or [""]
    return {
        "length": log(min(line.length, 400) / 100),
        site_feature(line.style): True,
        "prose": line.is_prose,
        "full_stop": bool(cues.SENTENCE_END.search(text[-4:])),
        "sentences": min(3, len(cues.SENTENCE_END.findall(text))) / 3,
        "lead_in": text.endswith(":"),
        "labelled": bool(_LABELLED.match(text)),
        "list_marks": min(4, len(_LIST_MARKS.findall(text))) / 4,
        "columns": " | " in text,
        "capitals": sum(word[:1].isupper() or word.isdigit() for word in words) / len(words),
        "linked": line.linked,
        "bold": line.bold,
        "paragraph": line.setting.block.tag == "p",
        "in_list": "li" in roles,
        "in_table": "td" in roles,
        "quote": "blockquote" in roles,
        "italic": "em" in roles,
        "caption": "caption" in roles,
        "facts_class": "facts" in roles,
        "aside": "aside" in roles or "aside_class" in roles,
        "hidden": line.node.hidden,
        "pointer": line.length < 200 and line.linked > 0 and bool(cues.POINTER.search(text)),
        "short_with_link": line.length < 140 and line.linked > 0,
        "small_print": line.length < 300 and bool(cues.SMALL_PRINT.search(text)),
        "short_with_price": line.length < 100 and bool(cues.PRICE.search(text)),
    }


def link_candidates(outline: Outline, segments: Sequence[Segment]) -> list[list[tuple[Link, Features]]]:
    """For each item, all of its links."""
    hrefs = Counter(href for each in segments for href in {link.href for link in each.links})
    slots = Counter(slot for each in segments for slot in {_slot(outline, link) for link in each.links})
    hosts = Counter(host for each in segments for host in {domain_of(link.href) for link in each.links})
    in_names = Counter(word for each in segments for word in each.start.vocabulary)
    candidates = []
    for each in segments:
        own = each.start.vocabulary
        telling = {word for word in own if len(word) > 1 and in_names[word] <= max(1, len(segments) / 3)} or own
        repeats = Counter(link.href for link in each.links)
        leaving = [link for link in each.links if link.leaves]
        buttons = {link.href for link in leaving if not outline.lines[link.line].is_prose}
        rows: list[tuple[Link, Features]] = []
        for link in each.links:
            line = outline.lines[link.line]
            said = {word.lower() for word in words_of(link.text)}
            target = link.href.lower()
            inline = bool(link.fields) and line.is_prose and line.linked < 0.5
            named = len(said & telling) / len(telling)
            features = _link_features(link, line) | {
                "inline": inline,
                "in_name": line is each.start.line,
                "named": named * link.leaves,
                "named_in_target": link.leaves * sum(word in target for word in telling) / len(telling),
                "inline_unnamed": inline and not named and not link.sells,
                "inline_other_words": inline * len(said - own) / max(1, len(said)),
                "names_other_item": not named and any(0 < in_names[word] <= 2 for word in said - own if len(word) > 3),
                "repeated": repeats[link.href] > 1 and link.leaves,
                "shared": hrefs[link.href] > 1,
                "shared_widely": hrefs[link.href] > max(2, len(segments) / 2),
                "slot_spread": slots[_slot(outline, link)] / len(segments),
                "host_spread": link.external * hosts[domain_of(link.href)] / len(segments),
                "aside_from_button": inline and not link.sells and bool(buttons) and link.href not in buttons,
                "first_out": bool(leaving) and link.href == leaving[0].href,
                "stays_while_others_leave": bool(leaving) and not link.leaves,
            }
            rows.append((link, features))
        candidates.append(rows)
    return candidates


def _slot(outline: Outline, link: Link) -> tuple[str, str, bool, bool]:
    line = outline.lines[link.line]
    return line.style if link.fields else "", link.element.get("class", "")[:12], line.is_prose, link.leaves


def _link_features(link: Link, line: Line) -> dict[str, float]:
    roles = line.setting.roles
    return {
        site_feature(f"a.{link.element.get('class', '')} in {line.style}"): True,
        site_feature(domain_of(link.href) or "/".join(link.href.split("/")[:2])): True,
        "leaves": link.leaves,
        "external": link.external,
        "redirect": bool(cues.REDIRECT_PATH.search(link.href)),
        "shop_path": bool(cues.SHOP_PATH.search(link.href)),
        "tracking": bool(cues.TRACKING.search(link.href)),
        "not_a_shop": bool(cues.NOT_A_SHOP.search(link.href)),
        "paid": link.paid,
        "sells": link.sells,
        "button": "button" in roles or bool(cues.BUTTON_CLASS.search(link.element.get("class", ""))),
        "image": not link.fields,
        "pointer": bool(cues.POINTER.search(link.text)) or "review" in link.text.lower(),
        "caption": "caption" in roles,
        "aside": "aside" in roles or "aside_class" in roles,
        "in_table": "td" in roles,
    }
