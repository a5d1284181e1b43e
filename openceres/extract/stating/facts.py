"""States the marks of a sample's pages as facts, which is the form in which evidence meets them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from lxml.etree import _Element

from openceres.extract.model.marking import PageMarks, Run
from openceres.extract.model.roles import VALUES, Role
from openceres.extract.sample.outline import Leaf, Origin, Outline
from openceres.extract.sample.reading import pieces_of, text_of
from openceres.extract.stating.figures import price_in
from openceres.extract.stating.links import position_parameters, without_parameters
from openceres.extract.stating.naming import Field, Unlabelled, form_of, name_fields
from openceres.extract.stating.sections import Sections
from openceres.extract.stating.subjects import as_in_title, bare_names
from openceres.extract.template.wording import is_placeholder
from openceres.extract.wrapper.cutting import with_cents
from openceres.extract.wrapper.reading import PageResult, link_of
from openceres.page.appearance import Style
from openceres.page.document import Page
from openceres.page.fact import Fact, Stated
from openceres.page.relations import PRICE_OR_FORMER, PRICES, suits
from openceres.page.strings import label_text
from openceres.page.text import shown_key

# Texts that stand for no value. A wrapper keeps them, since its sample may have had none.
BLANKS = frozenset(
    {"n/a", "n.a.", "tba", "tbd", "null", "undefined", "unknown", "not specified", "keine angabe", "non renseigné"}
)
# A thing has one of each.
_SINGLE = frozenset({*PRICE_OR_FORMER, "availability", "ratingValue", "image", "sku"})
_OF_RECORDS = frozenset({"price", "availability", "ratingValue", "author", "date", "image"})
_NO_RELATIONS = ("date", "other")
_UNSHOWN = Style.HIDDEN | Style.STRUCK


def state_marks(pages: Sequence[Page], outlines: Sequence[Outline], marks: Sequence[PageMarks]) -> list[PageResult]:
    writers = list(map(_Writer, pages, outlines, _without_shared_subjects(outlines, marks)))
    names = name_fields(value for writer in writers for value in writer.unlabelled())
    for has_subject in (True, False):
        alike = [writer for writer in writers if bool(writer.marks.subject) == has_subject]
        subjects = bare_names([writer.subject for writer in alike], [writer.title for writer in alike])
        for writer, name in zip(alike, subjects, strict=True):
            writer.subject = name
    return [writer.stated(names) for writer in writers]


def _without_shared_subjects(outlines: Sequence[Outline], marks: Sequence[PageMarks]) -> list[PageMarks]:
    """A text that most pages have under different titles is the template's. Their titles then name them."""

    def look(leaf: Leaf) -> tuple[str, str, str]:
        return leaf.text, leaf.branch.tag, leaf.branch.classes

    titles = Counter(own for own, _ in {(look(leaf), page.title) for page in outlines for leaf in page.leaves})
    subjects = (own.subject.leaves if own.subject else [] for own in marks)
    return [
        own._replace(subject=None)
        if len(subject) == 1 and titles[look(page.leaves[subject[0]])] > max(2, 0.8 * len(marks))
        else own
        for own, subject, page in zip(marks, subjects, outlines, strict=True)
    ]


