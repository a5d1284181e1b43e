"""A first look that turns most pages down for a fraction of a parse, because every page of every site gets it."""

import re
from collections import Counter

from openceres.lists import cues
from openceres.lists.lines import domain_of
from openceres.page.document import Page

_COUNT = re.compile(
    r"(?:^|\b(?:the|these|top|our|my|die|les|los|las|os|as|de|i|le) )(\d{1,2}) \w|(\d{1,2})[選款选]", re.I
)
_REPEATS = 3


def headline(page: Page) -> str:
    """The title, then on a second line the main heading."""
    heading = next(page.root.iter("h1"), None)
    text = "" if heading is None else " ".join("".join(map(str, heading.itertext())).split())
    return f"{page.title[:300]}\n{text[:300]}"


def counts_in(text: str) -> set[int]:
    """The numbers that count things, as in "The 10 best"."""
    return {int(match[1] or match[2]) for line in text.splitlines() for match in _COUNT.finditer(line)}


def may_be_list(page: Page) -> bool:
    """The paper's keyword check or, for a page that fails it, a look at the links."""
    title, _, heading = headline(page).partition("\n")
    # A site's name, which follows the subject in every title, may be a keyword too.
    text = f"{re.split(' [|–—-] ', title)[0]}\n{heading}"
    return bool(cues.ROUND_UP.search(text) or counts_in(text)) or _sells_several_things(page)


def _sells_several_things(page: Page) -> bool:
    """Whether three different links leave the site that read alike, or that each follow a heading of one level."""
    own = domain_of(page.base_url)
    seen, waiting = set(), set()
    repeats: Counter[str] = Counter()
    for element in page.root.iter("h2", "h3", "h4", "a"):
        href = element.get("href")
        if href is None:
            waiting.add(f"<{element.tag!s}>")
        elif href not in seen and _leaves(href, own):
            seen.add(href)
            repeats.update(waiting - {"<a>"})
            waiting.clear()
            if element.text and not element.text.isspace():
                repeats[element.text] += 1
    return max(repeats.values(), default=0) >= _REPEATS


def _leaves(href: str, own: str) -> bool:
    if "//" in href[:8] and not (own and own in href[:60]):
        return not cues.NOT_A_SHOP.search(href)
    return cues.REDIRECT_PATH.search(href) is not None
