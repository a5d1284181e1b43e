"""A site's sheet: its parts by page type, each with its present verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from openceres.hints.pointers import SUBJECT
from openceres.page.text import label_key
from openceres.pipeline.predicate_rules import Place, Rules
from openceres.pipeline.review.fields import field_parts, subject_part
from openceres.pipeline.review.left_out import LeftOut
from openceres.pipeline.review.parts import Part, SheetPage, TypeSheet
from openceres.site.corrections import sections_of
from openceres.site.reviewed import settled_keys
from openceres.site.settings import Site

ID_LENGTH = 6


class Sheet:
    def __init__(self, site: Site, pages: Sequence[SheetPage]) -> None:
        self.site, self.pages = site, pages
        by_type = defaultdict(list)
        for page in pages:
            by_type[page.page_type].append(page)
        self.types = [
            TypeSheet(name, len(own), self._parts(own))
            for learned, own in sorted(by_type.items(), key=lambda entry: -len(entry[1]))
            if (name := site.page_types.published_as(learned))
        ]
        parts = [part for own in self.types for part in own.parts]
        uses = Counter(part.digest[:ID_LENGTH] for part in parts)
        for part in parts:
            part.id = part.digest[: ID_LENGTH if uses[part.digest[:ID_LENGTH]] == 1 else 2 * ID_LENGTH]
        self.parts = {part.id: part for part in parts}

    @cached_property
    def learned_keys(self) -> set[str]:
        return {label_key(fact.predicate) for page in self.pages for fact in page.shown.facts}

    @cached_property
    def labels(self) -> set[str]:
        return {fact.predicate for page in self.pages for fact in page.facts}

    def dropped(self, rules: Rules, part: Part) -> int:
        """How many of the part's facts the rules drop."""
        return sum(
            rules.drops(own.predicate, own.object, at) for own, at in zip(part.facts, self.places(part), strict=True)
        )

    def places(self, part: Part) -> Iterator[Place]:
        """Of its facts."""
        names = part.page_type, self.site.page_types.name_of(part.page_type)
        return (Place.of_fact(fact, names) for fact in part.facts)

    def _parts(self, pages: Sequence[SheetPage]) -> list[Part]:
        left_out, parts = LeftOut([page for page in pages if not page.is_beyond]), list[Part]()
        for part in sorted((*subject_part(pages), *field_parts(pages), *left_out.parts()), key=_order):
            parts += [part, *(sorted(part.members, key=_order) if part.of == "topic" else part.members)]
        rules = Rules(self.site.predicates, self.labels)
        settled = settled_keys(sections_of(self.site))
        for part in parts:
            part.is_kept = self.dropped(rules, part) < len(part.facts)
            part.is_corrected = SUBJECT in self.site.pointers and part.kind == "subject"
            if part.kind == "left out" and part.label:
                part.is_corrected = label_key(part.label) in settled or rules.concerns(part.label)
            elif part.kind == "field":
                part.name, relation = rules.names(part.label, next(self.places(part)))
                part.relation = relation or part.facts[0].relation
                is_ruled = part.name != part.label or bool(relation) or not part.is_kept
                part.is_corrected = is_ruled or label_key(part.label) in settled or part.section in self.site.fields
                if part.of == "topic" and part.facts[0].basis == "label":
                    part.beside, part.row = part.label, left_out.row_under(part.label)
        for group in (part for part in parts if part.members):
            group.is_corrected = any(member.is_corrected for member in group.members)
        return parts


def _order(part: Part) -> tuple[bool, float]:
    return part.kind == "left out", part.position
