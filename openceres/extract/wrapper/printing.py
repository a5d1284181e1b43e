"""A wrapper as text, with its paths as CSS selectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from openceres._wording import count
from openceres.extract.wrapper.language import Cut, Entry, Field, Guard, Heading, Keyed, Path, Rule, Step, Wrapper

_INDENT = "  "
_LISTS = {
    **{"since": "after", "until": "until", "only": "only", "without": "without"},
    **{"split": "split at", "join": "but not at", "parameters": "without the parameters"},
}
_SIDES = {"after": "after", "before": "before", "below": "in the cell below", "column": "in the column of"}


def print_wrapper(wrapper: Wrapper) -> str:
    lines = []
    for number, template in enumerate(wrapper.templates, 1):
        lines.append(f"template {number}, learned from {count(template.pages, 'page')}")
        lines += _indented(line for rule in template.rules for line in rule_lines(rule))
        if template.required:
            lines.append(f"{_INDENT}require {', '.join(name or 'subject' for name in template.required)}")
    return "\n".join(lines)


def rule_lines(rule: Rule) -> Iterator[str]:
    if isinstance(rule, Field):
        name = _name(Entry(rule.predicate)) if rule.predicate.name else "subject"
        yield f"{name}{', or else' * rule.fallback}: {field_text(rule)}"
        yield from _indented([_guard_text(rule.guard)] if rule.guard else [])
    elif isinstance(rule, Keyed):
        yield from _keyed_lines(rule)
    else:
        more = f", with up to {count(rule.siblings, 'sibling')}" if rule.siblings else ""
        yield f"each {rule.kind}: {as_css(rule.path)}{more}"
        yield from _indented(line for inner in rule.rules for line in rule_lines(inner))
    yield from _indented(map(_heading_text, rule.headings))


def field_text(field: Field) -> str:
    pick = field.pick
    which = "each" if pick is None else "" if pick == 0 else f"number {pick + 1 if pick > 0 else pick}"
    return "; ".join(filter(None, (as_css(field.path), _cut_text(field.cut), which)))


def as_css(path: Path) -> str:
    """`:after()`, `:under()` and `:outside()` are not CSS. They mean what `Step` and `Path` say."""
    text = "".join(f"{' ' if step.deep else ' > '}{_step_text(step)}" for step in path.steps).strip() or "the row"
    text += "".join(f":outside({_step_text(step)})" for step in path.outside)
    page = [f":has({_step_text(step)})" for step in path.when] + [f":not(:has({_step_text(s)}))" for s in path.unless]
    return f"html{''.join(page)} {text}" if page else text


def _step_text(step: Step) -> str:
    text = step.tag + "".join(step.names) + "".join(f":not({name})" for name in step.lacks)
    text += f":nth{'-last' * (step.nth < 0)}-of-type({abs(step.nth)})" if step.nth else ""
    return text + "".join(f':{key}("{own}")' for key, own in (("after", step.after), ("under", step.under)) if own)


def _cut_text(cut: Cut) -> str:
    parts = [cut.attribute if cut.attribute.endswith(")") else f"@{cut.attribute}"] if cut.attribute else []
    parts += [f"{words} {', '.join(own)}" for key, words in _LISTS.items() if (own := getattr(cut, key))]
    parts += [words for words, is_set in (("with hidden text", cut.unseen), ("with cents", cut.cents)) if is_set]
    parts += [f"if {' or '.join(cut.looks)}"] if cut.looks else []
    return "; ".join([*parts, f"matching /{cut.pattern}/"] if cut.pattern else parts)


def _keyed_lines(rule: Keyed) -> Iterator[str]:
    within = f", within {_up(rule.climb)}" if rule.side in ("after", "before") else ""
    yield "; ".join(
        filter(None, (f"values {_SIDES[rule.side]} each label{within}: {as_css(rule.path)}", _cut_text(rule.label)))
    )
    names = defaultdict(list)
    for entry in (*rule.entries, *([rule.other] if rule.other else [])):
        names[entry.cut].append("any other label" if entry is rule.other else _name(entry))
    for cut, own in names.items():
        yield f"{_INDENT}{', '.join(own)}: {_cut_text(cut) or 'all the text'}"
    if rule.ignored:
        yield f"{_INDENT}not {', '.join(rule.ignored)}"


def _name(entry: Entry) -> str:
    predicate = entry.predicate
    return predicate.name + (f" (unsure, {predicate.confidence:.2f})" if not predicate.is_believed else "")


def _guard_text(guard: Guard) -> str:
    return f"guard: at most {count(guard.values, 'value')}, and {count(guard.figures, 'figure')} in {_up(guard.climb)}"


def _heading_text(heading: Heading) -> str:
    return f"section: {as_css(heading.path)}"


def _up(climb: int) -> str:
    return ("itself", "its parent")[climb] if climb < 2 else f"its ancestor {climb} up"


def _indented(lines: Iterator[str] | Sequence[str]) -> list[str]:
    return [_INDENT + line for line in lines]
