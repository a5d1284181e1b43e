"""Pages that a site shows for a while in place of its own, with status 200, such as "slow down".

In any language they give themselves away: known pages that used to differ suddenly say the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from openceres.crawl.events import Answer, Captured, Failed
from openceres.crawl.live.notes import Notes
from openceres.crawl.live.spool import Finding, Spool
from openceres.crawl.triage import STAND_IN


class StandIns:
    def __init__(self, known: Mapping[str, Notes], spool: Spool) -> None:
        self._known = known
        self._spool = spool
        self._by_gist: defaultdict[str, list[tuple[Notes, str]]] = defaultdict(list)

    def hold(self, finding: Finding) -> bool:
        """Keeps a known page for later if it no longer looks like itself."""
        before = self._known.get(finding.event.name)
        if before is None or before.is_same_page(finding.notes):
            return False
        self._by_gist[finding.notes.gist].append((before, finding.notes.digest))
        self._spool.add(finding)
        return True

    def settle(self) -> Iterator[Finding | Failed]:
        shared = {gist for gist, pages in self._by_gist.items() if _have_become_alike(pages)}
        for finding in self._spool:
            event = finding.event
            answer = Answer(event.body, event.charset) if isinstance(event, Captured) else event.answer
            yield Failed(event.name, STAND_IN, answer) if finding.notes.gist in shared else finding


def _have_become_alike(pages: list[tuple[Notes, str]]) -> bool:
    """Each page is its earlier notes and its digest now. Pages may always have differed in their numbers alone."""
    differed_in_words = len({before.gist for before, _ in pages if before.gist}) > 1
    return differed_in_words or len({digest for _, digest in pages}) < len({before.digest for before, _ in pages})
