"""Ceres's features of a text field, from the DOM alone: the markup around it, and the frequent strings near it.

Features come in groups that many fields share, such as everything about one ancestor. A page is then a small matrix
of fields by groups, and a group is spelled out only once however often it occurs.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from openceres.extract.paper.dom import path_between
from openceres.extract.paper.layout import readable_fields
from openceres.page.document import Page
from openceres.page.fields import Field, Node

# The name of the group, and what it consists of.
Group = tuple[str, str]

_ATTRIBUTES = ("class", "id", "itemprop", "itemtype", "property")
_LEVELS = 6
_SIBLINGS = 5
_PART = "\n"
_SIBLING = "\t"


def feature_groups(page: Page, frequent: Collection[str], predicates: Collection[str]) -> dict[int, list[Group]]:
    """By field index. `frequent` are the site's frequent strings, among them the known `predicates`."""
    fields = readable_fields(page)
    markup = _markup(page.tree)
    groups = {field.index: [("text", field.text if field.text in frequent else "")] for field in fields}
    for field in fields:
        for level, node in enumerate(islice(field.node.lineage(), _LEVELS)):
            groups[field.index].append((f"up{level}", markup[node]))
            opening = page.fields[node.start]
            if opening is not field and opening.text in frequent:
                groups[field.index].append((f"opens{level}", opening.text))
    neighbours = chain(
        _strings_passed("before", fields, frequent, 2),
        _strings_passed("predicate", fields, predicates, 1),
        _strings_passed("after", reversed(fields), frequent, 1),
    )
    for field, group in neighbours:
        groups[field.index].append(group)
    return groups


def spell_out(group: Group) -> Iterator[str]:
    name, content = group
    if name.startswith("up"):
        for offset, sibling in enumerate(content.split(_SIBLING), -_SIBLINGS):
            yield from (f"{name}{offset:+} {part}" for part in sibling.split(_PART) if part)
    else:
        text, _, path = content.partition(_PART)
        yield f"{name} {text}"
        if path:
            yield f"{name} {text} {path}"


def _strings_passed(
    name: str, fields: Iterable[Field], strings: Collection[str], count: int
) -> Iterator[tuple[Field, Group]]:
    """For each field, the last `count` of the strings on the way to it, each with the path from it to the field."""
    passed: deque[Field] = deque(maxlen=count)
    for field in fields:
        for n, string in enumerate(passed):
            yield field, (f"{name}{n}", string.text + _PART + path_between(string.node, field.node))
        if field.text in strings:
            passed.appendleft(field)


def _markup(root: Node) -> dict[Node, str]:
    """Each node's description amid those of its siblings."""
    margin = [""] * _SIBLINGS
    markup = {}
    families = [[root]]
    for family in families:
        row = [*margin, *map(_describe, family), *margin]
        for position, node in enumerate(family):
            markup[node] = _SIBLING.join(row[position : position + 2 * _SIBLINGS + 1])
            if node.children:
                families.append(node.children)
    return markup


def _describe(node: Node) -> str:
    parts = [node.tag]
    for name, value in node.element.items():
        if name in _ATTRIBUTES:
            parts += [f"{name}={word}" for word in value.split()]
    return _PART.join(parts)