class _Writer:
    def __init__(self, page: Page, outline: Outline, marks: PageMarks) -> None:
        self._page, self._outline, self.marks = page, outline, marks
        self.title = outline.title
        if marks.subject and marks.subject.role == Role.SUBJECT:
            marks.subject.leaves = as_in_title(outline.title, outline.leaves, marks.subject.leaves)
        self.subject = text_of(self.leaves(marks.subject)) if marks.subject else page.title or page.name
        self.texts = {run: text for run in marks.runs if run.role in VALUES and (text := self._value(run))}
        self._keep_shown_values()
        self._keep_shown_prices()
        self._keep_single_kinds()
        self._fields = self._unlabelled_fields()

    def unlabelled(self) -> Iterator[Unlabelled]:
        for run, field in self._fields.items():
            yield Unlabelled(field, (self._page.name, run.row), self.leaves(run)[0], self.texts[run])

    def leaves(self, run: Run) -> list[Leaf]:
        return [self._outline.leaves[n] for n in run.leaves]

    def stated(self, names: Mapping[Field, str]) -> PageResult:
        at = self._xpath(self.marks.subject) if self.marks.subject else None
        topic = Fact(self.subject, "", "", 0, "", subject_xpath=at)
        rows: dict[int, list[Run]] = defaultdict(list)
        for run in self.texts:
            rows[run.row].append(run)
        facts = [self._fact(run, topic, names) for run in self._without_copies(rows.pop(0, []))]
        for number, cells in enumerate(() if self.marks.is_listing else rows.values(), 1):
            facts += [self._fact(cell, replace(topic, record=number), names) for cell in cells]
        items = [runs for runs in rows.values() if any(run.kind == "name" for run in runs)]
        links = list(map(self._link, items))
        counting = position_parameters(list(filter(None, links)))
        for number, (runs, link) in enumerate(zip(items, links, strict=True), 1):
            facts += self._item(runs, number, without_parameters(link, counting), names)
        return PageResult(self.subject, at, facts)

    def _value(self, run: Run) -> str:
        """Its text, if that is a value. A text that cannot be of the run's kind loses the kind."""
        # Hidden or struck text is no part of a value that shows something else.
        run.leaves = [n for n in run.leaves if not self._outline.leaves[n].branch.style] or run.leaves
        if run.label and run.label.leaves[-1] + 1 == run.leaves[0] and self._is_change(run):
            run.leaves, run.label = run.label.leaves + run.leaves, None
        leaves = self.leaves(run)
        text, is_picture = text_of(leaves), leaves[0].origin == Origin.PICTURE
        # A template may hold every stock line, for a style sheet to choose from.
        if run.kind == "availability" and not run.label and leaves[0].branch.style & Style.HIDDEN:
            return ""
        if run.kind == "name" and not is_picture:
            return text
        if is_picture or run.kind == "image":
            run.kind = "image" if is_picture else "other"
        if run.kind in PRICES and len(pieces := pieces_of(leaves)) > 1 and len(leaves) == len(pieces):
            text = with_cents(pieces)
        if self._is_in_record(run) and run.kind not in _OF_RECORDS:
            run.kind = "other"
        if run.label:
            label = self._label(run.label)
            return "" if text.lower() in BLANKS or is_placeholder(label, text) else text
        text = price_in(text) if run.kind in PRICE_OR_FORMER else text
        if run.kind not in PRICES - PRICE_OR_FORMER and not is_picture and not suits(run.kind, text.lstrip("(")):
            run.kind = "other"
        return text

    def _keep_shown_values(self) -> None:
        """A label's values stand on one side of it. They are hidden or struck only if it shows none."""
        values: dict[Run, list[Run]] = defaultdict(list)
        for run in self.texts:
            if run.role == Role.VALUE and run.label:
                values[run.label].append(run)
        for label, runs in values.items():
            shown = [run for run in runs if not self.leaves(run)[0].branch.style & _UNSHOWN] or runs
            is_before = max(shown, key=lambda run: run.confidence).leaves < label.leaves
            for run in runs:
                if run not in shown or (run.leaves < label.leaves) != is_before:
                    del self.texts[run]

    def _keep_shown_prices(self) -> None:
        """A page may hold the prices of all sizes, and show the chosen one's. That one is then the price."""
        amounts = [run for run in self.texts if run.role == Role.BARE and run.kind in PRICE_OR_FORMER]
        hidden = [run for run in amounts if self.leaves(run)[0].branch.style & Style.HIDDEN]
        plain = [run for run in amounts if not self.leaves(run)[0].branch.style]
        if plain and hidden:
            if "price" in {run.kind for run in hidden} - {run.kind for run in plain}:
                plain[-1].kind = "price"
            self.texts = {run: text for run, text in self.texts.items() if run not in hidden}

    def _keep_single_kinds(self) -> None:
        """The surest stays. A record keeps the others as plain cells."""
        surest: dict[tuple[int, str], Run] = {}
        single = [run for run in self.texts if run.kind in _SINGLE and not run.label]
        for run in sorted(single, key=lambda run: -run.confidence * run.kind_confidence):
            if surest.setdefault((run.row, run.kind), run) is not run:
                run.kind = "other"
                if not self._is_in_record(run):
                    del self.texts[run]

    def _unlabelled_fields(self) -> dict[Run, Field]:
        """The values that one text is split into are as many fields, unless they have a known kind."""
        runs = [run for run in self.texts if not run.label and run.kind != "name"]
        sharing = Counter(self.leaves(run)[0].branch for run in runs)
        fields: dict[Run, Field] = {}
        earlier: Counter[object] = Counter()
        for run in runs:
            fields[run] = Field(run.kind, run.place if run.kind in _NO_RELATIONS else 0)
            if run.kind == "other" and sharing[branch := self.leaves(run)[0].branch] > 1:
                form = form_of(self.texts[run])
                fields[run] = fields[run]._replace(form=form, position=earlier[branch, form])
                earlier[branch, form] += 1
        return fields

    def _without_copies(self, runs: Sequence[Run]) -> Iterator[Run]:
        """A page may say a thing twice. Only like rows under different headings say different things."""
        first: dict[tuple[str, str], Run] = {}
        for run in runs:
            key = self._label(run.label) if run.label else "", shown_key(self.texts[run])
            earlier = first.setdefault(key, run)
            is_name = not run.label and key[1] == shown_key(self.subject)
            is_new = earlier is run or (run.label and self._section(run) not in ((), self._section(earlier)))
            if is_new and not is_name:
                yield run

    def _item(self, runs: Sequence[Run], number: int, link: str, names: Mapping[Field, str]) -> Iterator[Fact]:
        named = next(run for run in runs if run.kind == "name")
        owner = Fact(self.texts[named], "", "", 0, "", item=number, subject_xpath=self._xpath(named))
        name = replace(self._fact(named, owner, names), relation="name", object_url=None)
        yield name
        if link:
            address = replace(owner, object=link, object_url=link, confidence=name.confidence, xpath=name.xpath)
            yield replace(address, predicate="url", relation="url", basis="inferred")
        yield from (self._fact(run, owner, names) for run in runs if run is not named)

    def _link(self, runs: Sequence[Run]) -> str:
        """That of the item's name, or else the commonest on its card."""
        named = next(run for run in runs if run.kind == "name")
        for leaves in (self.leaves(named), self._outline.leaves[runs[0].leaves[0] : runs[-1].leaves[-1] + 2]):
            if links := Counter(filter(None, (self._page.link_target(leaf.branch.link or "#") for leaf in leaves))):
                return links.most_common(1)[0][0]
        return ""

    def _fact(self, run: Run, owner: Fact, names: Mapping[Field, str]) -> Fact:
        text, pieces = self.texts[run], pieces_of(self.leaves(run))
        name = names[self._fields[run]] if run in self._fields else "name"
        is_priced = self.marks.is_listing and run.kind in PRICE_OR_FORMER
        relation = None if run.kind in _NO_RELATIONS or (run.label and not is_priced) else run.kind
        return replace(
            owner,
            predicate=self._label(run.label) if run.label else name,
            object=text,
            confidence=round(run.confidence, 3),
            xpath=self._xpath(run),
            section=self._section(run),
            object_url=link_of(self._page, text, pieces, relation),
            relation=relation,
            label_xpath=self._xpath(run.label) if run.label else None,
            basis="label" if run.label else "inferred",
            stated=Stated(relation, text) if run.role == Role.BARE else None,
        )

    def _is_in_record(self, run: Run) -> bool:
        return run.role == Role.CELL and not self.marks.is_listing

    def _is_change(self, run: Run) -> bool:
        """A log's `Owner: Ann → Bob` is no value of `Owner`, so its label stays in its text."""
        return self._is_in_record(run) and "→" in text_of(self.leaves(run))

    def _label(self, run: Run) -> str:
        return label_text(text_of(self.leaves(run)))

    def _section(self, run: Run) -> tuple[str, ...]:
        if self._is_in_record(run) or (run.role == Role.VALUE and run.label):
            return self._sections.at((run.label if run.label and run.role == Role.VALUE else run).leaves[0])
        return ()

    @cached_property
    def _sections(self) -> Sections:
        return Sections(self._outline, self.marks, self.subject)

    def _xpath(self, run: Run) -> str:
        leaves = self.leaves(run)
        if pieces := pieces_of(leaves):
            return self._page.xpath(pieces[0].part.holding(pieces[-1].index).element)
        return self._page.xpath(leaves[0].source) if isinstance(leaves[0].source, _Element) else "/html"
