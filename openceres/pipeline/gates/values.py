"""The suites over the extracted rows. Each predicate's suite is made from what it was like in the last good run."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from openceres.pipeline.gates.checks import Evidence, Measure
from openceres.pipeline.gates.expectations import Rule, Tally, Validator
from openceres.store.database import dicts, scalar, script

# 80% off is a sale. A slipped decimal mark is a factor of ten.
_JUMP = 8
# A count or a percentage may be anything up to this, however small it has been.
_SMALL_NUMBER = 100
_SPARE_YEARS = 2
_QUOTED = 80
_FEW_EDITS = 5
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


class _Allowance(NamedTuple):
    """How many values may show a sign on an ordinary night: `spare` ones on any site, and a `share` of all."""

    spare: int
    share: float

    def exceeded(self, values: int, total: int, detail: str) -> Evidence | None:
        allowed = self.spare + int(self.share * total)
        return Evidence(values / total, allowed / total, detail) if values > allowed else None


_CERTAIN = _Allowance(0, 0.001)
# One such value may be a correction or a gift.
_DAMNING = _Allowance(1, 0.001)
_SUSPECT = _Allowance(1, 0.04)
# Each sign of sql/stages/extract_values.sql, with the check that it fails.
_SIGNS = {
    "traded": ("shifted_share", _DAMNING),
    "misplaced": ("shifted_share", _DAMNING),
    "copied": ("swapped_share", _DAMNING),
    "zero": ("range_change", _DAMNING),
    "no_date": ("range_change", _DAMNING),
    "decimal": ("range_change", _DAMNING),
    "leap": ("range_change", _SUSPECT),
    "currency": ("type_change", _DAMNING),
    "worded": ("type_change", _SUSPECT),
    "merged": ("variety_drop", _SUSPECT),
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
    rules |= {sign: _without(sign) for sign in ("edited", "banner")}
    for of_item, things in ((False, "pages"), (True, "items")):
        rows = "FROM subjects WHERE of_item = ? ORDER BY page"
        changed, edited, banner = validator.tally(f"subjects of {things}", rules, rows, of_item).values()
        if total := changed.rows:
            # Titles are edited a few at a time, while a template changes most of them.
            few_edits = edited.unexpected <= min(_FEW_EDITS, total / 2)
            telling = changed.unexpected - (edited.unexpected if few_edits else 0)
            evidence = _DAMNING.exceeded(banner.unexpected, total, _renamed(banner, things))
            share = changed.unexpected / total
            yield Measure("subject_change", share, telling < 3, _renamed(changed, things), things, evidence)


def _renamed(tally: Tally, things: str) -> str:
    detail = f"{tally.unexpected:,} of {tally.rows:,} {things}"
    if tally.example:
        detail += ': on {page}, "{old_subject}" became "{subject}"'.format(**quotable(tally.example))
    return detail


def _changed_values(validator: Validator, profile: dict[str, Any]) -> Iterator[Measure]:
    scope, label, slots = profile["scope"], profile["label"], profile["slots"]
    source = "FROM changed_values WHERE scope = ? AND label = ?"
    found = validator.db.execute(f"SELECT DISTINCT sign {source}", [scope, label]).fetchall()
    signs = [sign for sign in _SIGNS if (sign,) in found]
    rules = _rules(profile) | {sign: _without(sign) for sign in signs}
    rows = f"SELECT *, CASE WHEN old_object IS NOT NULL THEN object END AS replacement {source} ORDER BY page"
    tallies = validator.tally(f"values of {label}", rules, rows, scope, label)

    def finding(name: str, tally: Tally) -> str:
        how_many = f"{tally.unexpected:,} of {max(slots, tally.rows):,} {scope}s"
        return f'"{label}" {_FINDINGS[name].format(how_many=how_many, **quotable(tally.example))}'

    for name in _FINDINGS:
        tally = tallies.get(name, Tally())
        # Only template code is looked for on new pages, so only there can the rows outnumber the slots.
        total = max(slots, tally.rows) if name == "template_code_share" else slots
        weighed = [(_SIGNS[sign][1], tallies[sign]) for sign in signs if _SIGNS[sign][0] == name]
        if name == "template_code_share" and tally.unexpected and not _has_older_code(validator, label):
            weighed.append((_CERTAIN, tally))
        excesses = (weight.exceeded(seen.unexpected, total, finding(name, seen)) for weight, seen in weighed)
        evidence = next(filter(None, excesses), None)
        if name in tallies or evidence:
            too_few = 0 < tally.unexpected < _FEWEST_TO_JUDGE.get(name, 3)
            detail = finding(name, tally) if tally.example else None
            yield Measure(name, tally.unexpected / total, too_few, detail, label, evidence)


def _has_older_code(validator: Validator, label: str) -> bool:
    """A manual may rightly give `null` or `${HOME}` as a value."""
    query = """SELECT count(*) FROM facts ANTI JOIN changed_values USING (page, label, object)
        WHERE label = ? AND regexp_matches(object, ?)"""
    return bool(scalar(validator.db, query, [label, _TEMPLATE_CODE]))


def _without(sign: str) -> Rule:
    return Rule("ValuesToNotBeInSet", column="sign", value_set=[sign])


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
