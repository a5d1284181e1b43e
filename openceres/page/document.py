"""A parsed page."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from urllib.parse import urljoin

from lxml import etree
from lxml.etree import _Element

from openceres.page.decode import as_utf8
from openceres.page.fields import Field, Node, join_text, read_fields
from openceres.page.origins import origin
from openceres.page.tree import UnreadablePageError, build_tree

MAX_PAGE_BYTES = 32 * 2**20

_SCRIPT_SCHEME = re.compile(r"[\x00-\x20]*(?:javascript:|vbscript:|data:(?!image/(?!svg)))", re.IGNORECASE)
_SKIPPED_IN_URLS = dict.fromkeys(map(ord, "\t\n\r"))
_TEXT_STEP = re.compile(r"/(?:text\(\)(?:\[\d+\])?|@[\w:-]+)$")
_LONGEST_KEPT_PATH = 300
_UNSHOWN_TAGS = ("title", "meta", "link", "base", "script")
_is_plain_tag = lru_cache(maxsize=1024)(re.compile(r"[a-z][a-z0-9_.-]*").fullmatch)
# What `urljoin` would leave as it is: no empty step, none that begins with a dot, and no empty query.
_PLAIN_PATH = re.compile(r"(?:[\w%~+,=@!-][\w%~+,=@!.-]*(?:/|$|(?=\?)))+(?:\?[^\s#]+)?", re.ASCII)


class Page:
    """`name` is the KB's `page`. `url` is where the page was fetched from, when that is known.

    `source` is its HTML in UTF-8.
    """

    def __init__(self, name: str, source: bytes, url: str | None = None) -> None:
        self.name = name
        self.source = source
        self.root = build_tree(source)
        self.url = url
        self._numbers: dict[_Element, int] = {}
        self._positions: dict[_Element, int] = {}
        self._paths: dict[_Element, str] = {self.root: "/html"}

    @cached_property
    def _text(self) -> tuple[Node, list[Field]]:
        return read_fields(self.root)

    @cached_property
    def tree(self) -> Node:
        return self._text[0]

    @cached_property
    def fields(self) -> list[Field]:
        return self._text[1]

    def close(self) -> None:
        """Cuts the tree's cycles, so that it is freed at once. The garbage collector would take a parse's time."""
        nodes = [self.tree] if "_text" in vars(self) else []
        for node in nodes:
            nodes += node.children
            node.children.clear()

    @cached_property
    def _unshown(self) -> dict[object, list[_Element]]:
        """By tag, the elements that describe the page. They may stand anywhere, and one walk finds them all."""
        found: dict[object, list[_Element]] = {tag: [] for tag in _UNSHOWN_TAGS}
        for element in self.root.iter(*_UNSHOWN_TAGS):
            found[element.tag].append(element)
        return found

    @cached_property
    def title(self) -> str:
        element = next(iter(self._unshown["title"]), None)
        return "" if element is None else " ".join((element.text or "").split())

    @cached_property
    def language(self) -> str | None:
        """The declared language tag, such as `de-CH`."""
        declared = self.root.get("lang") or self.root.get("xml:lang") or self.meta("content-language")
        return (declared or self.meta("og:locale") or "").strip().replace("_", "-") or None

    @cached_property
    def scripts(self) -> list[tuple[_Element, str]]:
        """Each with its type."""
        return [(script, script.get(b"type", "")) for script in self._unshown["script"]]

    @cached_property
    def metas(self) -> list[tuple[str, _Element]]:
        """Each after its key, in lower case."""
        return [
            (key.lower(), element)
            for element in self._unshown["meta"]
            if (key := element.get(b"property") or element.get(b"name") or element.get(b"http-equiv"))
        ]

    @cached_property
    def _meta(self) -> dict[str, _Element]:
        return dict(reversed(self.metas))

    def meta(self, key: str) -> str | None:
        element = self._meta.get(key)
        return None if element is None else " ".join(element.get("content", "").split()) or None

    @cached_property
    def base_url(self) -> str | None:
        """What links resolve against. A saved page may state its own address."""
        canonical = (link.get("href") for link in self._unshown["link"] if link.get(b"rel", "").lower() == "canonical")
        own = self.url or _if_absolute(next(canonical, None)) or _if_absolute(self.meta("og:url"))
        base = next((element.get("href") for element in self._unshown["base"] if element.get("href")), None)
        return _if_absolute(_join(own, base)) or own if base else own

    def resolve(self, href: str) -> str:
        """The link as an absolute URL where the page's own is known, else as written."""
        return _join(self.base_url, href.strip())

    def link_of(self, field: Field) -> str | None:
        """Where a click on the field leads, unless it stays on the page or runs a script."""
        for node in field.node.lineage():
            if node.tag == "a" and (href := node.element.get("href", "").strip()):
                return self.link_target(href)
        return None

    def link_target(self, href: str) -> str | None:
        """None for a link that stays on the page or runs a script."""
        return None if href.strip().startswith("#") or runs_script(href) else self.resolve(href)

    def text_of(self, node: Node) -> str:
        return join_text(self.fields[node.start : node.end])

    def xpath(self, element: _Element) -> str:
        """The element's absolute path. No sibling is counted twice, so wide pages stay linear."""
        paths, unnamed = self._paths, []
        while (path := paths.get(element)) is None and (parent := element.getparent()) is not None:
            unnamed.append(element)
            element = parent
        path = path or "/html"
        while unnamed:
            element = unnamed.pop()
            if not _is_plain_tag(tag := str(element.tag)):
                path = f"{path}/*[{self._position(element)}]"
            elif (before := element.getprevious()) is None:
                path = f"{path}/{tag}[1]"
            else:
                path = f"{path}/{tag}[{self._count(tag, before) + 1}]"
            if len(path) < _LONGEST_KEPT_PATH:
                paths[element] = path
        return path

    def element_at(self, xpath: str | None) -> _Element | None:
        """The element that a fact's XPath leads to, or whose text or attribute it leads to."""
        try:
            found = self.root.xpath(_TEXT_STEP.sub("", xpath)) if xpath else None
        except etree.XPathError:
            return None
        return found[0] if isinstance(found, list) and found and isinstance(found[0], _Element) else None

    def _count(self, tag: str, sibling: _Element | None) -> int:
        """How many have the tag, of this element and the siblings before it."""
        numbers, uncounted, number = self._numbers, [], 0
        while sibling is not None:
            if sibling.tag == tag:
                if number := numbers.get(sibling, 0):
                    break
                uncounted.append(sibling)
            sibling = sibling.getprevious()
        while uncounted:
            number = numbers[uncounted.pop()] = number + 1
        return number

    def _position(self, element: _Element) -> int:
        """Among all its siblings, for a tag that XPath cannot name."""
        if element not in self._positions and (parent := element.getparent()) is not None:
            self._positions |= {child: position for position, child in enumerate(parent.iterchildren("*"), 1)}
        return self._positions[element]


