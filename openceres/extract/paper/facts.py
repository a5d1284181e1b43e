"""What the extractors of this package have in common."""

from collections.abc import Mapping
from typing import Any

from openceres.errors import InputError
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import COLONS, strip_colon

FORMAT = 1


def fact_of(
    page: Page, name: int, predicate: str, label: int | None, value: int, confidence: float, relation: str | None = None
) -> Fact:
    """`name`, `label` and `value` are fields. The colon after a label is no part of the value, wherever it stands."""
    subject, field = page.fields[name], page.fields[value]
    return Fact(
        subject=subject.text,
        predicate=strip_colon(predicate),
        object=field.text.lstrip(COLONS + " "),
        confidence=round(confidence, 4),
        xpath=page.xpath(field.node.element),
        object_url=page.link_of(field),
        relation=relation,
        label_xpath=None if label is None else page.xpath(page.fields[label].node.element),
        subject_xpath=page.xpath(subject.node.element),
    )


def check_format(model: Mapping[str, Any]) -> None:
    if model["format"] > FORMAT:
        raise InputError("The site's model was stored by a newer OpenCeres. Upgrade this one.")
