"""Turns the answers to a sheet into the site file's `fields`, `subject` and `predicates`."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

from openceres.errors import InputError
from openceres.extract.evidence.captions import split_at_marks
from openceres.hints.pointers import SUBJECT, Pointer
from openceres.page.text import label_key
from openceres.pipeline.predicate_rules import Rules
from openceres.pipeline.proposals import with_name, with_pointer, with_relation
from openceres.pipeline.review.parts import Answer, Part
from openceres.pipeline.review.sheet import Sheet
from openceres.site.corrections import sections_of, with_sections
from openceres.site.settings import DropRule, NameRule

_EXAMPLE_PAGES, _LIST_MEMBERS = 3, 3


class BadAnswerError(InputError):
    def __init__(self, part: Part, problem: str) -> None:
        super().__init__(f"{part.title} ({part.id}): {problem}")
        self.part = part


class Corrections:
    """The `site` as the answers leave it. `taught` has the part for which each new pointer was made."""

    def __init__(self, sheet: Sheet, answers: Mapping[Part, Answer]) -> None:
        self._sheet, self.site = sheet, sheet.site
        self._with = lru_cache(maxsize=4)(self._rules_with)
        self.taught: dict[str, Part] = {}
        changed = {part: answer for part, answer in answers.items() if answer != Answer(part.verdict)}
        # A group's new verdict is that of its members, unless they have a new one of their own.
        inherited = {own: Answer(changed[part].verdict) for part in changed for own in part.members}
        self._answers = {part: Answer(part.verdict) for part in sheet.parts.values()} | inherited | changed
        for part, answer in changed.items():
            _check(part, answer)
            self._teach(part, answer)
        fields = ((name, part) for name, part in self.taught.items() if not self.site.pointers[name].rows)
        self._replaced = {own for name, part in fields for own in self._replaced_by(name, part)}
        self._settle_drops()
        for part, answer in changed.items():
            self._name(part, answer)

    def _teach(self, part: Part, answer: Answer) -> None:
        if answer.verdict == "subject" and part.kind != "subject":
            self._point(part, SUBJECT, Pointer(examples=_examples(part, False)))
        elif answer.verdict != "keep":
            return
        elif answer.owner == "record" or (part.kind == "left out" and part.row and not _asks_for_a_label(answer)):
            assert part.row
            self._point(part, answer.name or part.label, Pointer(rows=dict([part.row])))
        elif _asks_for_a_label(answer) and (label := answer.label or part.beside):
            self._point(part, label, Pointer(label=label, split=answer.split))
        elif part.kind == "left out" and part.label:
            self._point(part, part.label, Pointer(label=part.label))
        elif part.kind == "left out" or answer.split is not None:
            if not (name := part.label or answer.name):
                raise BadAnswerError(part, "it has no label, so give it a name, as in name=Series.")
            self._point(part, name, Pointer(examples=_examples(part, answer.split)))

    def _point(self, part: Part, name: str, pointer: Pointer) -> None:
        if name in self.taught and self.site.pointers[name] != pointer:
            raise BadAnswerError(part, f"{self.taught[name].id} has become “{name or 'the subject'}” already.")
        if name in self._sheet.site.fields and part.kind == "left out" and name != part.label:
            raise BadAnswerError(part, f"the site file has a field {name} already. Choose another name.")
        if not pointer.rows and len(self._replaced_by(name, part)) > 1:
            raise BadAnswerError(part, f"the page has “{name}” under several headings, and those would become one.")
        self.site, self.taught[name] = with_sections(self.site, with_pointer(self.site, name, pointer)), part

    def _replaced_by(self, name: str, taught: Part) -> list[Part]:
        """A field that is taught anew needs no rule to drop what it gave before."""
        alike = (
            own for own in self._answers if (own.kind, own.of, own.page_type) == ("field", "topic", taught.page_type)
        )
        return [own for own in alike if label_key(own.label) == label_key(name)]

    def _is_unwanted(self, part: Part) -> bool:
        if part.members:
            return all(map(self._is_unwanted, part.members))
        return part.kind == "field" and self._answers[part].verdict != "keep" and part not in self._replaced

    def _settle_drops(self) -> None:
        fields = [part for part in self._answers if part.kind == "field"]
        wanted = [part for part in fields if not self._is_unwanted(part)]
        revived = [part for part in wanted if not part.is_kept]
        rules = [rule for rule in self.site.predicates.drop if rule.value or not self._hits(rule, revived)]
        for part in (part for part in self._answers if self._is_unwanted(part)):
            if (name := self._taught_as(part) if part.is_kept else None) is not None:
                self.site = with_sections(self.site, with_pointer(self.site, name, None))
            # Without its pointer, a field gives again what was learned under its name.
            if (name is None or label_key(part.label) in self._sheet.learned_keys) and not self._drops_all(rules, part):
                sound = (
                    own
                    for own in (DropRule(**given) for given in _conditions(part, part.label))
                    if self._drops_all([own], part) and not self._hits(own, wanted)
                )
                if rule := next(sound, None):
                    rules.append(rule)
                elif not part.members:
                    raise BadAnswerError(part, "no rule tells it from a field of that name that is kept. Drop both.")
        sections = sections_of(self.site)
        sections.setdefault("predicates", {})["drop"] = [rule.model_dump() for rule in rules]
        self.site = with_sections(self.site, sections)

    def _taught_as(self, part: Part) -> str | None:
        """The site file's field that gives the part, unless only a column of that is to go."""
        pointers = self._sheet.site.fields
        if part.of == "records" and (pointer := pointers.get(part.section or "")) and pointer.rows:
            group = next(own for own in self._answers if part in (own, *own.members) and own.members)
            return part.section if self._is_unwanted(group) else None
        is_taught = part.label in pointers and (part.of == "topic" or part.facts[0].basis == "taught")
        namesakes = (own for own in self._answers if own.facts and own.label == part.label)
        return part.label if is_taught and all(map(self._is_unwanted, namesakes)) else None

    def _drops_all(self, rules: list[DropRule], part: Part) -> bool:
        return self._sheet.dropped(self._with(tuple(rules)), part) == len(part.facts)

    def _hits(self, rule: DropRule, parts: list[Part]) -> bool:
        return any(self._sheet.dropped(self._with((rule,)), part) for part in parts)

    def _rules_with(self, drop: tuple[DropRule, ...]) -> Rules:
        return Rules(self._sheet.site.predicates.model_copy(update={"drop": drop}), self._sheet.labels)

    def _name(self, part: Part, answer: Answer) -> None:
        label = next((name for name, own in self.taught.items() if own is part), part.label)
        if answer.verdict != "keep" or (label in self.site.fields and self.site.fields[label].rows):
            return
        name = answer.name if answer.name != (part.name if label == part.label and part.facts else label) else None
        relation = answer.relation if answer.relation != part.relation else None
        namesakes = [own for own in self._answers if own.kind == "field" and own is not part and own.label == label]
        namesakes = [own for own in namesakes if own not in self._replaced]
        if namesakes and (name or relation):
            self._name_apart(part, label, namesakes, name, relation)
            return
        if name:
            self.site = with_sections(self.site, with_name(self.site, label, name))
        if relation:
            self.site = with_sections(self.site, with_relation(self.site, label, relation))

    def _name_apart(self, part: Part, label: str, others: list[Part], name: str | None, relation: str | None) -> None:
        """With a rule that leaves the other fields of that label as they are."""
        places = [place for own in others for place in self._sheet.places(own)]
        rules = (NameRule(**own, name=name or label) for own in _conditions(part, label))
        if not (rule := next((own for own in rules if not any(place.meets(own) for place in places)), None)):
            raise BadAnswerError(part, "no rule tells it from another field of that label.")
        conditions, earlier = rule.model_dump(), [own.model_dump() for own in self.site.predicates.names]
        del conditions["name"]
        same = next((own for own in earlier if own.items() >= conditions.items()), None)
        new = (same or conditions) | {key: text for key, text in (("name", name), ("relation", relation)) if text}
        sections = sections_of(self.site)
        sections.setdefault("predicates", {})["names"] = [new, *(own for own in earlier if own is not same)]
        self.site = with_sections(self.site, sections)


