"""Learns the rules of pages, and in the same way those of their rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from openceres.extract.induce.cuts import spread
from openceres.extract.induce.elements import Elements
from openceres.extract.induce.fields import Wanted, learn_fields, without
from openceres.extract.induce.guarding import with_guards
from openceres.extract.induce.headings import Sectioned, learn_headings
from openceres.extract.induce.keyed import KeyedLearner
from openceres.extract.induce.marks import Marked, MarkedRow
from openceres.extract.induce.rows import Head, find_heads
from openceres.extract.induce.selecting import PathLearner
from openceres.extract.induce.templates import templates_of
from openceres.extract.wrapper.language import SUBJECT, Field, Keyed, Rows, Rule, Wrapper
from openceres.extract.wrapper.paths import follow
from openceres.extract.wrapper.running import Found, Runner, row_scopes

_STUDIED_ROWS = 400
_MOST_ROW_RULES, _MOST_FAILURES = 10, 4
_USUAL = 0.9
_FEW_ROWS = 4
_OTHER_KIND = 0.1


def induce_rules(sample: Sequence[Marked]) -> list[Rule]:
    pages = PathLearner(Elements(sample))
    return _rules(pages, pages)


def wrapper_of(rules: Sequence[Rule], sample: Sequence[Marked]) -> Wrapper:
    """The rules with their guards, in templates. These come from all the sample, also where the rules did not."""
    templates = templates_of(with_guards(rules, [marked.scope for marked in sample]), sample)
    hidden, blanks = (
        {text for own in sample for text in getattr(own.view, key)} for key in ("hidden_classes", "blanks")
    )
    return Wrapper(templates, tuple(sorted(hidden)), tuple(sorted(blanks)))


def _rules(paths: PathLearner, pages: PathLearner) -> list[Rule]:
    sample, rules = paths.elements.sample, list[Field | Keyed]()
    # Doubtful marks have rules of their own, so that a doubtful place takes nothing from a sure one.
    for is_believed in (True, False):
        wanted = {
            mark: n
            for n, marked in enumerate(sample)
            for mark in marked.marks
            if mark.predicate.is_believed == is_believed
        }
        keyed, given = KeyedLearner(paths, pages, wanted).learn()
        rules += keyed
        by_name: dict[object, Wanted] = defaultdict(dict)
        for mark, n in without(wanted, given).items():
            by_name[replace(mark.predicate, confidence=0)][mark] = n
        for own in by_name.values():
            fields = learn_fields(paths, own)
            rules += (field if is_believed else replace(field, fallback=True) for field in fields)
    if paths is pages:
        rules = [replace(rule, headings=learn_headings([*_sections(rule, sample)])) for rule in rules]
    return [*_in_order(rules, sample), *_RowLearner(paths, pages).learn()]


def _hits(rule: Field | Keyed, marked: Marked) -> Iterator[tuple[Sectioned, int]]:
    """Each right value of the rule, with the section of its mark and its position on the page."""
    for hit in Runner(marked.view).run([rule], Found(marked.scope)).hits:
        marks = marked.judge(hit.predicate.name, hit.value)[0]
        for mark in [own for own in marks if own.element is hit.value.element][:1] or marks[:1]:
            element = hit.value.element if hit.label is None else hit.label
            parts = (marked.view.parts.get(outer) for outer in (mark.element, *mark.element.iterancestors()))
            start = mark.pieces[0].index if mark.pieces else next(filter(None, parts)).end
            yield Sectioned(marked.view, element, mark.section), start


def _sections(rule: Field | Keyed, sample: Sequence[Marked]) -> Iterator[Sectioned]:
    is_labelled = isinstance(rule, Keyed) or rule.predicate.basis == "label"
    for marked in spread(sample, 30) if is_labelled else ():
        yield from (sectioned for sectioned, _ in _hits(rule, marked))


def _in_order(rules: Sequence[Field | Keyed], sample: Sequence[Marked]) -> list[Field | Keyed]:
    """As their values mostly stand on the page. The fields of one name stay together, since their order matters."""
    turns: dict[object, list[float]] = defaultdict(list)

    def name(rule: Field | Keyed) -> object:
        return rule.predicate.name if isinstance(rule, Field) else rule

    for marked in spread(sample, 12):
        starts = {rule: start for rule in reversed(rules) for _, start in list(_hits(rule, marked))[:1]}
        for turn, rule in enumerate(sorted(starts, key=starts.__getitem__)):
            turns[name(rule)].append(turn / len(starts))
    means = {key: -1 if key == SUBJECT else sum(own) / len(own) for key, own in turns.items()}
    firsts = {name(rule): n for n, rule in reversed(list(enumerate(rules)))}
    return sorted(rules, key=lambda rule: (means.get(name(rule), 1), firsts[name(rule)]))


class _RowLearner:
    def __init__(self, paths: PathLearner, pages: PathLearner) -> None:
        self._paths, self._pages, self._sample = paths, pages, paths.elements.sample

    def learn(self) -> list[Rows]:
        rules: list[Rows] = []
        table = self._paths.elements
        for kind in ("item", "record"):
            rows = [[row for row in marked.rows if row.kind == kind] for marked in self._sample]
            heads = find_heads(table, rows)
            wanted, seeds, failures = dict(heads), list(heads), 0
            while seeds and len(rules) < _MOST_ROW_RULES and failures < _MOST_FAILURES:
                places = [table.routes[table.number[heads[row].element]] for row in seeds]
                [(place, _)] = Counter(places).most_common(1)
                alike = [row for row, own in zip(seeds, places, strict=True) if own == place]
                rule, gives, worth = self._try(alike[len(alike) // 2], heads, wanted)
                if worth > 0:
                    rules.append(rule)
                    wanted = {row: head for row, head in wanted.items() if row not in gives}
                else:
                    failures += 1
                    seeds = [*without(dict.fromkeys(seeds), alike)]
                seeds = [row for row in seeds if row in wanted]
        return rules

    def _try(
        self, seed: MarkedRow, heads: dict[MarkedRow, Head], wanted: dict[MarkedRow, Head]
    ) -> tuple[Rows, set[MarkedRow], float]:
        element = heads[seed].element
        weights = {row: max(mark.weight for mark in row.all_marks()) for row in heads}
        is_like = {row: self._paths.like(element, head.element) is head.element for row, head in wanted.items()}
        alike = {head.element: weights[row] * is_like.get(row, False) for row, head in heads.items()}
        path, cost = self._paths.learn(element, alike | {element: weights[seed]}, repeats=True)
        row_at = {head.element: row for row, head in heads.items()}
        reached = [row_at[own] for marked in self._sample for own in follow(path, marked.scope) if own in row_at]
        rule = Rows(seed.kind, path, (), max((heads[row].siblings for row in reached), default=0))
        cases = [
            Marked(marked.view, scope, marks=row.marks if row else [], rows=row.rows if row else [])
            for marked in self._sample
            for scope in row_scopes(rule, marked.scope)
            if (row := row_at.get(scope.head)) is None or row in wanted  # type: ignore[arg-type]
        ]
        studied = spread(cases, _STUDIED_ROWS)
        filled = [own for own in studied if own.marks]
        views = {mark: own.view for own in filled for mark in own.marks}
        if len(filled) < _FEW_ROWS and self._paths.is_fluke(cost, views):
            return rule, set(), 0
        names = Counter(name for own in filled for name in {mark.predicate.name for mark in own.marks})
        rule = replace(
            rule,
            rules=tuple(_rules(PathLearner(Elements(studied)), self._pages)),
            usual=tuple(sorted(name for name, count in names.items() if count >= _USUAL * len(filled))),
        )
        gives, worth, sections = set(), -0.2 - 0.6 * cost, []
        for marked in self._sample:
            for found in Runner(marked.view).rows(rule, marked.scope):
                if (row := row_at.get(found.scope.head)) is None:  # type: ignore[arg-type]
                    # The choice of a template keeps the rule from pages of another kind.
                    worth -= 1 if seed.kind == "record" or not marked.marks[1:] else _OTHER_KIND
                elif row in wanted:
                    gives.add(row)
                    worth += weights[row]
                    section = min((mark.section for mark in row.marks), key=len, default=())
                    sections.append(Sectioned(marked.view, heads[row].element, section))
        return replace(rule, headings=learn_headings(sections) if worth > 0 else ()), gives, worth if gives else 0
