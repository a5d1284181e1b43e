"""What the readings of one page are measured against."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice

from openceres.extract.full.layout import (
    Layout,
    block_of,
    child_holding,
    common_ancestor,
    in_link,
    link_node,
)
from openceres.extract.full.objects import Value
from openceres.extract.full.readings import Reading
from openceres.extract.full.subjects import Subject
from openceres.page.domains import domain_of
from openceres.page.fields import HEADING_TAGS, Field, Node
from openceres.page.text import COLONS

# The words of markup, which developers write in English whatever the site's language.
_ROLE_WORDS = {
    "chrome": re.compile(r"nav|menu|footer|breadcrumb|toolbar|pagina|cookie|modal|popup|dropdown|login|masthead|share"),
    "others": re.compile(r"related|similar|recommend|comment|reviews|promo|sponsor|carousel|newsletter|nearby|teaser"),
    "facts": re.compile(r"detail|spec|info|fact|attribut|propert|meta|stat(?!ic)|feature"),
}
_ROLE_TAGS = {"nav": "chrome", "footer": "chrome", "menu": "chrome", "aside": "others"}
_WORD = re.compile(r"\w{4,}")
FAR = 99


class PageContext:
    def __init__(self, layout: Layout, subject: Subject, readings: Sequence[Reading], topics: Collection[str]) -> None:
        self._topics = topics
        self._own_kind = _kind_of_url(layout.page.base_url or "")
        self.layout = layout
        self.subject = subject
        self.subject_words = words_of(subject.text)
        self.texts = Counter(field.text for field in layout.fields)
        self.places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for anchor in sorted({reading.anchor for reading in readings}, key=lambda anchor: anchor.start):
            self.places[anchor.label, layout.path(layout.fields[anchor.start].node)].append(anchor.start)
        plain = [reading for reading in readings if self.is_plain_pair(reading)]
        self.governed = {field.index for reading in plain for field in reading.region.fields[:6]}
        self.pairs = sorted({reading.anchor.start for reading in plain if not self.is_in_card(reading)})
        # The styles of the headings that stand right above such pairs.
        above = (layout.fields[start - 1] for start in self.pairs if start and start - 1 not in self.governed)
        self.over_pairs = {layout.style(f.node) for f in above if layout.starts_line(f) and not in_link(f)}
        hosts = Counter(domain_of(link.get("href", "")) for link in layout.page.root.iter("a"))
        self.own_hosts = {"", domain_of(layout.page.base_url or ""), *(host for host, _ in hosts.most_common(1))}
        self.colons = [0]
        self.varying = [0]
        for field in layout.fields:
            self.colons.append(self.colons[-1] + layout.is_colon_label(field))
            self.varying.append(self.varying[-1] + (not layout.is_constant(field)))
        self._headings = [
            f.index for f in layout.fields if block_of(f.node).tag in HEADING_TAGS and layout.starts_line(f)
        ]
        self.roles: dict[Node, tuple[int, ...]] = {}
        self.inputs: dict[Node, tuple[bool, bool]] = {}

    def is_plain_pair(self, reading: Reading) -> bool:
        """A colon or a table's row marks the pair, and its value is not a label of the same kind."""
        layout, anchor = self.layout, reading.anchor
        label, value = layout.fields[anchor.start], reading.values[0].fields[0]
        if anchor.colon:
            return not anchor.rest or layout.is_colon_label(label)
        if block_of(label.node).tag == "dt":
            return True
        return reading.region.kind == "row" and layout.style(label.node) != layout.style(value.node)

    def is_in_card(self, reading: Reading) -> bool:
        """Whether the label recurs in records that each name an entity, and not under headings of the template."""
        layout, anchor = self.layout, reading.anchor
        record = layout.fields[anchor.start].node
        places = self.places[anchor.label, layout.path(record)]
        position = bisect_left(places, anchor.start)
        others = [place for place in places[max(position - 1, 0) : position + 2] if place != anchor.start]
        if not others:
            return False
        while record.parent and not any(record.parent.start <= place < record.parent.end for place in others):
            record = record.parent
        first = next((f for f in layout.fields[record.start : anchor.start + 1][:5] if not layout.is_filler(f)), None)
        if first is None or first.index == anchor.start or self._has_a_value(first):
            # What stands before the first record may head them all, so a later one is asked.
            later = child_holding(record.parent, layout.fields[max(anchor.start, *others)]) if record.parent else None
            first = layout.fields[max((later or record).start - 1, 0)]
        return in_link(first) or not (layout.is_constant(first) or layout.is_colon_label(first))

    def _has_a_value(self, field: Field) -> bool:
        """A colon label, unless another follows at once: "Minimum:" over "Memory: 8 GB" is a heading."""
        layout = self.layout
        heads_pairs = field.text[-1] in COLONS and layout.is_colon_label(layout.fields[field.index + 1])
        return layout.is_colon_label(field) and not heads_pairs

    def heading_over(self, index: int) -> str:
        """The last heading before the field, if that is the template's and both are in one part of the page."""
        if not (position := bisect_left(self._headings, index)):
            return ""
        layout = self.layout
        heading = layout.fields[self._headings[position - 1]]
        part = common_ancestor(heading.node, index)
        opens_part = heading.index - part.start < 3 and part.end - part.start < 0.6 * len(layout.fields)
        return heading.text if opens_part and (layout.share(heading.text) or layout.profile.pages < 3) else ""

    def names_another_topic(self, value: Value) -> bool:
        """Whether the value links to a page like this one, as a card about another entity does."""
        url = self.layout.page.link_of(value.fields[0])
        if url is None:
            return False
        return value.text in self._topics or (self._own_kind is not None and _kind_of_url(url) == self._own_kind)

    def leaves_site(self, field: Field) -> bool:
        link = link_node(field)
        return link is not None and domain_of(link.element.get("href", "")) not in self.own_hosts

    def distances_to_roles(self, node: Node) -> tuple[int, ...]:
        """Steps up to an element named for each role. A name on most of the page says nothing of its parts."""
        pending = []
        for above in node.lineage():
            if above in self.roles or above.end - above.start > 0.6 * len(self.layout.fields):
                break
            pending.append(above)
        for below in reversed(pending):
            inherited = self.roles.get(below.parent or below, (FAR,) * len(_ROLE_WORDS))
            element = below.element
            named = _roles_named(
                below.tag, f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
            )
            self.roles[below] = tuple(0 if own else far + 1 for own, far in zip(named, inherited, strict=True))
        return self.roles.get(node, (FAR,) * len(_ROLE_WORDS))

    def inputs_and_images(self, container: Node) -> tuple[bool, bool]:
        if container not in self.inputs:
            elements = list(islice(container.element.iter("input", "select", "textarea", "img"), 20))
            entries = [e for e in elements if e.tag != "img" and e.get("type") not in ("hidden", "checkbox")]
            self.inputs[container] = bool(entries), any(element.tag == "img" for element in elements)
        return self.inputs[container]


@lru_cache(maxsize=8192)
def _roles_named(tag: str, names: str) -> tuple[bool, ...]:
    return tuple(
        _ROLE_TAGS.get(tag) == role or bool(words.search(names.lower())) for role, words in _ROLE_WORDS.items()
    )


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text[:200].lower()))


def _kind_of_url(url: str) -> tuple[str, str, int] | None:
    """The host, the first folder and the depth, where there is a folder."""
    host, *steps = url.partition("//")[2].partition("?")[0].rstrip("/").split("/")
    return (host, steps[0], len(steps)) if len(steps) > 1 else None
