"""What the networks find on each page of a sample. The inducer takes these facts as its marks."""

from collections.abc import Iterator, Sequence

import msgspec

from openceres.extract.bare.learning import BareSample, learn_bare, shipped_network
from openceres.extract.bare.suggestions import without_suggestions
from openceres.extract.declared.merging import merge_witnesses
from openceres.extract.learn.claims import Claim
from openceres.extract.learn.labelled import SlotReader
from openceres.extract.learn.naming_places import Subject, SubjectRule
from openceres.extract.learn.page_rows import PageRows, learn_rows
from openceres.extract.learn.sections import find_headings, sections_at
from openceres.extract.listings.rules import item_facts, learn_listings
from openceres.extract.method import Candidates, Example, SamplePage
from openceres.extract.repeats.networks import shipped_networks
from openceres.extract.repeats.survey import Survey
from openceres.extract.seed_index import SeedIndex
from openceres.extract.template.sample import AlignedSample
from openceres.extract.wrapper.language import ACCEPTED
from openceres.extract.wrapper.reading import PageResult, link_of
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import Piece


def mark_sample(
    sample: AlignedSample, candidates: Candidates, labels: Sequence[Example], seeds: SeedIndex, expects_listings: bool
) -> list[PageResult]:
    naming = msgspec.convert(candidates.template["subject"], SubjectRule)
    slots = SlotReader(candidates, labels, sample.constants)
    row_rules = learn_rows(Survey(sample), shipped_networks(), expects_listings)
    results, subjects, taken, is_listing = [], [], [], []
    for page, text in sample.read_pages():
        subject = naming.find(page, text)
        rows = row_rules.read(page, text, subject, slots.claims(text.pieces, subject.text))
        facts, used = _labelled(sample, page, text.pieces, subject, rows)
        results.append(PageResult(subject.text, page.xpath(subject.part.element) if subject.part else None, facts))
        subjects.append(subject)
        taken.append(used)
        is_listing.append(rows.is_listing)
    bare = BareSample(sample, subjects, taken)
    if reader := learn_bare(bare, shipped_network().log_odds(bare.table), seeds, settled_names(results)):
        read = enumerate(sample.read_pages())
        found = [[] if is_listing[n] else reader.facts(*page, subjects[n], taken[n]) for n, page in read]
        for n, (page, facts) in enumerate(zip(sample.pages, without_suggestions(sample, subjects, found), strict=True)):
            # A bare value within a labelled one tells what that one means, and needs no rule of its own.
            witnesses = [own for own in facts if own.stated and own.stated.confirms and own.confidence >= ACCEPTED]
            results[n].facts[:] = merge_witnesses([*results[n].facts, *witnesses], page.language)
            results[n].facts.extend(own for own in facts if not (own.stated and own.stated.confirms))
    return results


def mark_listing(page: Page) -> list[Fact]:
    """The items of one page, for a site that has no wrapper. It costs some twenty parses."""
    survey = Survey(AlignedSample([SamplePage(page)]))
    return item_facts(page, learn_listings(survey, shipped_networks()).items(page, survey.pages[0]))


def settled_names(results: Sequence[PageResult]) -> set[str]:
    """The labels and relations of the labelled facts and the rows, which the seeds cannot give to other values."""
    facts = (fact for result in results for fact in result.facts if fact.confidence >= ACCEPTED)
    named = (fact for fact in facts if fact.basis == "label" or fact.item or fact.record)
    return {name for fact in named for name in (fact.predicate, fact.relation) if name}


def _labelled(
    sample: AlignedSample, page: Page, pieces: Sequence[Piece], subject: Subject, rows: PageRows
) -> tuple[list[Fact], set[int]]:
    """The labelled facts, items and records, and the pieces that the believed ones take."""
    claims = rows.claims
    believed = [claim for claim in claims if claim.confidence >= ACCEPTED]
    values = {piece.index for claim in believed for value in claim.values for piece in value.pieces}
    taken = values.union(*(range(claim.label.start, claim.label.end) for claim in believed))
    headings = list(find_headings(pieces, subject.text, sample.constants, taken, values)) if claims else []
    sections = sections_at(pieces, headings, [claim.label.start for claim in claims])
    facts = _facts(page, pieces, subject, list(zip(claims, sections, strict=True)))
    return [*facts, *rows.facts], taken | rows.pieces


def _facts(
    page: Page, pieces: Sequence[Piece], subject: Subject, claims: Sequence[tuple[Claim, tuple[str, ...]]]
) -> Iterator[Fact]:
    """A page may say a thing twice. Only like rows under different headings say different things."""
    subject_xpath = page.xpath(subject.part.element) if subject.part and claims else None
    surest: dict[tuple[str, str], Claim] = {}
    for claim, _ in claims:
        for value in claim.values:
            if claim.confidence > surest.setdefault((claim.slot.label, value.text), claim).confidence:
                surest[claim.slot.label, value.text] = claim
    given: set[tuple[str, str, tuple[str, ...]]] = set()
    for claim, section in claims:
        label_xpath = page.xpath(pieces[claim.label.start].part.element)
        for value in claim.values:
            first = surest[claim.slot.label, value.text]
            is_own = claim is first or (section and _dress(pieces, claim) == _dress(pieces, first))
            if is_own and (fact := (claim.slot.label, value.text, section)) not in given:
                given.add(fact)
                yield Fact(
                    subject=subject.text,
                    predicate=claim.slot.label,
                    object=value.text,
                    confidence=claim.confidence,
                    xpath=page.xpath(value.pieces[0].part.holding(value.pieces[-1].index).element),
                    section=section,
                    object_url=link_of(page, value.text, value.pieces),
                    relation=claim.relation,
                    label_xpath=label_xpath,
                    subject_xpath=subject_xpath,
                )


def _dress(pieces: Sequence[Piece], claim: Claim) -> tuple[str, str, str]:
    part = pieces[claim.label.start].part
    return claim.slot.side, part.tag, part.classes
