"""Reads a page with a wrapper: chooses its template, and gives its facts."""

from collections.abc import Sequence
from typing import NamedTuple

from openceres.extract.wrapper.language import ROW_NAMES, SUBJECT, Template, Wrapper
from openceres.extract.wrapper.paths import whole_page
from openceres.extract.wrapper.running import Found, Runner
from openceres.extract.wrapper.view import PageView
from openceres.page.document import Page
from openceres.page.fact import Fact, Stated
from openceres.page.reader import Piece


class Misfit(NamedTuple):
    """A guard that failed, on the field `name` of the page or of one row. It may have withheld a `value`."""

    name: str
    reason: str
    value: str = ""
    item: int | None = None
    record: int | None = None

    def __str__(self) -> str:
        name = f'"{self.name}"' if self.name else "the subject"
        return f'{name} ("{self.value}") {self.reason}' if self.value else f"{name} {self.reason}"


class PageResult(NamedTuple):
    """`template` counts from 0, and is None for a page that gives nothing."""

    subject: str
    subject_xpath: str | None
    facts: list[Fact]
    template: int | None = None
    misfits: Sequence[Misfit] = ()


def view_of(wrapper: Wrapper, page: Page) -> PageView:
    return PageView(page, wrapper.hidden_classes, wrapper.blanks)


def read_page(wrapper: Wrapper, view: PageView, threshold: float = 0) -> PageResult:
    return result_of(wrapper, *find(wrapper, view, threshold))


def find(wrapper: Wrapper, view: PageView, threshold: float = 0) -> tuple[int | None, Found, list[str]]:
    """The template that fits best, what it finds, and the required names that it misses."""
    runner = Runner(view, threshold)
    best: tuple[int | None, Found, list[str]] = None, Found(whole_page(view)), []
    best_fit = (-1.0, 0)
    for number, template in enumerate(wrapper.templates):
        found = runner.run(template.rules, Found(whole_page(view)))
        names = names_in(found)
        missing = [name for name in template.required if name not in names]
        if (fit := _fit(template, names, missing)) > best_fit:
            best, best_fit = (number if names - {SUBJECT} else None, found, missing), fit
        if fit[0] == 1:
            break
    return best


def names_in(found: Found) -> set[str]:
    return {*(hit.predicate.name for hit in found.hits), *found.objections} | {
        ROW_NAMES[row.kind] for row in found.rows if row.kind
    }


def result_of(wrapper: Wrapper, template: int | None, found: Found, missing: Sequence[str]) -> PageResult:
    page = found.scope.view.page
    named = next((hit.value for hit in found.hits if hit.predicate.name == SUBJECT), None)
    subject = named.text if named else page.title or page.name
    xpath = page.xpath(named.element) if named and named.pieces else None
    writer = _Writer(page, [Misfit(name, "is missing") for name in missing])
    writer.write(found, subject, xpath)
    return PageResult(subject, xpath, writer.facts, template, writer.misfits)


def _fit(template: Template, names: set[str], missing: Sequence[str]) -> tuple[float, int]:
    if not (own := len(names - {SUBJECT})):
        return 0, len(names)
    required = len(set(template.required) - {SUBJECT})
    return (1 - len(set(missing) - {SUBJECT}) / required if required else 0.5), own


class _Writer:
    def __init__(self, page: Page, misfits: list[Misfit]) -> None:
        self._page = page
        self._items = self._records = 0
        self.facts: list[Fact] = []
        self.misfits = misfits

    def write(
        self, found: Found, subject: str, at: str | None, item: int | None = None, outer: tuple[str, ...] = ()
    ) -> None:
        page, record, own_link = self._page, None, None
        if found.kind == "item":
            item = self._items = self._items + 1
            named = {hit.predicate.relation: hit.value for hit in reversed(found.hits)}
            subject, at = named["name"].text, page.xpath(named["name"].element)
            own_link = named["url"].text if "url" in named else None
        elif found.kind:
            record = self._records = self._records + 1
        for name, objection in found.objections.items():
            self.misfits.append(Misfit(name, *objection, item, record))
        outer += found.section
        for hit in found.hits:
            predicate, value, label = hit.predicate, hit.value, hit.label
            is_witness = predicate.basis == "inferred" and not found.kind
            # A breadcrumb, for one, may end in the subject.
            if predicate.name == SUBJECT or (is_witness and value.text == subject):
                continue
            link = link_of(page, value.text, value.pieces, predicate.relation)
            fact = Fact(
                subject,
                predicate.name,
                value.text,
                predicate.confidence,
                page.xpath(value.element),
                _within(outer, hit.section) if outer and hit.section else outer or hit.section,
                None if value.pieces and link == own_link else link,
                predicate.relation,
                item,
                None if label is None else page.xpath(label),
                at,
                predicate.basis,
                record,
                Stated(predicate.meaning, value.text) if is_witness or predicate.meaning else None,
            )
            self.facts.append(fact)
        if found.rows:
            # A record within a record has the other's first cell as its section.
            inner = (*outer, found.hits[0].value.text) if record and found.hits else outer
            for row in _without_copies(found.rows):
                self.write(row, subject, at, item, inner)


def _within(outer: tuple[str, ...], section: tuple[str, ...]) -> tuple[str, ...]:
    return outer + tuple(text for text in section if text not in outer)


def _without_copies(rows: Sequence[Found]) -> Sequence[Found]:
    """A page may hold its items twice, as a grid and as a list, or feature some of them. The fuller card is kept."""
    if all(row.kind != "item" for row in rows):
        return rows
    keys = [tuple(hit.value.text for hit in row.hits if hit.predicate.relation in ("name", "url")) for row in rows]
    fullest: dict[frozenset[str], Found] = {}
    for key, row in zip(keys, rows, strict=True):
        if row.kind == "item" and len(key) > 1 and len(row.hits) > len(fullest.setdefault(frozenset(key), row).hits):
            fullest[frozenset(key)] = row
    return [row for key, row in zip(keys, rows, strict=True) if _are_siblings(row, fullest.get(frozenset(key), row))]


def _are_siblings(row: Found, other: Found) -> bool:
    one, two = row.scope.head, other.scope.head
    return one is None or two is None or one is two or one.getparent() is two.getparent()


def link_of(page: Page, text: str, pieces: Sequence[Piece], relation: str | None = None) -> str | None:
    """A value's one link, where that makes up much of it. A link inside a sentence is not the sentence's."""
    if not pieces:
        return text if relation in ("url", "image") or text.startswith(("http://", "https://")) else None
    link, length = None, 0
    for piece in pieces:
        if own := piece.part.link:
            if link and own != link:
                return None
            link, length = own, length + len(piece.text)
    return page.link_target(link) if link and 3 * length >= len(text) else None
