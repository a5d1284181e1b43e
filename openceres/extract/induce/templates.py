"""Sorts a sample's pages into templates by the rules that serve them."""

from collections.abc import Iterator, Sequence

from openceres.extract.induce.errors import errors, given_by, wanted_of
from openceres.extract.induce.marks import Marked
from openceres.extract.wrapper.language import ACCEPTED, SUBJECT, Field, Rule, Template, Wrapper
from openceres.extract.wrapper.reading import find, names_in
from openceres.extract.wrapper.running import Found, Runner

_SHARED = 0.4


def templates_of(rules: Sequence[Rule], sample: Sequence[Marked]) -> tuple[Template, ...]:
    """Pages that share much of their rules are of one template, and so are two that a page cannot choose between."""
    served, names = [], []
    for marked in sample:
        runner, wanted = Runner(marked.view), wanted_of(marked).keys()
        each = [runner.run([rule], Found(marked.scope)) for rule in rules]
        # A rule that finds nothing right on a page is most likely another template's.
        served.append({n for n, own in enumerate(each) if not wanted.isdisjoint(given_by(own))})
        names.append(
            names_in(Runner(marked.view, ACCEPTED).run([rules[n] for n in sorted(served[-1])], Found(marked.scope)))
        )
    subjects = {n for n, rule in enumerate(rules) if isinstance(rule, Field) and rule.predicate.name == SUBJECT}
    groups: list[list[int]] = []
    for page in sorted(range(len(sample)), key=lambda page: -len(served[page])):
        own = served[page] - subjects
        if group := next((g for g in groups if len(own & served[g[0]]) >= _SHARED * len(own) > 0), None):
            group.append(page)
        elif own:
            groups.append([page])

    def template(group: list[int]) -> Template:
        used = subjects.union(*(served[page] for page in group))
        required = set.intersection(*(names[page] for page in group))
        return Template(tuple(rules[n] for n in sorted(used)), tuple(sorted(required)), len(group))

    def astray(templates: Sequence[Template]) -> Iterator[tuple[list[int], list[int]]]:
        for own, group in zip(templates, groups, strict=True):
            for marked in (sample[page] for page in group):
                number, found, _ = find(Wrapper(tuple(templates)), marked.view)
                proper = Runner(marked.view).run(own.rules, Found(marked.scope))
                if number is not None and errors(marked, found) > errors(marked, proper):
                    yield group, groups[number]

    while len(groups) > 1:
        groups.sort(key=lambda group: -len(template(group).required))
        if not (pair := next(astray([*map(template, groups)]), None)):
            break
        groups = [pair[0] + pair[1], *(group for group in groups if group not in pair)]
    # A site may have nothing but its subjects and its declared data.
    return tuple(map(template, groups or [list(range(len(sample)))]))
