"""What the networks are told about a repeat: its rows, where it stands, and what else its pages hold."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import log1p
from urllib.parse import urlsplit

from openceres.extract.learn.network import mean, mean_features
from openceres.extract.repeats import cues
from openceres.extract.repeats.cells import PROSE, Cell, Row, leads_away
from openceres.extract.repeats.discovery import Repeat
from openceres.extract.repeats.headings import heading_part, heading_text
from openceres.extract.repeats.kinds import CHANGE, is_money
from openceres.extract.repeats.layout import LOOSE_TEXT, Block, PageParts
from openceres.extract.template.sample import AlignedSample
from openceres.page.appearance import Style
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS
from openceres.page.markup import read_entities
from openceres.page.reader import Part
from openceres.page.strings import digit_share, ends_sentence, has_digit, width
from openceres.page.text import match_key

_SURROUNDINGS = (
    "chrome",
    "overlay",
    "aside",
    "filter",
    "others",
    "slider",
    "voices",
    "results",
    "data",
    "facts",
    "main",
)
_LISTS = frozenset({"ItemList", "CollectionPage", "SearchResultsPage", "OfferCatalog"})
_ARTICLES = frozenset({"Article", "NewsArticle", "BlogPosting", "TechArticle", "Review"})
_THINGS = frozenset({"Product", "ProductGroup", "Recipe", "Movie", "Book", "TVSeries", "Restaurant", "JobPosting"})
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d\d?[./]\d\d?[./]\d\d|\bago\b")
_PAGING = re.compile(r"[?&;/_-](?:page|p|pg|start|offset|seite|pagina|_next)[=/-]?\d", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d_]{4,}")
_STUDIED_PAGES = 5
_STUDIED_ROWS = 20
_WARES = 8
_UNSEEN = int(Style.HIDDEN)


class Setting:
    """One page of the sample. The sums run over its pieces, so that any stretch can be measured at once."""

    def __init__(self, page: Page, parts: PageParts, sample: AlignedSample) -> None:
        self.page, self.pieces = page, parts.pieces
        self.top = _top_heading(page, parts)
        self._prices = _sums(len(piece.text) < 24 and is_money(piece.text) for piece in self.pieces)
        outer: dict[Part | None, bool] = {None: False}
        for part in parts.parts:
            outer[part] = outer[part.parent] or self._is_chrome(part)
        own = [not (outer[piece.part] or piece.described or piece.part.style & _UNSEEN) for piece in self.pieces]
        kept = list(zip(self.pieces, own, strict=True))
        self.sums = {
            "pieces": _sums(own),
            "text": _sums(is_own * width(piece.text) for piece, is_own in kept),
            "prose": _sums(o * (not p.part.link and len(p.text) > PROSE) * len(p.text) for p, o in kept),
            "labels": _sums(o and (p.has_colon or p.block.tag in ("th", "dt")) for p, o in kept),
            "prices": _sums(o and len(p.text) < 24 and is_money(p.text) for p, o in kept),
            "headings": _sums(o and p.opens_line and p.block.tag in HEADING_TAGS for p, o in kept),
            "varying": _sums(o and sample.share(p.text) < 0.5 for p, o in kept),
        }
        self.name = heading_text(self.pieces, self.top) or page.title
        self.name_words = {word.casefold()[:5] for word in _WORDS.findall(self.name)}
        self.own_path = _path_shape(page.base_url or "")
        self.features = self._describe(parts)

    def _is_chrome(self, part: Part) -> bool:
        """A wrapper may be named for the menu or the filters that it holds beside the page's content."""
        if cues.roles_of(part).isdisjoint(("chrome", "overlay", "filter")):
            return False
        if part.tag in ("nav", "footer"):
            return True
        pictures = self.pieces[part.end - 1].images - self.pieces[part.start].images if part.end > part.start else 0
        sells = min(pictures, self._prices[part.end] - self._prices[part.start]) >= _WARES
        shows = pictures >= _WARES and cues.roles_of(part).isdisjoint(("chrome", "overlay"))
        return 2 * (part.end - part.start) < len(self.pieces) and not sells and not shows

    def has_sibling_at(self, link: str) -> bool:
        """Whether the link seems to lead to another page of this one's template."""
        is_own = "#" in link or self.page.resolve(link).startswith(self.page.base_url or "#")
        return _path_shape(link) == self.own_path != () and not is_own

    def within(self, measure: str, spans: Iterable[tuple[int, int]]) -> int:
        sums = self.sums[measure]
        return sum(sums[end] - sums[start] for start, end in spans if end > start)

    def _describe(self, parts: PageParts) -> dict[str, float]:
        page, declared = self.page, Counter(kind for entity in read_entities(self.page) for kind in entity.types)
        kind = (page.meta("og:type") or "").lower()
        links = [part for part in parts.parts if part.tag == "a"]
        has_next = any("next" in link.get("rel", "") for link in page.root.iter("link", "a"))
        return {
            "declares_list": any(name in _LISTS for name in declared),
            "declares_article": any(name in _ARTICLES for name in declared) or kind == "article",
            "declares_thing": sum(declared[name] for name in _THINGS) == 1
            or kind not in ("", "website", "article", "object", "product.group", "blog"),
            "paged": has_next or any(_PAGING.search(link.link or "") for link in links),
            "counted": any(cues.COUNTED.search(piece.text) for piece in self.pieces if len(piece.text) < 60),
            "sortable": any(
                "sort" in f"{e.get('name')}{e.get('id')}{e.get('class')}".lower() for e in page.root.iter("select")
            ),
            "title_lists": cues.LISTED.search(f"{page.title} {self.name}") is not None,
            "has_top": self.top is not None,
            "name_length": log1p(width(self.name)),
            "name_plural": self.name.endswith("s"),
        }


