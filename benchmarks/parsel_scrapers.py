"""What a user would write instead of learning a wrapper: a parsel scraper for each of three unlike sites."""

from collections.abc import Callable, Iterator

from parsel import Selector, SelectorList

# A page's (label, value) pairs.
Pairs = Iterator[tuple[str, str]]


def scrape(site: str, body: bytes) -> list[tuple[str, str]]:
    page = Selector(body=body, type="html")
    return [(label, " ".join(value.split())) for label, value in SCRAPERS[site](page) if value.strip()]


def _book(page: Selector) -> Pairs:
    yield "title", _text(page.css("div.module.details h2"))
    yield from (("by", name) for name in page.css("h3.author a::text").getall())
    for cell in page.css("td.our-price, td.club-price"):
        label, _, price = _text(cell).partition(":")
        price, _, saving = price.partition("(Save")
        yield from ((label, price), ("Save", saving.strip(" )")))
    yield "Overview", " ".join(page.css("div.details-copy ::text").getall())
    categories = page.xpath('//p[strong="Related Categories:"]/a/text()').getall()
    yield from (("Related Categories", name) for name in categories)
    yield "Ratings", page.css("p.total-ratings::text").re_first(r"\d+") or ""
    for row in page.css("ul.overview-details li"):
        yield row.css("strong::text").get(""), row.xpath("text()").get("").lstrip(":")


def _paper(page: Selector) -> Pairs:
    yield "title", page.css("h1.title::text").get("")
    yield "field", page.css("div.subheader h1::text").get("")
    yield "submitted", _text(page.css("div.dateline"))
    yield from (("Authors", name) for name in page.css("div.authors a::text").getall())
    yield "Abstract", _text(page.css("blockquote.abstract")).replace("Abstract:", "", 1)
    for row in page.css("div.metatable tr"):
        if label := row.css("td.label::text").get("").strip():
            yield label, _text(row.xpath("td[2]"))
    yield "DOI", page.css("td.arxivdoi a::text").get("")


def _opinions(page: Selector) -> Pairs:
    for row in page.css("table.table tbody tr"):
        case = row.css("td.views-field-title")
        yield "name", case.css("a::text").get("")
        yield "url", case.css("a::attr(href)").get("")
        for line in case.xpath("p[1]/text()").getall():
            label, _, value = line.rpartition(":")
            yield label or "number", value
        yield "summary", _text(case.xpath("*[position() > 1]"))
        yield "county", row.css("td.views-field-field-opinions-county::text").get("")
        yield "court", row.css("td.views-field-field-court::text").get("")
        yield "filed", row.css("time::text").get("")


def _text(selected: Selector | SelectorList[Selector]) -> str:
    return "".join(selected.css("::text").getall())


SCRAPERS: dict[str, Callable[[Selector], Pairs]] = {
    "book-booksamillion": _book,
    "arxiv-2022": _paper,
    "tncourts-en-2025": _opinions,
}
