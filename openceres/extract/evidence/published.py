"""Finds a page's published facts on the page as it is now, and sets them beside what was just read from it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.declared.reader import read_statements
from openceres.extract.induce.locating import Locator, Run, holder_of
from openceres.extract.induce.marks import Mark, SampleView
from openceres.extract.method import Published
from openceres.extract.wrapper.language import ACCEPTED
from openceres.page.appearance import Style
from openceres.page.fact import Fact, Stated
from openceres.page.reader import Piece
from openceres.page.relations import PRICE_OR_FORMER
from openceres.page.text import label_key, shown_key

_ASIDE = int(Style.HIDDEN | Style.STRUCK)
# So many pieces may come between a label and its value, or be added to a row, before it is another.
_SLACK = 2
_SHORTEST_TELLING = 3
# The model must be this sure of a value to give it against a guard, or in place of a surer published one.
OVERRULING = 0.75

Owner = tuple[int | None, int | None]


class Placed(NamedTuple):
    fact: Fact
    mark: Mark

    @property
    def owner(self) -> Owner:
        return self.fact.item, self.fact.record


@dataclass
class Comparison:
    """`shown` are the published facts that the page still has, at their present place and owner.

    `others` are the facts just read that take no text from those. Each of the `renamed` is a shown one under another
    name, and each of the `outdone` an old text that was read in a shown one's stead. A `disputed` fact is still on the
    page, but a new text was read in its stead.
    """

    shown: list[Placed] = field(default_factory=list)
    others: list[Placed] = field(default_factory=list)
    renamed: list[tuple[Fact, Fact]] = field(default_factory=list)
    outdone: list[Placed] = field(default_factory=list)
    disputed: list[tuple[Fact, Fact]] = field(default_factory=list)


def placed(locator: Locator, facts: Sequence[Fact]) -> list[Placed]:
    return [Placed(fact, mark) for fact in facts if (mark := locator.mark(fact))]


class Comparer:
    def __init__(self, locator: Locator, published: Published) -> None:
        view = locator.view
        self._now, self._published = locator, published
        self._then = Locator(SampleView(published.before(), view.hidden_classes) if published.before else view)
        self._old_texts = {shown_key(piece.text) for piece in self._then.view.pieces}

    def subject(self) -> Mark | None:
        """The published subject, if the page and its title still have it."""
        fact = next((fact for fact in self._published.facts if fact.item is None), None)
        was = fact and self._published.names_subject and self._then.subject(fact.subject, fact.subject_xpath)
        if not (fact and was) or not self._published.before:
            return was or None
        if not was.pieces:
            return self._now.subject(fact.subject, None)
        titles = (shown_key(own.view.page.title) for own in (self._then, self._now))
        was_titled, is_titled = (shown_key(fact.subject) in title for title in titles)
        run = self._same_mention(was.pieces, is_strict=not was_titled)
        is_same = run and is_titled >= was_titled and self._now.view.page.title == self._then.view.page.title
        return Mark(was.predicate, fact.subject, holder_of(run).element, run) if is_same else None

    def compare(self, read: Sequence[Placed]) -> Comparison:
        result = Comparison()
        by_owner: dict[Owner, list[Placed]] = defaultdict(list)
        for own in read:
            by_owner[own.owner].append(own)
        owner_at = {own.mark.pieces[0].index: own.owner for own in read if own.mark.pieces and any(own.owner)}
        spare = max((number or 0 for owner in by_owner for number in owner), default=0)
        taken: set[Owner] = set()
        for owner, olds in self._earlier().items():
            if (window := self._window(olds) if any(owner) else range(len(self._now.view.pieces))) is None:
                continue
            votes = Counter(owner_at[n] for n in window if n in owner_at and any(owner))
            alike = (own for own, _ in votes.most_common() if [*map(bool, own)] == [*map(bool, owner)])
            now = next((own for own in alike if own not in taken), None) if any(owner) else owner
            if now is None:
                spare += 1
                now = (owner[0] and spare, owner[1] and spare)
            taken.add(now)
            self._settle(olds, by_owner[now], now, window, result)
        bare = {own.fact.object for own in result.shown if own.fact.basis == "inferred" and not any(own.owner)}
        others = (own for own in _beside(read, result.shown) if own not in result.outdone)
        others = (own for own in others if not self._is_doubtful_heir(own))
        result.others = [own for own in others if not (own.fact.object in bare and self._would_absorb(own))]
        return result

    def _is_doubtful_heir(self, read: Placed) -> bool:
        """When a page loses its price, another thing's may be the likeliest amount that is left."""
        if read.fact.relation != "price" or any(read.owner) or read.fact.confidence >= OVERRULING:
            return False
        olds = (fact for fact in self._published.facts if fact.item is fact.record is None)
        return any(fact.relation == "price" and fact.confidence >= OVERRULING for fact in olds)

    def _would_absorb(self, read: Placed) -> bool:
        """A labelled fact takes in a bare one with the same text. A label that was there before did not do so then."""
        label = read.mark.label
        is_known = any(label_key(fact.predicate) == _name(read) for fact in self._published.facts)
        was_there = bool(label) and all(shown_key(piece.text) in self._old_texts for piece in label)
        return was_there and not is_known and not any(read.owner)

    def _earlier(self) -> dict[Owner, list[Placed]]:
        """Without what was only declared, which needs no wrapper. A shown value that markup names is a bare one."""
        facts, page = self._published.facts, self._then.view.page
        subject = next((fact.subject for fact in facts if fact.basis == "markup"), None)
        declared = {(own.value, page.xpath(own.source)) for own in read_statements(page, subject)} if subject else ()
        shown = (f for f in facts if f.basis != "markup" or not (f.record or (f.object, f.xpath) in declared))
        owners = defaultdict(list)
        for own in placed(self._then, [replace(f, basis="inferred") if f.basis == "markup" else f for f in shown]):
            owners[own.owner].append(own)
        return owners

    def _window(self, row: Sequence[Placed]) -> range | None:
        """Where the row is now, by its longest text, if most of its cells are there too."""
        runs = [own.mark.pieces for own in row if own.mark.pieces]
        if not runs:
            return None
        start, end = min(run[0].index for run in runs), max(run[-1].index for run in runs) + 1
        if not self._published.before:
            return range(start, end)
        for anchor in sorted(runs, key=lambda run: -len(_text(run)))[:3]:
            if run := self._same_mention(anchor, is_strict=True):
                shift = run[0].index - anchor[0].index
                window = range(max(start + shift - _SLACK, 0), min(end + shift + _SLACK, len(self._now.view.pieces)))
                found = [own[0] for run in runs if (own := self._mentions(self._now, run, window))]
                if 2 * len(found) > len(runs):
                    return range(start + shift, end + shift) if start + shift >= 0 else range(window.start, end + shift)
        return None

    def _settle(self, olds: list[Placed], read: list[Placed], owner: Owner, window: range, result: Comparison) -> None:
        was = {(_name(own), own.fact.object) for own in olds}
        news = [own for own in read if (_name(own), own.fact.object) not in was and own.fact.confidence >= ACCEPTED]
        # A page may have one label in two places, so the last value found goes by the label's own pieces.
        names, last = Counter(map(_name, olds)), dict[tuple[Piece, ...], Mark]()
        by_text = defaultdict(list)
        for own in read:
            by_text[own.fact.object, own.fact.basis].append(own)
        for old in olds:
            twins, label = by_text[old.fact.object, old.fact.basis], tuple(old.mark.label)
            alike = [own for own in twins if _is_same_field(own, old)]
            if twin := min(alike, key=lambda own: _is_respelt(own, old), default=None):
                mark: Mark | None = twin.mark
                if _is_respelt(twin, old) and (kept := self._under_its_own_label(old, last.get(label))):
                    twin, mark = None, kept
            elif not self._published.before:
                mark, twin = old.mark, next((own for own in twins if _overlap(own.mark, old.mark)), None)
            elif self._is_handed_on(old, olds, news):
                continue
            else:
                twin = next((own for own in twins if own in news and old.fact.basis == "inferred"), None)
                mark = twin.mark if twin else self._find(old, window, last.get(label), any(owner))
                is_sole = old.fact.basis == "inferred" and names[_name(old)] == 1
                rivals = [own for own in news if is_sole and _is_same_field(own, old)]
                if mark and not self._stands(old, mark, news, rivals, result):
                    continue
            if mark:
                if twin and not _is_same_field(twin, old):
                    result.renamed.append((twin.fact, old.fact))
                last[label] = mark
                result.shown.append(self._moved(old, twin, mark, owner))

    def _is_handed_on(self, old: Placed, olds: Sequence[Placed], news: Sequence[Placed]) -> bool:
        """The value has passed to another field, as a price does to the former price in a sale, and back after it.

        Where no text has come or gone, it is only the model that has changed its mind.
        """
        key = shown_key(old.fact.object)
        heirs = [own for own in news if shown_key(own.fact.object) == key and _name(own) != _name(old)]
        return bool(heirs) and (
            any(_are_price_and_former(heir, old) for heir in heirs)
            or any(self._mentions_gained(own.mark) > 0 for own in news if _name(own) == _name(old))
            or any(self._mentions_gained(own.mark) < 0 for own in olds if _name(own) in map(_name, heirs))
        )

    def _mentions_gained(self, mark: Mark) -> int:
        if not mark.pieces:
            name = _in_source(mark)
            return self._now.view.page.source.count(name) - self._then.view.page.source.count(name)
        now, then = (len([*locator.mentions(_text(mark.pieces))]) for locator in (self._now, self._then))
        return now - then

    def _under_its_own_label(self, old: Placed, last: Mark | None) -> Mark | None:
        mark = self._beside_label(old, last) if self._published.before else old.mark
        return mark if mark and _text(mark.label) == _text(old.mark.label) else None

    def _stands(
        self, old: Placed, mark: Mark, news: Sequence[Placed], rivals: Sequence[Placed], result: Comparison
    ) -> bool:
        """Whether a value that the page still has is still the fact. `rivals` were read in its stead."""
        if any(self._has_grown(own.mark, mark) for own in news):
            return False
        rivals = [own for own in rivals if not _overlap(own.mark, mark)]
        if fresh := [own for own in rivals if not self._was_there(own.mark)]:
            result.disputed.append((old.fact, fresh[0].fact))
            return False
        # A template may hold every stock line, for a style sheet to choose from.
        if rivals and old.fact.relation == "availability":
            return False
        result.outdone += rivals
        return True

    def _was_there(self, mark: Mark) -> bool:
        if mark.pieces:
            return all(shown_key(piece.text) in self._old_texts for piece in mark.pieces)
        return _in_source(mark) in self._then.view.page.source

    def _moved(self, old: Placed, twin: Placed | None, mark: Mark, owner: Owner) -> Placed:
        """A published confidence may be that of the markup, which not every page has."""
        page, fact = self._now.view.page, old.fact
        if twin and _is_same_field(twin, old) and twin.fact.confidence >= ACCEPTED:
            confidence = twin.fact.confidence if fact.stated and fact.stated.relation else fact.confidence
            name = fact.predicate if _name(twin) == _name(old) else twin.fact.predicate
            fact = replace(twin.fact, predicate=name, confidence=confidence, section=twin.fact.section or fact.section)
        else:
            is_bare = fact.basis == "inferred" and not any(owner)
            label = page.xpath(holder_of(mark.label).element) if mark.label else None
            stated = Stated(fact.stated.relation if fact.stated else None, fact.object) if is_bare else None
            fact = replace(fact, xpath=page.xpath(mark.element), label_xpath=label, stated=stated)
        fact = replace(fact, item=owner[0], record=owner[1])
        return Placed(fact, self._now.marked_as(fact, mark))

    def _find(self, old: Placed, window: range, last: Mark | None, is_cell: bool) -> Mark | None:
        now, fact, was = self._now, old.fact, old.mark
        if not was.pieces:
            pieces = now.view.pieces[window.start : window.stop] if is_cell else ()
            near = holder_of(pieces).element if pieces else now.view.page.root
            return now.in_attribute(fact, near, 3)
        if is_cell:
            wider = range(max(window.start - _SLACK, 0), min(window.stop + _SLACK, len(now.view.pieces)))
            runs = (
                self._mentions(now, was.pieces, window)
                or self._mentions(now, was.pieces, wider)[: _SLACK * (len(_text(was.pieces)) > 12)]
            )
            label = self._same_mention(was.label, is_strict=False) if was.label else ()
            return now.mark_at(fact, runs[0], label) if runs and bool(label) == bool(was.label) else None
        if not was.label:
            run = self._same_mention(was.pieces, is_strict=True)
            return now.mark_at(fact, run) if run else None
        return self._beside_label(old, last)

    def _beside_label(self, old: Placed, last: Mark | None) -> Mark | None:
        """As near to its label as it was, or else to the label's value before it."""
        was, now = old.mark, self._now
        distance = was.pieces[0].index - was.label[0].index
        labels = [last.label] if last and last.label else self._mentions(now, was.label, is_like=False)
        options = []
        for label in labels:
            if last and last.pieces and distance > 0:
                window = range(last.pieces[0].index, last.pieces[-1].index + 1 + max(distance, _SLACK))
            else:
                reach = max(distance, 0) + self._brought_forward(was.label, label)
                window = range(label[0].index + min(distance, 0), label[0].index + reach + 1)
            extent = range(max(window.start, 0), min(window.stop + _extent(was.pieces), len(now.view.pieces)))
            options += [(label, run) for run in self._mentions(now, was.pieces, extent) if run[0].index in window]
        return now.mark_at(old.fact, options[0][1], options[0][0]) if options else None

    def _brought_forward(self, was: Run, label: Run) -> int:
        """The pieces after a label that its block had before, where the reader passed over them, as an edit link."""
        block, end = was[-1].block, label[-1].index + 1
        read = {shown_key(piece.text) for piece in self._then.view.pieces[block.start : block.end]}
        following = [
            shown_key(piece.text) for piece in self._now.view.pieces[end : min(end + _SLACK, label[-1].block.end)]
        ]
        unread = [key for key in following if key not in read]
        return sum(key in _whole_key(block.element) for key in unread)

    def _same_mention(self, was: Run, is_strict: bool) -> Run:
        """Of a text that the page had several times, the same in turn. If one has gone, it may be this one."""
        then, now = (self._mentions(locator, was) for locator in (self._then, self._now))
        turn = next((n for n, run in enumerate(then) if run[0] is was[0]), 0)
        is_telling = len(_text(was)) >= _SHORTEST_TELLING and (len(now) >= len(then) or not is_strict)
        return now[min(turn, len(now) - 1)] if now and (is_telling or len(now) == len(then)) else ()

    def _mentions(self, locator: Locator, was: Run, window: range | None = None, is_like: bool = True) -> list[Run]:
        """The runs with the same text that are no more hidden or struck out. Of one with gaps, by its first piece."""
        start, end = (window.start, window.stop) if window else (0, len(locator.view.pieces))
        if not 0 <= start < (end := min(end, len(locator.view.pieces))):
            return []
        runs = [run for run, is_whole in locator.mentions(_text(was), start, end) if is_whole]
        if not runs and len(was) > 1:
            pieces = locator.view.pieces
            firsts = [run[0].index for run, is_whole in locator.mentions(was[0].text, start, end) if is_whole]
            moved = (
                [pieces[at] for piece in was if (at := first + piece.index - was[0].index) < end] for first in firsts
            )
            runs = [run for run in moved if shown_key(_text(run)) == shown_key(_text(was))]
            runs = runs or [run for first in firsts if (run := _among_its_unread_text(was, pieces[first:]))]
        return [run for run in runs if not is_like or not run[0].part.style & _ASIDE & ~was[0].part.style]

    def _has_grown(self, read: Mark, old: Mark) -> bool:
        """What was read has the old value and words that are new, so it is the site that has changed it."""
        added = (piece for piece in read.pieces if piece not in old.pieces)
        is_alike = read.predicate.basis == old.predicate.basis and _overlap(read, old)
        return is_alike and any(shown_key(piece.text) not in self._old_texts for piece in added)


