"""Sorts a sample's pages into templates by the rules that serve them."""

from collections.abc import Sequence

from openceres.extract.induce.marks import Marked
from openceres.extract.wrapper.language import ACCEPTED, SUBJECT, Field, Rule, Template, Wrapper
from openceres.extract.wrapper.reading import find, names_in
from openceres.extract.wrapper.running import Found, Runner

_SHARED = 0.4


def templates_of(rules: Sequence[Rule], sample: Sequence[Marked]) -> tuple[Template, ...]:
    """Pages that share much of their rules are of one template, and so are two that a page cannot choose between."""
    served, names, sizes = [], [], []
    for marked in sample:
        runner = Runner(marked.view)
        found = (runner.run([rule], Found(marked.scope)) for rule in rules)
        served.append({n for n, own in enumerate(found) if own.hits or own.rows})
        names.append(names_in(Runner(marked.view, ACCEPTED).run(rules, Found(marked.scope))))
        sizes.append(_size(runner.run(rules, Found(marked.scope))))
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

    while len(groups) > 1:
        groups.sort(key=lambda group: -len(template(group).required))
        wrapper = Wrapper(tuple(map(template, groups)))
        chosen = ((own, page, find(wrapper, sample[page].view)) for own in groups for page in own)
        astray = (
            (own, groups[n]) for own, page, (n, found, _) in chosen if n is not None and _size(found) < sizes[page]
        )
        if not (pair := next(((own, other) for own, other in astray if own is not other), None)):
            break
        groups = [pair[0] + pair[1], *(group for group in groups if group not in pair)]
    # A site may have nothing but its subjects and its declared data.
    return tuple(map(template, groups or [list(range(len(sample)))]))


def _size(found: Found) -> int:
    return len(found.hits) + sum(map(_size, found.rows))
