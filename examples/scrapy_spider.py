"""A Scrapy spider that crawls a site, and leaves the extraction to a saved wrapper.

scrapy runspider examples/scrapy_spider.py -a start=https://shop.example/ -a wrapper=shop.json -O things.jsonl
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import scrapy
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor

import openceres


class WrapperSpider(scrapy.Spider):
    name = "wrapper"

    def __init__(self, start: str, wrapper: str, **options: Any) -> None:
        super().__init__(**options)
        self.start_urls = [start]
        self.allowed_domains = [urlsplit(start).hostname or ""]
        self.wrapper = openceres.load(wrapper)

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        if not isinstance(response, HtmlResponse):
            return
        page = self.wrapper.extract(response.text, url=response.url)
        if page.page_type and not page.fits:
            self.logger.warning("%s does not fit the wrapper: %s", response.url, "; ".join(page.misfits))
        if page.facts:
            yield {"url": response.url, "name": page.subject, "facts": page.facts, "records": page.records}
        yield from response.follow_all(LinkExtractor().extract_links(response), self.parse)