class Describer:
    def __init__(self, sample: AlignedSample, pages: Sequence[PageParts], repeats: Sequence[Repeat]) -> None:
        self._sample = sample
        self._settings = [Setting(page, parts, sample) for page, parts in zip(sample.pages, pages, strict=True)]
        self._described: dict[Repeat, dict[str, float]] = {}
        self._largest: Counter[int] = Counter()
        for repeat in repeats:
            for page, blocks in repeat.blocks.items():
                if sum(len(block.rows) for block in blocks) > 2:
                    self._largest[page] = max(self._largest[page], self._size(page, blocks))

    def describe(self, repeat: Repeat) -> dict[str, float]:
        if repeat not in self._described:
            on_pages = [
                _on_page(self._settings[page], blocks, self._sample)
                | {"of_largest": min(1, self._size(page, blocks) / (self._largest[page] + 1))}
                for page, blocks in list(repeat.blocks.items())[:: -(-len(repeat.blocks) // _STUDIED_PAGES)]
            ]
            self._described[repeat] = mean_features(on_pages) | _of_rows(repeat) | _across_pages(repeat, self._sample)
        return self._described[repeat]

    def _size(self, page: int, blocks: Sequence[Block]) -> int:
        return self._settings[page].within("pieces", _spans(blocks))


def _on_page(setting: Setting, blocks: Sequence[Block], sample: AlignedSample) -> dict[str, float]:
    spans, pieces, top = _spans(blocks), setting.pieces, setting.top
    start, end = spans[0][0], spans[-1][1]
    rows = [row for block in blocks for row in block.rows]
    features = {"rows": log1p(len(rows)), "few_rows": len(rows) < 3, "blocks": log1p(len(blocks))}
    for measure, sums in setting.sums.items():
        inside = setting.within(measure, spans)
        features[f"{measure}_share"] = inside / (sums[-1] + 1)
        features[f"{measure}_before"] = log1p(setting.within(measure, [(top.end if top else 0, start)]))
        features[f"{measure}_after"] = log1p(sums[-1] - sums[end])
    for measure in ("pieces", "text"):
        before = setting.within(measure, [(top.end if top else 0, start)])
        features[f"{measure}_lead"] = before / (before + setting.within(measure, spans) + 1)
    heading = heading_part(pieces, blocks[0])
    words = f"{heading_text(pieces, heading)} {blocks[0].caption}".strip() if heading is not top or not top else ""
    some = rows[:_STUDIED_ROWS]
    links = [link for row in some if (link := link_of(row))]
    name = match_key(setting.name)
    features |= {
        "above_top": bool(top and end <= top.start),
        "holds_top": bool(top and any(first <= top.start < last for first, last in spans)),
        "under_top": heading is not None and heading is top,
        "headed": bool(words),
        "heading_recurs": bool(words and heading) and sample.share(pieces[heading.start].text) if heading else 0,
        "heading_others": bool(cues.RELATED.search(words) or cues.PROMOTED.search(words)),
        "heading_topic": cues.ABOUT_TOPIC.search(words) is not None,
        "links_like_page": 0 if blocks[0].header else mean(setting.has_sibling_at(link) for link in links),
        "links_outside": mean(_is_outside(link, setting.page) for link in links),
        "echoes_name": mean(any(w.casefold()[:5] in setting.name_words for w in _row_words(row)) for row in some),
        "names_topic": any(match_key(cell.text) == name for row in some for cell in row.cells),
        "hidden": bool(rows[0].parts[0].style & _UNSEEN),
    }
    return features | setting.features | _surroundings(rows[0].parts[0], len(pieces))


def _surroundings(row: Part, page_pieces: int) -> dict[str, float]:
    """1 where the row has the role, and less the further up it is. Wrappers of the whole page say little."""
    found = dict.fromkeys((*_SURROUNDINGS, "card"), 0.0)
    for steps, part in enumerate(row.lineage()):
        is_wrapper = steps > 2 and part.end - part.start > 0.8 * page_pieces
        for role in cues.roles_of(part) if part.depth > 1 else ():
            if role in _SURROUNDINGS and (not is_wrapper or role == "main"):
                found[role] = found[role] or (1 if role == "main" else 5 / (5 + steps))
            elif role == "card" and not steps:
                found[role] = 1
    return {f"in_{role}": nearness for role, nearness in found.items()}


def _of_rows(repeat: Repeat) -> dict[str, float]:
    rows = repeat.studied[:: max(1, len(repeat.studied) // _STUDIED_ROWS)]
    shown = [[cell for cell in row.cells if not cell.is_picture] or row.cells for row in rows]
    cells = [cell for own in shown for cell in own]
    columns = [own for own in repeat.columns.values() if 2 * len(own) >= len(repeat.studied) and not own[0].is_picture]
    variety = [_variety(column) for column in columns]
    links = [link for row in rows if (link := link_of(row))]
    hrefs = [Counter(cell.link for cell in row.cells if cell.link) for row in rows]
    sizes, layout = [len(own) for own in shown], repeat.layout
    is_table = any(cell.label_part and cell.label_part.start < rows[0].start for cell in rows[0].cells)
    shapes = Counter(map(_path_shape, links))
    return {
        "is_table": is_table,
        "is_tr": layout.tag == "tr",
        "runs_on": bool(layout.followers),
        "runs_into_text": LOOSE_TEXT in layout.followers,
        "led_by_heading": layout.tag in HEADING_TAGS,
        "cells": log1p(mean(sizes)),
        "one_cell": mean(size == 1 for size in sizes),
        "two_cells": mean(size == 2 for size in sizes),
        "unevenness": mean(abs(size - mean(sizes)) for size in sizes) / mean(sizes),
        "regularity": sum(map(len, columns))
        / max(1, sum(len(c) for c in repeat.columns.values() if not c[0].is_picture)),
        "nested": mean(len({cell.key for cell in own if cell.key.endswith("#3")}) / len(own) ** 0.5 for own in shown),
        "alike_cells": mean(mean("#" in cell.key for cell in own) for own in shown),
        "varying_columns": log1p(sum(share > 0.3 for share in variety)),
        "variety": mean(variety),
        "most_variety": max(variety, default=0),
        "row_length": log1p(mean(sum(width(cell.text) for cell in own) for own in shown)),
        "figures": mean(digit_share(cell.text) > 0.4 for cell in cells),
        "with_figure": mean(any(has_digit(cell.text) for cell in own) for own in shown),
        "linked_cells": mean(cell.link is not None for cell in cells),
        "labelled_cells": mean(bool(cell.label) for cell in cells) * (not is_table),
        "opens_with_label": mean(_is_label(own[0]) for own in shown),
        "opens_with_figure": mean(digit_share(own[0].text) > 0.3 for own in shown),
        "priced": mean(any(is_money(cell.text) for cell in own) for own in shown),
        "wares": mean(_shows_ware(row, own) for row, own in zip(rows, shown, strict=True)),
        "signed_prose": mean(
            len(own) > 1 and _is_dated(own) and any(len(c.text) > PROSE for c in own) for own in shown
        ),
        "short_pairs": mean(len(own) < 4 and sum(len(cell.text) for cell in own) < 20 for own in shown),
        "many_prices": mean(sum(is_money(cell.text) for cell in own) > 4 for own in shown),
        "dated": mean(map(_is_dated, shown)),
        "prose": mean(any(len(cell.text) > PROSE for cell in own) for own in shown),
        "changes": mean(any(CHANGE.search(cell.text) for cell in own) for own in shown),
        "first_varies": _variety([own[0] for own in shown]),
        "sentences": mean(ends_sentence(cell.text) for cell in cells),
        "questions": mean(own[0].text.endswith(("?", "？")) for own in shown),
        "titled": mean(any(cell.pieces[0].block.tag in HEADING_TAGS for cell in own) for own in shown),
        "many_titles": mean(sum(cell.pieces[0].block.tag in HEADING_TAGS for cell in own) > 2 for own in shown),
        "pictured": mean(row.parts[0].element.find(".//img") is not None for row in rows),
        "controls": mean(next(row.parts[0].element.iter("input", "select"), None) is not None for row in rows),
        "linked": len(links) / len(rows),
        "distinct_links": len(set(links)) / len(rows),
        "alike_links": max(shapes.values(), default=0) / len(rows),
        "query_links": mean("?" in link for link in links),
        "links_per_row": log1p(mean(map(len, hrefs))),
        "repeated_link": mean(max(own.values(), default=0) > 1 for own in hrefs),
    }


def _across_pages(repeat: Repeat, sample: AlignedSample) -> dict[str, float]:
    """All 0 for a single page. Then nothing can be told."""
    known = len(sample.pages) > 1
    rows = repeat.studied[:: max(1, len(repeat.studied) // _STUDIED_ROWS)]
    shares = [[sample.share(cell.pieces[0].text) for cell in row.cells] for row in rows]
    counts = [sum(len(block.rows) for block in blocks) for blocks in repeat.blocks.values()]
    return {
        "several_pages": known,
        "constant_rows": mean(min(own) for own in shares),
        "constant_cells": mean(mean(own) for own in shares),
        "constant_labels": mean(own[0] > 0.3 and min(own) < 0.3 and len(own) < 4 for own in shares),
        "constant_first": mean(own[0] for own in shares),
        "uneven_pages": (len(set(counts)) - 1) / len(counts),
    }


def link_of(row: Row) -> str | None:
    """The link that most of the row's text has."""
    lengths: Counter[str] = Counter()
    for cell in row.cells:
        if link := cell.link:
            lengths[link] += len(cell.text)
    if lengths:
        return lengths.most_common(1)[0][0]
    return next(filter(None, (leads_away(link.get("href")) for link in row.parts[0].element.iter("a"))), None)


def _shows_ware(row: Row, cells: Sequence[Cell]) -> bool:
    is_priced = any(is_money(cell.text) for cell in cells)
    return is_priced and row.parts[0].element.find(".//img") is not None and link_of(row) is not None


def _is_dated(cells: Sequence[Cell]) -> bool:
    return any(len(cell.text) < 70 and _DATE.search(cell.text) for cell in cells)


def _is_label(cell: Cell) -> bool:
    return cell.pieces[-1].has_colon or cell.pieces[0].block.tag in ("th", "dt") or "label" in cell.part.classes.lower()


def _variety(column: Sequence[Cell]) -> float:
    return (len({cell.text for cell in column}) - 1) / max(len(column) - 1, 1)


def _row_words(row: Row) -> list[str]:
    return [word for cell in row.cells if len(cell.text) < 120 for word in _WORDS.findall(cell.text)]


def _spans(blocks: Sequence[Block]) -> list[tuple[int, int]]:
    return [(row.start, row.end) for block in blocks for row in block.rows]


def _sums(values: Iterable[int]) -> list[int]:
    return list(accumulate(values, initial=0))


def _top_heading(page: Page, parts: PageParts) -> Part | None:
    """The main heading. Of several, the one that the title repeats."""
    title = match_key(page.title)
    tops = [part for part in parts.parts if part.tag == "h1"]
    keys = [match_key(heading_text(parts.pieces, part)) for part in tops]
    echoed = [(-len(key), at) for at, key in enumerate(keys) if key and key in title]
    return tops[min(echoed)[1]] if echoed else next((top for top, key in zip(tops, keys, strict=True) if key), None)


def _path_shape(url: str) -> tuple[object, ...]:
    """Alike for the pages of one template."""
    steps = [step for step in re.sub(r"^(?:\w+:)?//[^/]*|[?#].*", "", url).split("/") if step]
    if not steps:
        return ()
    return (
        len(steps),
        steps[0] if len(steps) > 1 and len(steps[0]) < 12 else "",
        bool(re.search(r"\d{4}", "".join(steps))),
    )


def _is_outside(link: str, page: Page) -> bool:
    try:
        host, own = urlsplit(link).hostname, urlsplit(page.base_url or "").hostname
    except ValueError:
        return True
    return bool(host and own and host.split(".")[-2:] != own.split(".")[-2:])