def parse_page(body: bytes, name: str = "page.html", url: str | None = None, charset: str | None = None) -> Page:
    """Any bytes give a page, or `UnreadablePageError` when they are over a limit."""
    if len(body) > MAX_PAGE_BYTES:
        raise UnreadablePageError(f"larger than {MAX_PAGE_BYTES // 2**20} MB")
    return Page(name, as_utf8(body, charset).replace(b"\0", b""), url)


def runs_script(url: str) -> bool:
    """A browser skips control characters before a link's scheme, and tabs and line breaks within it."""
    return not url.startswith(("http", "/")) and _SCRIPT_SCHEME.match(url.translate(_SKIPPED_IN_URLS)) is not None


def _if_absolute(url: str | None) -> str | None:
    return url.strip() if url and url.strip().lower().startswith(("http://", "https://")) else None


def _join(base: str | None, href: str) -> str:
    if not base or href.startswith(("https://", "http://")):
        return href
    if href.startswith("/") and (root := origin(base)):
        # A site's pages share most of their links, and those from the root resolve alike on all of them.
        return _resolved(root, href)
    return _resolved(base, href)


@lru_cache(maxsize=4096)
def _resolved(base: str, href: str) -> str:
    if href.startswith("/") and _PLAIN_PATH.fullmatch(href, 1):
        return _resolved(base, "/")[:-1] + href
    try:
        return urljoin(base, href)
    except ValueError:
        return href
