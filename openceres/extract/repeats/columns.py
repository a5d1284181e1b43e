"""Which columns of a repeat hold values, and what to call those that the page does not name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from openceres.extract.learn.network import mean
from openceres.extract.repeats import cues
from openceres.extract.repeats.cells import PROSE, Cell, Row, is_control
from openceres.extract.repeats.discovery import Repeat
from openceres.extract.repeats.kinds import is_date, is_money
from openceres.extract.repeats.layout import TABLE
from openceres.page.fields import HEADING_TAGS
from openceres.page.relations import standard_relation, suits
from openceres.page.strings import digit_share, has_digit
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK, read_term
from openceres.page.text import match_key

PRICE, LIST_PRICE = "price", "listPrice"
# The names of bare columns that are schema.org's too.
RELATIONS = frozenset(
    {PRICE, LIST_PRICE, "availability", "description", "ratingValue", "ratingCount", "author", "brand", "category"}
    | {"address", "sku", "telephone", "color", "genre", "duration", "datePublished"}
)

_BY_CLASS_WORD = {"vendor": "brand", "byline": "author", "excerpt": "description", "desc": "description"}
_STYLING = frozenset(
    """text txt font none holder anchor parent typography circle label top bottom
    middle first last title
    col row flex grid inline block left right center small large bold muted item items inner outer
    wrap wrapper container content box span div link list cell value field body card product css jsx primary secondary
    truncate clearfix pull float hidden visible align justify mobile desktop normal medium semibold gray grey""".split()  # noqa: SIM905
)
_RATING = re.compile(r"rating|stars?\b|score|review", re.IGNORECASE)
_COUNT = re.compile(r"count|votes|total|\d ?(?:review|rating)|^\(\d", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """`names` has the predicate of each unlabelled column that holds values. `stock_texts` are never values."""

    names: Mapping[str, str] = field(default_factory=dict)
    stock_texts: Sequence[str] = ()

    def values(self, row: Row) -> Iterator[tuple[Cell, str]]:
        """Each value with its predicate. One that repeats another is left out, except in a table."""
        seen = set()
        for cell in row.cells:
            name = cell.label or self.names.get(cell.key) or self.names.get(cell.key.partition("#")[0])
            if name and cell.text not in self.stock_texts and (cell.is_in_table or (name, cell.text) not in seen):
                seen.add((name, cell.text))
                yield cell, name


def learn_columns(repeat: Repeat, language: str | None) -> Columns:
    rows, is_table = len(repeat.studied), repeat.layout.tag == TABLE
    names: dict[str, str] = {}
    used: Counter[str] = Counter()
    stock_texts = set()
    copies = _copies(repeat.studied) if not is_table else set()
    for key, cells in repeat.columns.items():
        stock = set(_stock_texts(cells, rows, is_table))
        stock_texts |= stock
        cells = [cell for cell in cells if cell.text not in stock]
        if not cells or cells[0].label or cells[0].is_picture or key in copies:
            continue
        if not is_table and mean(is_control(cell) for cell in cells) > 0.5:
            continue
        first = key.partition("#")[0]
        is_bulleted = cells[0].part.tag == "li" and f"{first}#5" in repeat.columns
        if first != key and first in names and (is_bulleted or _is_list(cells, repeat.columns[first])):
            names[key] = names[first]
            continue
        name = key if is_table and key.startswith("column ") and not _kind(cells, language) else _name(cells, language)
        used[name] += 1
        names[key] = name if used[name] == 1 or name in (PRICE, "availability") else f"{name} {used[name]}"
    return Columns(names, sorted(stock_texts))


def _stock_texts(cells: Sequence[Cell], rows: int, is_table: bool) -> Iterator[str]:
    """What the template says in most rows. A constant that links to one page names a category, and is a value."""
    for text, count in Counter(cell.text for cell in cells).items():
        same = [cell for cell in cells if cell.text == text] if count > 1 else []
        is_widget = count >= 0.9 * rows and bool(same) and all(map(_own_link, same)) and not same[0].label
        if not same or (has_digit(text) and not is_widget) or (read_term(text) and not is_control(same[0])):
            continue
        own_links = [link for cell in same if (link := _own_link(cell)) is not None]
        acts = len(set(own_links)) > max(1, 0.8 * count) or any(not cell.link for cell in same if _own_link(cell))
        if acts and count >= 0.5 * len(cells) and len(text) < 40:
            yield text
        elif is_table or same[0].label:
            if all(is_control(cell) for cell in same):
                yield text
        elif count >= max(3, 0.9 * rows) and not own_links and (count == len(cells) or text.islower()):
            yield text


def _own_link(cell: Cell) -> str | None:
    """Not one that is around the whole card."""
    link = next((part for part in cell.pieces[0].part.lineage() if part.tag == "a"), None)
    return (link.link or "#") if link and link.end - link.start <= len(cell.pieces) + 1 else None


def _copies(rows: Sequence[Row]) -> set[str]:
    """The columns that say again what an earlier one says, as for another size of screen."""
    repeated: Counter[str] = Counter()
    filled: Counter[str] = Counter()
    for row in rows:
        seen = set()
        for cell in row.cells:
            if not cell.is_picture:
                filled[cell.key] += 1
                repeated[cell.key] += (key := match_key(cell.text)) in seen
                seen.add(key)
    return {key for key, count in repeated.items() if count > 0.8 * filled[key]}


def _is_list(cells: Sequence[Cell], first: Sequence[Cell]) -> bool:
    """Tags or authors, and not a year, a length and a rating that only look alike."""
    is_linked = all(_own_link(cell) for cell in (cells[0], first[0]))
    return is_linked or not {cell.text for cell in cells if not has_digit(cell.text)}.isdisjoint(c.text for c in first)


def _name(cells: Sequence[Cell], language: str | None) -> str:
    if kind := _kind(cells, language):
        return kind
    words = _class_words(cells[0])
    for word in reversed(words):
        relation = _BY_CLASS_WORD.get(word) or standard_relation(word)
        if relation in RELATIONS and relation != PRICE and _mostly(cells, lambda text, r=relation: suits(r, text)):  # type: ignore[misc]
            return relation
    if _mostly(cells, lambda text: is_date(text, language)):
        return "date"
    if cells[0].pieces[0].block.tag in HEADING_TAGS:
        return "headline"
    if mean(len(cell.text) for cell in cells) > PROSE:
        return "description"
    telling = [word for word in words if word not in _STYLING and re.fullmatch(r"(?=.*[aeiouy])[a-z]{4,}", word)]
    if telling and not standard_relation(telling[-1]):
        return telling[-1]
    return "number" if _mostly(cells, lambda text: digit_share(text) > 0.4) else "text"


def _kind(cells: Sequence[Cell], language: str | None) -> str | None:
    classes = " ".join(part.classes for part in list(cells[0].part.lineage())[:2])
    priced = mean(is_money(cell.text) for cell in cells)
    if priced >= 0.5 or (priced and "price" in classes.lower()):
        return PRICE
    if _mostly(cells, lambda text: getattr(read_term(text, language), "name", "") in (IN_STOCK, OUT_OF_STOCK)):
        return "availability"
    if _RATING.search(classes) and _mostly(cells, lambda text: len(text) < 30 and text.lstrip("(")[:1].isdigit()):
        if _COUNT.search(cells[0].part.classes) or _mostly(cells, lambda text: bool(_COUNT.search(text))):
            return "ratingCount"
        return "ratingValue" if _mostly(cells, lambda text: bool(re.match(r"\d[.,]\d", text))) else None
    return None


def _class_words(cell: Cell) -> list[str]:
    mark = re.match(r"\.([^/#]+)", cell.key)
    words = cues.class_words(cell.part.element.get("itemprop") or (mark[1] if mark else ""))
    # A hash falls into short runs of one case, and changes whenever the site is built again.
    return words if mean(map(len, words)) >= 3.5 else []


def _mostly(cells: Sequence[Cell], test: Callable[[str], bool]) -> bool:
    return mean(test(cell.text) for cell in cells[:40]) > 0.6
