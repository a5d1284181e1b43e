"""The suites over the extracted rows. Each predicate's suite is made from what it was like in the last good run."""

from collections.abc import Iterator
from typing import Any

from openceres.pipeline.gates.checks import Measure
from openceres.pipeline.gates.expectations import Rule, Validator
from openceres.store.database import dicts, script

# 80% off is a sale. A slipped decimal mark is a factor of ten.
_JUMP = 8
# A count or a percentage may be anything up to this, however small it has been.
_SMALL_NUMBER = 100
_SPARE_YEARS = 2
_QUOTED = 80
_FEWEST_TO_JUDGE = {"variety_drop": 4, "swapped_share": 5}
_REQUIRED = ("subject", "predicate", "object", "xpath", "snapshot", "model")
_TEMPLATE_CODE = (
    r"\{\{.*\}\}|\{%.*%\}|[$#%]\{.*\}|<[%?].*[%?]>|\[object \w+\]|^%\(?\w+\)?[%sd]$|^\W*%[.\d]*[sdf]$|^\W*\{[\w.]+\}$"
    r"|^\W*(?:undefined|null|NULL|nil|NaN|Invalid Date)(?:\s\S{1,4})?\W*$"
)
_FINDINGS = {
    "type_change": 'is of another type in {how_many}: on {page}, "{old_object}" became "{object}"',
    "variety_drop": 'became "{object}" in {how_many}, such as on {page}',
    "range_change": 'is far from what it was in {how_many}: on {page}, "{old_object}" became "{object}"',
    "shifted_share": 'has another label\'s value in {how_many}: on {page}, "{object}" was "{shifted_from}"',
    "swapped_share": 'has a value from elsewhere in {how_many}: on {page}, "{object}" is from {swapped_from}',
    "template_code_share": 'shows code in {how_many}, such as "{object}" on {page}',
}


def measure_values(validator: Validator) -> Iterator[Measure]:
    yield _incomplete(validator)
    yield from (Measure(*row) for row in validator.db.execute(script("gates/fill")).fetchall())
    yield from (Measure(*row) for row in validator.db.execute(script("gates/reproduction")).fetchall())
    for facts, example in validator.db.execute("FROM unshown").fetchall():
        yield Measure("unshown_facts", facts, False, example)
    yield from (Measure(*row) for row in validator.db.execute(script("gates/taught")).fetchall())
    yield from _changed_subjects(validator)
    for profile in dicts(validator.db, "FROM changed_predicates ORDER BY label, scope"):
        yield from _changed_values(validator, profile)


def quotable(row: dict[str, Any] | None) -> dict[str, Any]:
    """The row with its texts cut to fit in a message."""
    return {
        name: f"{value[:_QUOTED]}…" if name != "page" and isinstance(value, str) and len(value) > _QUOTED else value
        for name, value in (row or {}).items()
    }


def _incomplete(validator: Validator) -> Measure:
    """The facts of unchanged pages were checked when they were extracted."""
    rules = {column: Rule("ValuesToNotBeNull", column=column) for column in _REQUIRED}
    rules["confidence"] = Rule("ValuesToBeBetween", column="confidence", min_value=0, max_value=1)
    columns = ", ".join(f"nullif({column}, '') AS {column}" for column in _REQUIRED)
    rows = f"""SELECT page, {columns}, coalesce(confidence, -1) AS confidence
        FROM facts WHERE page NOT IN (SELECT page FROM pages WHERE reused)"""
    column, worst = max(validator.tally("facts", rules, rows).items(), key=lambda found: found[1].unexpected)
    detail = f"no {column}, such as on {worst.example['page']}" if worst.example else None
    return Measure("incomplete_triples", worst.unexpected, False, detail)


def _changed_subjects(validator: Validator) -> Iterator[Measure]:
    rules = {"subject_change": Rule("PairValuesToBeEqual", column_A="old_subject", column_B="subject")}
    for of_item, things in ((False, "pages"), (True, "items")):
        rows = "FROM subjects WHERE of_item = ? ORDER BY page"
        [tally] = validator.tally(f"subjects of {things}", rules, rows, of_item).values()
        if tally.rows:
            detail = f"{tally.unexpected:,} of {tally.rows:,} {things}"
            if tally.example:
                detail += ': on {page}, "{old_subject}" became "{subject}"'.format(**quotable(tally.example))
            yield Measure("subject_change", tally.unexpected / tally.rows, tally.unexpected < 3, detail, things)


def _changed_values(validator: Validator, profile: dict[str, Any]) -> Iterator[Measure]:
    label, slots = profile["label"], profile["slots"]
    rows = """SELECT *, CASE WHEN old_object IS NOT NULL THEN object END AS replacement
        FROM changed_values WHERE scope = ? AND label = ? ORDER BY page"""
    for name, tally in validator.tally(f"values of {label}", _rules(profile), rows, profile["scope"], label).items():
        detail = None
        if tally.example:
            how_many = f"{tally.unexpected:,} of {max(slots, tally.rows):,} {profile['scope']}s"
            detail = f'"{label}" {_FINDINGS[name].format(how_many=how_many, **quotable(tally.example))}'
        # Only template code is looked for on new pages, so only there can the rows outnumber the slots.
        share = tally.unexpected / (max(slots, tally.rows) if name == "template_code_share" else slots)
        yield Measure(name, share, 0 < tally.unexpected < _FEWEST_TO_JUDGE.get(name, 3), detail, label)


def _rules(profile: dict[str, Any]) -> dict[str, Rule]:
    rules = {
        "template_code_share": Rule("ValuesToNotMatchRegex", column="object", regex=_TEMPLATE_CODE),
        "shifted_share": Rule("ValuesToBeNull", column="shifted_from"),
        "swapped_share": Rule("ValuesToBeNull", column="swapped_from"),
    }
    if profile["types"]:
        rules["type_change"] = Rule("ValuesToBeInSet", column="type", value_set=profile["types"])
        if usual_range := _usual_range(profile):
            column, least, most = usual_range
            rules["range_change"] = Rule("ValuesToBeBetween", column=column, min_value=least, max_value=most)
    if profile["rising_value"] is not None:
        rules["variety_drop"] = Rule("ValuesToNotBeInSet", column="replacement", value_set=[profile["rising_value"]])
    return rules


def _usual_range(profile: dict[str, Any]) -> tuple[str, float, float] | None:
    if profile["types"][0] == "date":
        return "year", profile["first_year"] - _SPARE_YEARS, profile["last_year"] + _SPARE_YEARS
    if profile["is_amount"]:
        return "ratio", 1 / _JUMP, _JUMP
    if profile["high"] is not None:
        reach = max(_SMALL_NUMBER, _JUMP * abs(profile["low"]), _JUMP * abs(profile["high"]))
        return "number", -reach, reach
    return None
