"""What every extractor yields for a page."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Fact:
    subject: str
    predicate: str
    object: str
    confidence: float
    xpath: str
    section: tuple[str, ...] = ()
    object_url: str | None = None
    relation: str | None = None
    item: int | None = None
    label_xpath: str | None = None
    subject_xpath: str | None = None
