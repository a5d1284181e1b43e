"""Labelled list pages as CSV, in the columns of Table 1 of the PLAtE paper."""

import ast
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lxml import etree
from lxml.etree import _Element

from openceres._logs import get_logger
from openceres._tables import read_table
from openceres.errors import InputError
from openceres.extract.roundups.items import (
    PRODUCT_NAME,
    PURCHASE_LINK,
    REVIEW_TEXT,
    Item,
    LabelledPage,
    Offer,
    Passage,
)
from openceres.extract.roundups.lines import Outline, passage_of
from openceres.page.document import Page
from openceres.page.fields import Field
from openceres.page.text import match_key

logger = get_logger(__name__)

COLUMNS = ("Site", "URL", "Product Index", "Attr. Name", "Num. Extracted", "XPath", "Text")
_WRITTEN = {PRODUCT_NAME: "Product Name", REVIEW_TEXT: "Review Text", PURCHASE_LINK: "Product Link"}
_READ = {match_key(name): attribute for attribute, written in _WRITTEN.items() for name in (attribute, written)}
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")


@dataclass(frozen=True, slots=True)
class Annotation:
    """One row. `attribute` is None in the row that marks a page as not a list."""

    place: str
    site: str
    url: str
    product: str
    attribute: str | None
    xpath: str
    texts: Sequence[str]


