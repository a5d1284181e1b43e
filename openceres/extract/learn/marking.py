"""What the model finds on each page of a sample. The inducer takes these facts as its marks."""

from collections.abc import Iterable

from openceres.extract.model.features import describe
from openceres.extract.model.marking import PageMarks, mark_pages
from openceres.extract.model.weights import current_networks
from openceres.extract.sample.reading import read_outlines
from openceres.extract.stating.facts import state_marks
from openceres.extract.wrapper.reading import PageResult
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import PageText, read_text

# What a site's `kind` adds to the log odds that its page is a listing.
ON_A_SITE_OF_TOPICS, _ON_A_SITE_OF_LISTS = -1000, 3


def mark_sample(sample: Iterable[tuple[Page, PageText]], listing_odds: float = 0) -> list[PageResult]:
    read = list(sample)
    outlines = read_outlines(read)
    filled = [outline for outline in outlines if outline.leaves]
    found = iter(mark_pages(current_networks(), list(describe(filled)), listing_odds) if filled else ())
    marks = [next(found) if outline.leaves else PageMarks(None, []) for outline in outlines]
    return state_marks([page for page, _ in read], outlines, marks)


def mark_listing(page: Page) -> list[Fact]:
    """The items of one page, for a site that has no wrapper."""
    [result] = mark_sample([(page, read_text(page.root))], _ON_A_SITE_OF_LISTS)
    return [fact for fact in result.facts if fact.item]
