"""Telling a later page of a list from a copy of its first, which many sites name as the canonical URL of both."""

import re

from openceres.crawl import urls
from openceres.crawl.summary import PageSummary

_PAGE_NUMBER = re.compile(
    r"(?<![a-z])(?:p|pg|pn|pag(?:e[a-z_]{0,7}|ina)|seite|strona|strana|sayfa|sida|side|oldal|start|offset|skip)"
    r"(?:_\d)?[-_=/]?\d{1,6}(?!\d)|[?&](?:cursor|after|before|page_?token)=",
    re.IGNORECASE,
)
_TURNS_PAGE = re.compile(r"[12]|[«‹<←].*|.*[»›>→]|(?:next|prev(?:ious)?|older|newer)(?: \w+)?", re.IGNORECASE)


def is_later_page(url: str, canonical: str, summary: PageSummary) -> bool:
    if set(_PAGE_NUMBER.findall(urls.place(url))) - set(_PAGE_NUMBER.findall(urls.place(canonical))):
        return True
    stem = re.sub(r"(?:\.\w{3,4}|/)$", "", urls.path_of(canonical))
    numbers = set(re.findall(r"\d+", urls.place(url))) - set(re.findall(r"\d+", urls.place(canonical)))
    turns = (summary.resolve(offer.target) for offer in summary.offers if _TURNS_PAGE.fullmatch(offer.label))
    return bool(numbers) and any(urls.path_of(link).startswith(stem) for link in turns)
