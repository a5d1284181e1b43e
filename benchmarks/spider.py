"""What a user would write instead: a Scrapy spider that follows a site's links and writes its scraper's values."""

from collections.abc import Iterator
from typing import Any

import scrapy
from scrapy.http import Response

from benchmarks.parsel_scrapers import SCRAPERS


class ValueSpider(scrapy.Spider):
    """Takes the arguments `start_url` and `site`, which names a scraper."""

    name = "values"
    start_url: str
    site: str

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.start_urls = [self.start_url]

    def parse(self, response: Response, **_: Any) -> Iterator[object]:
        for label, value in SCRAPERS[self.site](response.selector):  # type: ignore[attr-defined]
            yield {"page": response.url, "label": label, "value": " ".join(value.split())}
        for link in response.xpath("//a/@href").getall():
            if (address := response.urljoin(link)).startswith(self.start_url) and address.endswith(".html"):
                yield scrapy.Request(address)