def _asks_for_a_label(answer: Answer) -> bool:
    return answer.label is not None or answer.split is not None or answer.owner == "topic"


def _check(part: Part, answer: Answer) -> None:
    problems = {
        "a page needs its subject. To have another, write `subject` before that part.": part.kind == "subject",
        "only one text of the page can be the subject.": answer.verdict == "subject" and bool(part.members),
        "a group has no name or relation. Give them to its fields.": part.members and (answer.name or answer.relation),
        "a part that is not kept takes nothing more. Write `keep` before it.": answer.verdict != "keep"
        and answer != Answer(answer.verdict),
        "it shows no rows of several cells. `openceres teach --cell` takes any row.": answer.owner == "record"
        and not part.row,
        "nothing stands beside it. Copy the label from the page, as in label=Genres.": not (answer.label or part.beside)
        and (answer.label == "" or answer.owner == "topic"),
    }
    if problem := next((text for text, applies in problems.items() if applies), None):
        raise BadAnswerError(part, problem)


def _conditions(part: Part, label: str) -> Iterator[dict[str, Any]]:
    """Those of the rules that may mean the part, the simplest first."""
    if part.of == "topic" and not (label or part.section):
        return
    given: dict[str, Any] = {"label": label} if label else {"section": part.section}
    given |= {} if part.of == "topic" else {"of": part.of}
    further = {"section": part.section, "of": part.of, "page_type": part.page_type}
    keys = [key for key, value in further.items() if value is not None and key not in given]
    for count in range(len(keys) + 1):
        yield from (given | {key: further[key] for key in own} for own in combinations(keys, count))


def _examples(part: Part, split: bool | None) -> dict[str, str | tuple[str, ...]]:
    """From the pages with the shortest values, so that the site file stays readable."""
    values = part.values
    if split:
        values = {page: split_at_marks(own[0]) if len(own) == 1 else own for page, own in values.items()}
    is_list = split or (split is None and 2 * sum(len(own) > 1 for own in values.values()) > len(values))
    telling = {page: own for page, own in values.items() if len(own) > 1 and (is_list or split is False)} or values
    pages = sorted(telling, key=lambda page: len("".join(telling[page][:_LIST_MEMBERS])) // 60)[:_EXAMPLE_PAGES]
    if is_list:
        return {page: tuple(telling[page][:_LIST_MEMBERS]) for page in pages}
    return {page: " ".join(telling[page]) if split is False else telling[page][0] for page in pages}