def _beside(read: Sequence[Placed], shown: Sequence[Placed]) -> Iterator[Placed]:
    """A bare value within a labelled one stays, as it tells what that one means."""
    holders = defaultdict(list)
    for own in shown:
        for spot in _spots(own.mark):
            holders[spot].append(own)
    given = {(own.owner, _name(own), own.fact.object) for own in shown}
    for own in read:
        rivals = [other for spot in _spots(own.mark) for other in holders[spot]]
        is_witness = own.fact.stated and own.fact.stated.relation and all(o.fact.basis == "label" for o in rivals)
        if (own.owner, _name(own), own.fact.object) not in given and (not rivals or is_witness):
            yield own


def _spots(mark: Mark) -> Sequence[object]:
    return mark.pieces or [(mark.element, mark.attribute)]


def _name(own: Placed) -> str:
    return label_key(own.fact.predicate)


def _is_same_field(read: Placed, old: Placed) -> bool:
    """Markup may have renamed a bare value that it agrees with."""
    meanings = [own.fact.stated and own.fact.stated.relation for own in (read, old)]
    return _name(read) == _name(old) or (
        old.fact.basis == "inferred" and bool(meanings[0]) and meanings[0] == meanings[1]
    )


def _is_respelt(read: Placed, old: Placed) -> bool:
    """A page may say a thing twice, as `Reviews (3)` and `3 reviews`, and the label's spelling is a part of the id."""
    return bool(old.mark.label) and read.fact.predicate != old.fact.predicate


def _are_price_and_former(one: Placed, other: Placed) -> bool:
    return {one.fact.relation, other.fact.relation} == PRICE_OR_FORMER


def _overlap(one: Mark, other: Mark) -> bool:
    return not set(_spots(one)).isdisjoint(_spots(other))


def _among_its_unread_text(was: Run, pieces: Run) -> Run:
    """The same pieces, with only such between them as the reader passed over before, like a formula's second copy."""
    source, run, at = _whole_key(holder_of(was).element), list[Piece](), 0
    for piece in pieces:
        key = shown_key(piece.text)
        if (at := source.find(key, at)) < 0:
            return ()
        at += len(key)
        run += [piece] if key == shown_key(was[len(run)].text) else []
        if len(run) == len(was):
            return run
    return ()


def _whole_key(element: _Element) -> str:
    return shown_key("".join(map(str, element.itertext())))


def _in_source(mark: Mark) -> bytes:
    """Of an attribute's value, the part that a page's source has as it is. An address may be relative there."""
    return mark.text.rpartition("/")[2].partition("?")[0].encode()


def _text(run: Run) -> str:
    return " ".join(piece.text for piece in run)


def _extent(run: Run) -> int:
    return run[-1].index - run[0].index
