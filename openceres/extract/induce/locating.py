"""Finds where a page shows a fact, which makes a mark of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice, product

from lxml.etree import _Element

from openceres.extract.induce.marks import Mark, Marked, MarkedRow, Owner, SampleView
from openceres.extract.wrapper.cutting import PICTURE, SELECTED, SOURCE_TEXT, attribute_of
from openceres.extract.wrapper.language import SUBJECT, Predicate
from openceres.extract.wrapper.paths import whole_page
from openceres.page.fact import Fact
from openceres.page.reader import Part, Piece
from openceres.page.text import shown_key

_MOST_MENTIONS = 200
_FARTHEST_HOLDER, _FARTHEST_ATTRIBUTE = 3, 8
_PSEUDO_ATTRIBUTES = {"img": PICTURE, "select": SELECTED, "title": SOURCE_TEXT}

Run = Sequence[Piece]


class Locator:
    def __init__(self, view: SampleView) -> None:
        self.view = view
        self._keys = [shown_key(piece.text) for piece in view.pieces]
        self._starts = [0, *accumulate(map(len, self._keys))]
        self._text = "".join(self._keys)
        self._used: set[tuple[str, int]] = set()

    def marked(self, subject: Mark | None, marks: Iterable[tuple[Fact, Mark]]) -> Marked:
        """Each mark goes to the item or record of its fact."""
        page = Marked(self.view, whole_page(self.view), marks=[subject] if subject else [])
        rows: dict[tuple[int | None, int | None], Owner] = {(None, None): page}
        for fact, mark in marks:
            owner: Owner = page
            for key in ((fact.item, None), (fact.item, fact.record)):
                if key not in rows:
                    rows[key] = row = MarkedRow("item" if key[1] is None else "record")
                    owner.rows.append(row)
                owner = rows[key]
            owner.marks.append(mark)
        return page

    def subject(self, text: str, xpath: str | None) -> Mark | None:
        page, predicate = self.view.page, Predicate(SUBJECT)
        if (element := page.element_at(xpath)) is not None and (run := self.within(text, element)):
            return Mark(predicate, text, holder_of(run).element, run)
        for element in page.root.iter("title", "meta"):
            attribute = SOURCE_TEXT if element.tag == "title" else "content"
            is_title = element.tag == "title" or element.get("property") == "og:title"
            if is_title and text in attribute_of(self.view, element, attribute):
                return Mark(predicate, text, element, attribute=attribute)
        return None

    def mark(self, fact: Fact) -> Mark | None:
        """Where the fact's XPaths say."""
        page = self.view.page
        if (element := page.element_at(fact.xpath)) is None:
            return None
        is_address = fact.relation in ("url", "image") and fact.object == fact.object_url
        run = () if is_address else self.within(fact.object, element, fact.predicate)
        if not run:
            return self.in_attribute(fact, element)
        label: Run = ()
        if (labelled := page.element_at(fact.label_xpath)) is not None:
            label = self.label_near(fact.predicate, labelled, run[0].index)
            if label and run[0].index < label[0].index and labelled in (element, *element.iterancestors()):
                run = self._after(fact.object, element, label) or run
        return self.mark_at(fact, run, label)

    def mark_at(self, fact: Fact, run: Run, label: Run = ()) -> Mark:
        self._used.add((fact.predicate, run[0].index))
        return Mark(predicate_of(fact), fact.object, holder_of(run).element, run, "", label, fact.section)

    def marked_as(self, fact: Fact, place: Mark) -> Mark:
        return replace(place, predicate=predicate_of(fact), text=fact.object, section=fact.section)

    def in_attribute(self, fact: Fact, near: _Element, farthest: int = _FARTHEST_ATTRIBUTE) -> Mark | None:
        """An address may have lost parameters, so one that only begins alike is a second choice."""
        stem = fact.object.partition("?")[0] if fact.object == fact.object_url else None
        for outer in islice((near, *near.iterancestors()), farthest):
            second = None
            for element in (outer, *outer.iterdescendants("*")):
                pseudo = _PSEUDO_ATTRIBUTES.get(str(element.tag))
                for name in ([pseudo] if pseudo else []) + [str(n) for n in element.attrib if n not in ("class", "id")]:
                    text = attribute_of(self.view, element, name)
                    if text == fact.object:
                        return Mark(predicate_of(fact), text, element, attribute=name, section=fact.section)
                    if second is None and text.partition("?")[0] == stem and _has_parameters_of(text, fact.object):
                        second = Mark(predicate_of(fact), fact.object, element, attribute=name, section=fact.section)
            if second:
                return second
        return None

    def within(self, text: str, element: _Element, name: str = "") -> Run:
        """A value may run on past its element, as a description does over the next paragraphs."""
        inside: Run = ()
        for outer in islice((element, *element.iterancestors()), _FARTHEST_HOLDER):
            if part := self.view.parts.get(outer):
                found = list(self.mentions(text, part.start, part.end))
                whole = [run for run, is_whole in found if is_whole]
                if unused := [run for run in whole if (name, run[0].index) not in self._used] or whole:
                    return unused[0]
                inside = self._with_gaps(text, part) or (found[0][0] if found else ())
                if inside:
                    break
        return inside

    def mentions(self, text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[Run, bool]]:
        """The runs of pieces that hold the text, each with whether it holds nothing else."""
        key, starts = shown_key(text), self._starts
        at, limit = starts[start] - 1, starts[-1 if end is None else end]
        for _ in range(_MOST_MENTIONS if key else 0):
            if (at := self._text.find(key, at + 1, limit)) < 0:
                return
            first, last = bisect_right(starts, at) - 1, bisect_left(starts, at + len(key))
            is_whole = starts[first] == at and starts[last] == at + len(key)
            # Several pieces that begin or end within a word match by chance.
            if is_whole or last - first == 1 or starts[first] == at or starts[last] == at + len(key) or len(key) > 8:
                yield self.view.pieces[first:last], is_whole

    def label_near(self, text: str, element: _Element, value: int) -> Run:
        """One element may hold a label several times. The last before the value is its own."""
        for outer in islice((element, *element.iterancestors()), _FARTHEST_HOLDER):
            if (part := self.view.parts.get(outer)) and (found := list(self.mentions(text, part.start, part.end))):
                runs = [run for run, is_whole in found if is_whole] or [run for run, _ in found]
                return next((run for run in reversed(runs) if run[0].index <= value), runs[0])
        return ()

    def _after(self, text: str, element: _Element, label: Run) -> Run:
        part = self.view.parts.get(element)
        found = self.mentions(text, label[-1].index + 1, part.end) if part else ()
        return next((run for run, is_whole in found if is_whole), ())

    def _with_gaps(self, text: str, part: Part) -> Run:
        """Whole pieces that make up the text, or nearly all of a long one, with others left out between them."""
        key, best = shown_key(text), list[Piece]()
        numbers = range(part.start, part.end)
        opening = [n for n in numbers if self._keys[n] and key.startswith(self._keys[n])]
        # A hidden copy of a figure would take the place of the one that is shown.
        plain = [n for n in numbers if self.view.pieces[n].part.style == part.style]
        for first, among in product(opening[:5] or [part.start], (plain, numbers)):
            run, at, found = [], 0, 0
            for n in (n for n in among if n >= first):
                own = self._keys[n]
                # A long piece is known even past a few characters that the page's reader leaves out.
                where = key.find(own, at, at + len(own) + 40 * (len(own) > 12)) if own else -1
                if where >= 0:
                    run.append(self.view.pieces[n])
                    at, found = where + len(own), found + len(own)
            if found == len(key):
                return run
            if found >= 0.85 * len(key) and len(key) > 60 and not best:
                best = run
        return best


def mark_page(view: SampleView, subject: str, subject_xpath: str | None, facts: Iterable[Fact]) -> Marked:
    """A fact that the page does not show where it says is left out."""
    locator = Locator(view)
    located = [(fact, mark) for fact in facts if (mark := locator.mark(fact))]
    return locator.marked(locator.subject(subject, subject_xpath) if subject else None, located)


def predicate_of(fact: Fact) -> Predicate:
    meaning = fact.stated.relation if fact.stated else None
    return Predicate(fact.predicate, fact.basis, fact.relation, meaning, fact.confidence)


def holder_of(run: Run) -> Part:
    return run[0].part.holding(run[-1].index)


def _has_parameters_of(address: str, shorter: str) -> bool:
    return set(shorter.partition("?")[2].split("&")) - {""} <= set(address.partition("?")[2].split("&"))
