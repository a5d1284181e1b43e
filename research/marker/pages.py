"""What the model finds on each page of a sample, in the form that the inducer takes."""

from collections.abc import Sequence

from openceres.extract.wrapper.reading import PageResult
from openceres.page.document import Page
from openceres.page.reader import read_text
from research.marker.model.features import describe
from research.marker.model.marking import PageMarks, mark_pages
from research.marker.model.network import Network
from research.marker.sample.reading import read_outlines
from research.marker.stating.facts import state_marks


def mark_sample(networks: Sequence[Network], pages: Sequence[Page]) -> list[PageResult]:
    outlines = read_outlines((page, read_text(page.root)) for page in pages)
    filled = [outline for outline in outlines if outline.leaves]
    found = iter(mark_pages(networks, list(describe(filled))) if filled else ())
    return state_marks(pages, outlines, [next(found) if own.leaves else PageMarks(None, []) for own in outlines])
