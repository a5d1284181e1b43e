"""Whether running a page's scripts gave it facts. Most scripts only add adverts, menus and counters."""

import re
from collections import Counter

from openceres.page.document import Page
from openceres.page.fields import Field
from openceres.page.text import COLONS

PLACEHOLDER = re.compile(
    r"(?:loading|please wait|wird geladen|lädt|chargement|cargando|caricamento|carregando|laden"
    r"|загрузка|読み込み中|加载中)"
    r"(?:[ \w]{0,20}(?:\.\.\.|…))?|\{\{.*\}\}",
    re.IGNORECASE,
)
_MIN_GAIN = 0.25
_FURNITURE = frozenset({"nav", "header", "footer", "aside", "button", "label"})


def scripts_add_facts(served: Page, rendered: Page) -> bool:
    if _second_pages(rendered) - _second_pages(served):
        return True
    before, after = _content(served), _content(rendered)
    unmatched = Counter(field.text for field in before)
    gained = []
    for field in after:
        unmatched[field.text] -= 1
        if unmatched[field.text] < 0:
            gained.append(field)
    if not gained:
        return False
    replaced_placeholder = any(left > 0 and PLACEHOLDER.fullmatch(text) for text, left in unmatched.items())
    fills_a_value = any(_follows_label(field, rendered) for field in gained)
    return replaced_placeholder or fills_a_value or any(_grew(before, gained, links) for links in (False, True))


def _second_pages(page: Page) -> set[str]:
    """A pager is only a few characters, but the rest of a list lies behind it."""
    links = (link for link in page.root.iter("a") if "".join(map(str, link.itertext())).strip() == "2")
    return {
        href for link in links if "2" in (href := link.get("href", "")) and not href.startswith(("#", "javascript:"))
    }


def _content(page: Page) -> list[Field]:
    return [f for f in page.fields if not any(node.tag in _FURNITURE for node in f.node.lineage())]


def _grew(before: list[Field], gained: list[Field], links: bool) -> bool:
    """Links count apart, so that a large menu does not hide new prose and a scripted index is still crawled."""

    def size(fields: list[Field]) -> int:
        return sum(len(f.text) for f in fields if any(node.tag == "a" for node in f.node.lineage()) == links)

    return size(gained) > max(_MIN_GAIN * size(before), 10)


def _follows_label(field: Field, page: Page) -> bool:
    if field.node.tag == "h1":
        return True
    label = page.fields[field.index - 1]
    if field.index == 0 or label.node.tag in _FURNITURE:
        return False
    in_cell = any(node.tag in ("dd", "td") for node, _ in zip(field.node.lineage(), range(3), strict=False))
    return (in_cell and label.node.tag in ("dt", "th", "td")) or (label.text[-1] in COLONS and len(label.text) < 40)
