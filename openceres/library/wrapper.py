"""What `openceres.learn` and `openceres.load` return."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from openceres._wording import count
from openceres.extract.learned import WrapperExtractor
from openceres.extract.page_types.telling import Looks, type_of
from openceres.extract.rows import kept_facts, rows_of
from openceres.extract.wrapper.printing import print_wrapper
from openceres.library.file import WrapperFile, damaged, read_file, write_file
from openceres.library.pages import AnyPage, given_page
from openceres.library.rows import as_dicts

if TYPE_CHECKING:
    from openceres.library.correcting import SiteRules


@dataclass(frozen=True)
class ExtractedPage:
    """`facts` are about the page's subject, `records` are the cells of its tables, and `items` the facts of its cards.

    `misfits` say why the page does not fit the wrapper.
    """

    subject: str | None
    page_type: str | None
    facts: list[dict[str, Any]]
    records: list[dict[str, Any]]
    items: list[dict[str, Any]]
    misfits: list[str]

    @property
    def fits(self) -> bool:
        return not self.misfits


class Wrapper:
    """Extracts the facts of one site's pages. `str` gives its rules."""

    def __init__(self, content: WrapperFile) -> None:
        self._content = content
        self._extractor = WrapperExtractor(content.learned, content.threshold)
        self._slots = {(slot.predicate, slot.in_record): slot for slot in content.slots}
        self._rules: SiteRules | None = None
        if content.corrections:
            from openceres.library import correcting

            self._rules = correcting.SiteRules(content.corrections)

    def extract(self, html: AnyPage, url: str | None = None) -> ExtractedPage:
        """`html` is a page in any form that `learn` takes. Links are resolved against the `url`."""
        given, rules = given_page(html, url), self._rules
        page = given.parse(given.name)
        read = self._extractor.read(page)
        subject = read.subject
        is_wanted, naming = (rules.is_wanted, rules.naming) if rules else (None, None)
        facts = kept_facts(page, self._extractor.facts(page, read), self._content.threshold, is_wanted)
        learned = facts
        if rules and rules.corrector:
            facts = rules.corrector.correct(page, facts, lambda _: (read.subject, read.subject_xpath)).facts
            subject = next((fact.subject for fact in facts if fact.item is None), subject)
        learned_type = type_of(self._content.learned.page_types, Looks.of(page, learned or facts))
        page_type = rules.page_types.name_of(learned_type) if rules else learned_type
        named = list(rows_of(page, facts, naming, (learned_type, page_type)))
        rows = as_dicts(given.name or None, page_type, named, self._slots)
        page.close()
        misfits = list(dict.fromkeys(map(str, read.misfits))) if rows else ["nothing was found"]
        return ExtractedPage(
            subject=subject or None,
            page_type=page_type if rows else None,
            facts=[row for row in rows if row["item"] is None and "record" not in row],
            records=[row for row in rows if "record" in row],
            items=[row for row in rows if row["item"] is not None and "record" not in row],
            misfits=misfits,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(self._content, path)

    def __str__(self) -> str:
        return print_wrapper(self._content.learned.wrapper) or "no template"

    def __repr__(self) -> str:
        return f"<Wrapper learned from {count(self._content.learned.sample_pages, 'page')}>"

    def __reduce__(self) -> tuple[type[Wrapper], tuple[WrapperFile]]:
        """Compiled selectors cannot be sent to another process."""
        return Wrapper, (self._content,)


def load_wrapper(path: str | os.PathLike[str]) -> Wrapper:
    content = read_file(path)
    try:
        return Wrapper(content)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, "its corrections cannot be read") from error
