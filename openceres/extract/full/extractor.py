"""Applies a site's model to a page, from the DOM alone."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from openceres.errors import InputError
from openceres.extract.full.anchors import Anchor, anchors_at
from openceres.extract.full.conflicts import Scored, without_conflicts
from openceres.extract.full.layout import Layout, common_ancestor
from openceres.extract.full.objects import Value, values_of
from openceres.extract.full.placeholders import is_blank
from openceres.extract.full.profile import SiteProfile
from openceres.extract.full.propagation import KEPT_SCORE
from openceres.extract.full.readings import Reading, Rule, is_plausible, rule_of
from openceres.extract.full.regions import Region, regions_of
from openceres.extract.full.sections import Sections
from openceres.extract.full.strings import is_separator
from openceres.extract.full.subjects import SubjectModel
from openceres.extract.full.verdicts import Verdict, Verdicts
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.fields import Field
from openceres.page.text import COLONS

MODEL_FORMAT = 1
_COLON = re.compile(f"[{COLONS}]")


class FullExtractor:
    def __init__(self, model: Mapping[str, Any]) -> None:
        if model["format"] > MODEL_FORMAT:
            raise InputError("This site's model was made by a newer OpenCeres. Upgrade OpenCeres to use it.")
        self._profile = SiteProfile.from_json(model["profile"])
        self._subjects = SubjectModel(**model["subjects"])
        self._verdicts = Verdicts(Verdict(Rule(*rule), *rest) for rule, *rest in model["verdicts"])
        self._relations: Mapping[str, str] = model["relations"]
        self._placeholders: Mapping[str, list[str]] = model["placeholders"]
        self._label_starts = frozenset(model["label_starts"])
        self._open_places = {(path.count("/"), path.rpartition("/")[2]) for path in self._verdicts.open_paths}

    def extract(self, page: Page) -> list[Fact]:
        layout = Layout(page, self._profile)
        if not (scored := self._scored_readings(layout)):
            return []
        subject = self._subjects.find(layout)
        scored = [(confidence, reading) for confidence, reading in scored if not reading.anchor.splits(subject.field)]
        accepted, values, labels = without_conflicts(layout, scored)
        sections = Sections(layout, subject.text, values, labels)
        subject_xpath = page.xpath(subject.field.node.element) if subject.field else None
        facts: list[tuple[int, Fact]] = []
        shown_at: dict[tuple[str, str], tuple[str, set[tuple[str, ...]]]] = {}
        for confidence, reading in sorted(accepted, key=lambda scored: -scored[0]):
            start = reading.anchor.start
            style, section = layout.style(page.fields[start].node), sections.of(start)
            for fact in self._facts(page, subject.text, subject_xpath, reading, confidence, section):
                # A page may say a thing twice. Only like rows under different headings say different things.
                first_style, seen = shown_at.setdefault((fact.predicate, fact.object), (style, set()))
                if not seen or (style == first_style and section and section not in seen and () not in seen):
                    seen.add(section)
                    facts.append((start, fact))
        return [fact for _, fact in sorted(facts, key=lambda placed: placed[0])]

    def unfamiliar_labels(self, page: Page) -> set[str]:
        layout = Layout(page, self._profile)
        anchors = (anchor for field in page.fields for anchor in anchors_at(layout, field))
        marked = (anchor for anchor in anchors if anchor.colon and not layout.share(anchor.label))
        unknown = {anchor.label for anchor in marked if anchor.label not in self._verdicts.labels}
        return unknown | {
            rule.label for rule, _, _ in self._places(layout) if not self._verdicts.knows(rule) and self._is_kept(rule)
        }

    def _is_kept(self, rule: Rule) -> bool:
        return self._verdicts.confidence(rule) >= 0.5

    def _places(self, layout: Layout) -> Iterator[tuple[Rule, Anchor, Region]]:
        starts, places, labels = self._label_starts, self._open_places, self._verdicts.labels
        for field in layout.fields:
            text, node = field.text, field.node
            is_open = (node.depth, node.tag) in places and layout.path(node) in self._verdicts.open_paths
            if is_open or text in starts or _COLON.search(text):
                for anchor in anchors_at(layout, field):
                    if (is_open or anchor.label in labels) and self._is_worth_reading(layout, anchor, field):
                        for region in regions_of(layout, anchor):
                            yield rule_of(layout, anchor, region.kind), anchor, region

    def _is_worth_reading(self, layout: Layout, anchor: Anchor, field: Field) -> bool:
        place = layout.path(field.node), layout.style(field.node)
        return self._verdicts.is_worth_reading(anchor.label, *place, anchor.colon) and is_plausible(
            layout, anchor, field
        )

    def _scored_readings(self, layout: Layout) -> list[Scored]:
        scored = []
        for rule, anchor, region in self._places(layout):
            confidence = self._verdicts.confidence(rule)
            if confidence >= KEPT_SCORE and (found := values_of(layout, anchor, region)):
                scored.append((confidence, Reading(anchor, region, found)))
        return scored

    def _facts(
        self,
        page: Page,
        subject: str,
        subject_xpath: str | None,
        reading: Reading,
        confidence: float,
        section: tuple[str, ...],
    ) -> Iterator[Fact]:
        label = reading.anchor.label
        label_xpath = page.xpath(page.fields[reading.anchor.start].node.element)
        for value in reading.values:
            if is_blank(value.text) or value.text in self._placeholders.get(label, ()):
                continue
            holder = common_ancestor(value.fields[0].node, value.fields[-1].index)
            yield Fact(
                subject=subject,
                predicate=label,
                object=value.text,
                confidence=round(confidence, 3),
                xpath=page.xpath(holder.element),
                section=section,
                object_url=_link_of(page, value),
                relation=self._relations.get(label),
                label_xpath=label_xpath,
                subject_xpath=subject_xpath,
            )


def _link_of(page: Page, value: Value) -> str | None:
    """The value's one link, where that makes up much of it. A link inside a sentence is not the sentence's."""
    links = [(page.link_of(field), len(field.text)) for field in value.fields if not is_separator(field.text)]
    linked = [(url, size) for url, size in links if url]
    if len({url for url, _ in linked}) == 1 and 3 * sum(size for _, size in linked) >= len(value.text):
        return linked[0][0]
    return None