def to_csv(pages: Iterable[LabelledPage]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(COLUMNS)
    for labelled in pages:
        page = labelled.page
        where = ["'" * text.startswith(_FORMULA) + text for text in (labelled.site, page.name)]
        if not labelled.items:
            writer.writerow([*where, "", "", 0, "", ""])
        for position, item in enumerate(labelled.items, 1):
            parts: list[tuple[str, Passage | Offer]] = [(PRODUCT_NAME, item.name)]
            parts += [(REVIEW_TEXT, paragraph) for paragraph in item.review]
            parts += [(PURCHASE_LINK, offer) for offer in item.offers]
            for attribute, part in parts:
                texts = [page.fields[index].text for index in part.fields]
                writer.writerow([*where, position, _WRITTEN[attribute], len(texts), page.xpath(part.element), texts])
    return buffer.getvalue()


def read_annotations(path: Path) -> list[Annotation]:
    """The columns may come in any order."""
    rows = read_table(path)
    header = [match_key(name) for _, names in rows[:1] for name in names]
    if missing := [name for name in COLUMNS if match_key(name) not in header]:
        raise InputError(f"{path} lacks the columns {', '.join(missing)}. Start from `openceres lists annotate`.")
    if len(rows) == 1:
        raise InputError(f"{path} has no rows. Start from `openceres lists annotate`.")
    return [_annotation(f"{path}, line {line}", dict(zip(header, cells, strict=False))) for line, cells in rows[1:]]


def _annotation(place: str, cells: dict[str, str]) -> Annotation:
    site, url, product, attribute, _, xpath, text = (cells.get(match_key(name), "").strip() for name in COLUMNS)
    if attribute and match_key(attribute) not in _READ:
        raise InputError(f"{place}: Attr. Name is {attribute!r}. Use one of {', '.join(_WRITTEN.values())}.")
    if attribute and not product.isdecimal():
        raise InputError(f"{place}: Product Index is {product!r}. Give the product's position, such as 1.")
    return Annotation(place, site, url, product, _READ.get(match_key(attribute)), xpath, _texts(text))


def _texts(cell: str) -> list[str]:
    """The paper lists an element's text nodes as Python would. Plain text stands for itself."""
    try:
        listed = ast.literal_eval(cell) if cell.startswith("[") else None
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        listed = None
    return [str(text) for text in listed] if isinstance(listed, list) else [cell] * bool(cell)


def label_pages(annotations: Sequence[Annotation], pages: Iterable[Page]) -> list[LabelledPage]:
    """A row's URL is a page's name, or the address that a saved page states for itself."""
    by_url: dict[str, list[Annotation]] = defaultdict(list)
    for row in annotations:
        by_url[_address(row.url)].append(row)
    labelled = []
    for page in pages:
        if rows := by_url.pop(_address(page.name), None) or by_url.pop(_address(page.base_url or page.name), None):
            labelled.append(LabelledPage(rows[0].site, page, list(_items(Outline(page), rows))))
    if by_url:
        first = next(iter(by_url.values()))[0]
        problem = f"{first.place}: the page {first.url} is not among the pages given"
        if not labelled:
            raise InputError(f"{problem}, nor is any other. Give the source that was annotated.")
        logger.warning("%s. Pages left out for that reason: %d.", problem, len(by_url))
    return labelled


def _address(url: str) -> str:
    return _SCHEME.sub("", url).rstrip("/")


def _items(outline: Outline, rows: Sequence[Annotation]) -> list[Item]:
    products: dict[int, list[Annotation]] = defaultdict(list)
    for row in rows:
        if row.attribute:
            products[int(row.product)].append(row)
    items = []
    for own in products.values():
        names = [_passage(outline, row) for row in own if row.attribute == PRODUCT_NAME]
        if not names:
            raise InputError(f"{own[0].place}: product {own[0].product} has no Product Name. Add it, or drop its rows.")
        review = tuple(_passage(outline, row) for row in own if row.attribute == REVIEW_TEXT)
        offers = tuple(offer for row in own if row.attribute == PURCHASE_LINK for offer in _offers(outline, row))
        items.append(Item(names[0], review, offers))
    return sorted(items, key=lambda item: item.name.fields.start)


def _element(outline: Outline, row: Annotation) -> _Element | None:
    try:
        found = outline.page.root.xpath(row.xpath.removesuffix("/text()")) if row.xpath else []
    except etree.XPathError as error:
        raise InputError(f"{row.place}: {row.xpath!r} is not an XPath ({error}).") from error
    return found[0] if isinstance(found, list) and found and etree.iselement(found[0]) else None


def _fields(outline: Outline, row: Annotation) -> Sequence[Field]:
    """The row's text inside its element or, where the XPath does not lead to it, its only place on the page."""
    element, wanted = _element(outline, row), match_key("".join(row.texts))
    inside = outline.fields_in(element) if element is not None else []
    if inside and not wanted:
        return inside
    if wanted and (exact := next(_runs(inside, wanted), None)):
        return exact
    if wanted and wanted in match_key("".join(field.text for field in inside)):
        return inside
    anywhere = list(_runs(outline.page.fields, wanted)) if wanted else []
    if len(anywhere) != 1:
        found = f"stands in {len(anywhere)} other places" if anywhere else "is nowhere else"
        raise InputError(f"{row.place}: the text is not at the XPath, and {found} on {row.url}. Correct the row.")
    return anywhere[0]


def _runs(fields: Sequence[Field], wanted: str) -> Iterator[Sequence[Field]]:
    """Each stretch of fields that spells `wanted`, with the punctuation that ends it."""
    keys = [key if any(map(str.isalnum, key)) else "" for key in (match_key(field.text) for field in fields)]
    for first in (index for index, key in enumerate(keys) if key):
        end, spelled = first, 0
        while end < len(keys) and wanted.startswith(keys[end], spelled):
            if spelled == len(wanted) and fields[end].line != fields[end - 1].line:
                break
            end, spelled = end + 1, spelled + len(keys[end])
        if spelled == len(wanted):
            yield fields[first:end]


def _passage(outline: Outline, row: Annotation) -> Passage:
    return passage_of(_fields(outline, row))


def _offers(outline: Outline, row: Annotation) -> list[Offer]:
    element = _element(outline, row)
    if element is None or row.texts:
        element = _passage(outline, row).element
    anchors = {*element.iter("a"), *element.iterancestors("a")}
    offers = [link.offer() for link in outline.links if link.element in anchors]
    if not offers:
        logger.warning("%s: left out, because the Product Link is not a link.", row.place)
    return offers
