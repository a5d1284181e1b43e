"""The suites that a site file's `expect` asks for. They need no earlier run."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from openceres.page.text import label_key
from openceres.pipeline.gates.checks import Check
from openceres.pipeline.gates.expectations import Rule, Tally, Validator
from openceres.pipeline.gates.values import quotable
from openceres.site.expect import Expected
from openceres.site.gate_limits import SEE_VALUE
from openceres.store.database import script

_VALUES = """SELECT page, subject, object, number,
        CASE WHEN date IS NOT NULL THEN 'date' WHEN number IS NOT NULL THEN 'number' ELSE 'text' END AS type
    FROM facts WHERE list_contains(?, predicate) ORDER BY page, position"""


def check_expected(validator: Validator, expect: Mapping[str, Expected]) -> Iterator[Check]:
    if not expect:
        return
    names = validator.db.execute("SELECT DISTINCT predicate, label, relation FROM facts").fetchall()
    for name, expected in expect.items():
        if predicates := _named(name, names):
            yield from _check_values(validator, name, expected, predicates)
        if predicates and expected.fill is not None:
            yield _check_fill(validator, name, expected.fill, predicates)
        elif not predicates and expected.fill != 0:
            close = get_close_matches(name, [predicate for predicate, _, _ in names], n=1)
            advice = f'Did you mean "{close[0]}"?' if close else "Check its name against the report's predicates."
            yield Check(f"expect.{name}", f'values of "{name}"', advice, 0, least=1)


def _named(name: str, names: list[tuple[str, str, str | None]]) -> list[str]:
    """The predicates of that name or label, else those with that relation."""
    key = label_key(name)
    exact = [predicate for predicate, label, _ in names if name in (predicate, label)]
    direct = exact or [predicate for predicate, label, _ in names if key in (label_key(predicate), label_key(label))]
    return direct or [predicate for predicate, _, relation in names if relation and label_key(relation) == key]


def _check_fill(validator: Validator, name: str, least: float, predicates: list[str]) -> Check:
    rules = {"fill": Rule("ValuesToNotBeNull", column="value")}
    [tally] = validator.tally(f"fill of {name}", rules, script("gates/expected_fill"), predicates).values()
    detail = _detail(tally, 'have none, such as the {scope} "{subject}" on {page}')
    return Check(f"expect.{name}.fill", f'fill rate of "{name}"', SEE_VALUE, _share_met(tally), least, detail=detail)


def _check_values(validator: Validator, name: str, expected: Expected, predicates: list[str]) -> Iterator[Check]:
    rules, words = {}, {}
    if expected.type:
        rules["type"] = Rule("ValuesToBeInSet", column="type", value_set=[expected.type])
        words["type"] = "text" if expected.type == "text" else f"{expected.type}s"
    if expected.min is not None:
        rules["min"] = Rule("ValuesToBeBetween", column="number", min_value=expected.min)
        words["min"] = f"not below {expected.min:g}"
    if expected.max is not None:
        rules["max"] = Rule("ValuesToBeBetween", column="number", max_value=expected.max)
        words["max"] = f"not above {expected.max:g}"
    tallies = validator.tally(f"expected of {name}", rules, _VALUES, predicates) if rules else {}
    for key, tally in tallies.items():
        measures = f'share of the values of "{name}" that are {words[key]}'
        detail = _detail(tally, 'fail, such as "{object}" on {page}')
        yield Check(f"expect.{name}.{key}", measures, SEE_VALUE, _share_met(tally), expected.mostly, detail=detail)


def _share_met(tally: Tally) -> float:
    return (tally.rows - tally.unexpected) / tally.rows


def _detail(tally: Tally, words: str) -> str | None:
    return (
        f"{tally.unexpected:,} of {tally.rows:,} {words.format(**quotable(tally.example))}" if tally.example else None
    )
