"""Reads Open Graph's `meta` elements."""

from collections.abc import Iterator

from openceres.extract.declared.statement import Statement, stated
from openceres.extract.declared.topic import likeness
from openceres.page.document import Page
from openceres.page.markup import plain_text

_NAMES = {
    "og:image": "image",
    "og:description": "description",
    "article:published_time": "datePublished",
    "article:modified_time": "dateModified",
    "article:author": "author",
    "article:section": "category",
    "article:tag": "keywords",
    "book:author": "author",
    "book:isbn": "isbn",
    "book:release_date": "datePublished",
    "video:release_date": "datePublished",
    "place:location:latitude": "latitude",
    "place:location:longitude": "longitude",
    "business:contact_data:phone_number": "telephone",
} | {
    f"{prefix}:{key}": name
    for prefix in ("product", "og", "og:product")
    for key, name in {
        "sale_price:amount": "salePrice",
        "price:amount": "price",
        "original_price:amount": "listPrice",
        "price:standard_amount": "listPrice",
        "availability": "availability",
        "condition": "itemCondition",
        "brand": "brand",
        "category": "category",
        "retailer_item_id": "sku",
        "mfr_part_no": "mpn",
        "ean": "gtin",
        "upc": "gtin",
    }.items()
}
_OTHER_PICTURES = ("twitter:image", "twitter:image:src", "image_src")
_CURRENCIES = ("product:price:currency", "og:price:currency", "og:product:price:currency")


def open_graph_statements(page: Page, subject: str) -> Iterator[Statement]:
    """Nothing where the title is the site's own: then so are the picture and the description."""
    title = page.meta("og:title")
    if title and title == page.meta("og:site_name") and likeness(title, subject) < 1:
        return
    currency = next(filter(None, map(page.meta, _CURRENCIES)), None)
    found: list[Statement] = []
    for name, element in [(_NAMES[key], element) for key, element in page.metas if key in _NAMES]:
        value = plain_text(element.get("content", ""))
        if name == "image" or not value.startswith("http") or "schema.org" in value:
            found += stated(name, value, element, currency if name.lower().endswith("price") else None)
    if not any(statement.name == "image" for statement in found):
        for element in page.root.iter("meta", "link"):
            if (element.get(b"name") or element.get(b"rel")) in _OTHER_PICTURES:
                found += stated("image", (element.get("content") or element.get("href", "")).strip(), element)
    on_sale = any(statement.name == "salePrice" for statement in found)
    for statement in found:
        renamed = {"salePrice": "price", "price": "listPrice"}.get(statement.name) if on_sale else None
        yield statement._replace(name=renamed, relation=renamed) if renamed else statement
