"""Times what a user would pick instead, on SWDE's book-booksamillion pages: a parsel scraper, and autoscraper."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from autoscraper import AutoScraper
from parsel import Selector

from benchmarks.corpus import require_pages, write_corpus
from benchmarks.measure import command_cost, parse_cost
from openceres.page.document import parse_page
from openceres.page.text import match_key
from openceres.pipeline.extraction import SiteExtractor
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.store.model import StoredModel
from openceres.store.versions import list_versions

# A page's (label, value) pairs.
Scraper = Callable[[bytes], list[tuple[str, str]]]

_SITE = "benchmark"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scrapers", description=__doc__)
    parser.add_argument("pages", type=Path, help="the folder of the site's pages")
    parser.add_argument("--count", type=int, default=500, help="pages to scrape (default: %(default)s)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as folder:
        corpus = write_corpus(require_pages(parser, options.pages), options.count, Path(folder, "pages"))
        bodies = [path.read_bytes() for path in sorted(corpus.iterdir())]
        scrapers = {
            "parsel": scrape_with_selectors,
            "autoscraper": learn_from_example(bodies[0], scrape_with_selectors(bodies[0])),
            "OpenCeres": _learned(corpus, Home(Path(folder, "home"))),
        }
        wanted = _values(list(map(scrape_with_selectors, bodies)))
        print("| Scraper | Parses a page | Values a page | Share of parsel's values |\n|---|---|---|---|")
        for name, scrape in scrapers.items():
            parse = parse_cost(corpus).cpu_seconds
            started = time.process_time()
            scraped = list(map(scrape, bodies))
            parses, found = (time.process_time() - started) / parse, _values(scraped)
            print(
                f"| {name} | {parses:.1f} | {len(found) / len(bodies):.1f} | {len(found & wanted) / len(wanted):.0%} |"
            )


def scrape_with_selectors(body: bytes) -> list[tuple[str, str]]:
    return [(label, " ".join(value.split())) for label, value in _select(Selector(body=body)) if value.strip()]


def _select(page: Selector) -> Iterator[tuple[str, str]]:
    yield "title", "".join(page.css("div.module.details h2 ::text").getall())
    yield from (("by", name) for name in page.css("h3.author a::text").getall())
    for cell in page.css("td.our-price, td.club-price"):
        label, _, price = "".join(cell.css("::text").getall()).partition(":")
        price, _, saving = price.partition("(Save")
        yield from ((label, price), ("Save", saving.strip(" )")))
    yield "Overview", " ".join(page.css("div.details-copy ::text").getall())
    categories = page.xpath('//p[strong="Related Categories:"]/a/text()').getall()
    yield from (("Related Categories", name) for name in categories)
    yield "Ratings", page.css("p.total-ratings::text").re_first(r"\d+") or ""
    for row in page.css("ul.overview-details li"):
        yield row.css("strong::text").get(""), row.xpath("text()").get("").lstrip(":")


class _AutoScraper(AutoScraper):  # type: ignore[misc]
    """It asks for an absent attribute with "", which matches nothing since Beautiful Soup 4.13."""

    @staticmethod
    def _get_valid_attrs(item: object) -> dict[str, object]:
        return {name: value or None for name, value in AutoScraper._get_valid_attrs(item).items()}


def learn_from_example(body: bytes, facts: Sequence[tuple[str, str]]) -> Scraper:
    """autoscraper, shown one page's values."""
    wanted = {label: [value for other, value in facts if other == label] for label, _ in facts}
    learned = _AutoScraper()
    learned.build(html=body.decode(errors="replace"), wanted_dict=wanted)

    def scrape(page: bytes) -> list[tuple[str, str]]:
        found = learned.get_result_similar(html=page.decode(errors="replace"), group_by_alias=True)
        return [(label, value) for label, values in found.items() for value in values]

    return scrape


def _learned(corpus: Path, home: Home) -> Scraper:
    """The program that a run learns, without the storing and gates that the other two lack."""
    command_cost("run", corpus, "--site", _SITE, "--home", home.root, log=home.root.with_suffix(".log"))
    (version,) = list_versions(home.store, _SITE)
    model = StoredModel.from_json(home.store.read(version.model_key))
    extractor = SiteExtractor(load_site(home, _SITE), model, home.root)

    def scrape(body: bytes) -> list[tuple[str, str]]:
        facts = extractor.facts(parse_page(body)).facts
        return [*(("title", fact.subject) for fact in facts[:1]), *((fact.predicate, fact.object) for fact in facts)]

    return scrape


def _values(scraped: Sequence[Sequence[tuple[str, str]]]) -> set[tuple[int, str]]:
    return {(page, match_key(value)) for page, facts in enumerate(scraped) for _, value in facts}


if __name__ == "__main__":
    main()
