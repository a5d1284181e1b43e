"""Mends what a wrapper read from one page, by the model's marks and by the page's published facts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from openceres.extract.evidence.published import OVERRULING, Comparer, placed
from openceres.extract.induce.locating import Locator
from openceres.extract.induce.marks import SampleView
from openceres.extract.method import Published
from openceres.extract.wrapper.language import ROW_NAMES
from openceres.extract.wrapper.reading import Misfit, PageResult
from openceres.page.fact import Fact


class Mended(NamedTuple):
    """Each of the `disputed` is a published fact that the page still shows, with the value read in its stead."""

    result: PageResult
    disputed: Sequence[tuple[Fact, Fact]]


def with_marks(read: PageResult, marked: PageResult) -> PageResult:
    """The model speaks only where a guard failed, so that the page's other facts are cut and named as on the rest."""
    if not read.facts or any(not misfit.name for misfit in read.misfits):
        return marked._replace(misfits=[own for own in read.misfits if own.value and not _marks_for(own, read, marked)])
    facts, unsettled = list(read.facts), []
    for misfit in read.misfits:
        found = _marks_for(misfit, read, marked)
        facts += found
        unsettled += [misfit] if misfit.value and not found else []
    return read._replace(facts=sorted(facts, key=_owner), misfits=unsettled)


def with_published(view: SampleView, read: PageResult, published: Published) -> Mended:
    """The published facts that the page still shows stand, under their own names and with their own cuts."""
    locator = Locator(view)
    comparer = Comparer(locator, published)
    located = placed(locator, read.facts)
    comparison = comparer.compare(located)
    unplaced = set(map(id, read.facts)) - {id(own.fact) for own in located}
    facts = [own.fact for own in (*comparison.shown, *comparison.others)] + [f for f in read.facts if id(f) in unplaced]
    if subject := comparer.subject():
        xpath = view.page.xpath(subject.element) if subject.pieces else None
        read = read._replace(subject=subject.text, subject_xpath=xpath)
    facts = [f if f.item else replace(f, subject=read.subject, subject_xpath=read.subject_xpath) for f in facts]
    return Mended(read._replace(facts=sorted(facts, key=_owner)), comparison.disputed)


def _marks_for(misfit: Misfit, read: PageResult, marked: PageResult) -> list[Fact]:
    if misfit.name == ROW_NAMES["item"]:
        return [fact for fact in marked.facts if fact.item]
    if misfit.name == ROW_NAMES["record"]:
        return [replace(fact, subject=read.subject) for fact in marked.facts if fact.record]
    like = next((fact for fact in read.facts if _owner(fact) == (misfit.item or 0, misfit.record or 0)), None)
    if misfit.item or misfit.record:
        texts = {fact.object for fact in read.facts if like and _owner(fact) == _owner(like) and len(fact.object) > 3}
        row = max((f for f in marked.facts if f.object in texts and any(_owner(f))), key=_length, default=None)
        own = [fact for fact in marked.facts if row and _owner(fact) == _owner(row)]
    else:
        own = [fact for fact in marked.facts if not any(_owner(fact))]
    own = [fact for fact in own if fact.confidence >= OVERRULING]
    found = [fact for fact in own if fact.predicate == misfit.name]
    # The model names a value by its markup, so it may confirm the withheld one under another name.
    unnamed = (fact for fact in own if fact.object == misfit.value and not fact.relation)
    found = found or [replace(fact, predicate=misfit.name) for fact in unnamed][:1]
    if misfit.name == "price":
        # A sale brings a former price with it.
        given = {fact.predicate for fact in read.facts if like and _owner(fact) == _owner(like)}
        found += [fact for fact in own if found and fact.predicate == "listPrice" not in given]
    subject, xpath = (like.subject, like.subject_xpath) if like else (read.subject, read.subject_xpath)
    return [replace(f, subject=subject, subject_xpath=xpath, item=misfit.item, record=misfit.record) for f in found]


def _owner(fact: Fact) -> tuple[int, int]:
    return fact.item or 0, fact.record or 0


def _length(fact: Fact) -> int:
    return len(fact.object)
