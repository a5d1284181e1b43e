"""A gate's checks: each is a measure of the stage's file, and the limit that it is held to."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from openceres.site.expect import Expected
from openceres.site.gate_limits import Consent, GateLimits, Invariants
from openceres.store.runs import CheckResult, GateOutcome, RunRecord

_LIMITS = GateLimits.model_fields | Consent.model_fields | Invariants.model_fields


class Evidence(NamedTuple):
    """A share of values with a sure sign of a fault, which is beyond the share that chance is `allowed`."""

    observed: float
    allowed: float
    detail: str


class Measure(NamedTuple):
    """A row of a gate's query: see sql/gates/crawl.sql. A measure may be taken once for each `predicate`."""

    name: str
    observed: float | None
    excused: bool | None
    detail: str | None
    predicate: str | None = None
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Check:
    """Measured and ready to be judged."""

    name: str
    measures: str
    advice: str
    observed: float
    least: float | None = None
    most: float | None = None
    detail: str | None = None
    predicate: str | None = None
    by_evidence: bool = False

    @classmethod
    def of(cls, measure: Measure, settings: GateLimits) -> "Check | None":
        """A default limit yields where the numbers are too small to judge. A site's own limit does not.

        Evidence fails a check that is within its limit, unless the site has raised that limit.
        """
        [name] = {f"min_{measure.name}", f"max_{measure.name}"} & _LIMITS.keys()
        default = _LIMITS[name].default
        limit = getattr(settings, name, default)
        if measure.observed is None or limit is None:
            return None
        excused = measure.excused and name not in settings.model_fields_set
        words = str(_LIMITS[name].title), str(_LIMITS[name].description)
        if measure.evidence and limit <= default and (excused or measure.observed <= limit):
            observed, allowed, detail = measure.evidence
            return cls(name, *words, observed, None, allowed, detail, measure.predicate, by_evidence=True)
        if excused:
            return None
        least, most = (limit, None) if name.startswith("min_") else (None, limit)
        return cls(name, *words, float(measure.observed), least, most, measure.detail, measure.predicate)

    def result(self, passed: bool) -> CheckResult:
        return CheckResult(
            name=self.name,
            measures=self.measures,
            expected=f"at most {self.most:g}" if self.least is None else f"at least {self.least:g}",
            observed=self.observed,
            passed=passed,
            advice=self.advice,
            detail=self.detail,
            predicate=self.predicate,
        )


@dataclass(frozen=True)
class Gate:
    """All that it takes to judge a stage, in any process. `waived` are the checks that the operator accepted."""

    stage: str
    file: Path
    limits: GateLimits
    expect: Mapping[str, Expected]
    waived: frozenset[str] = frozenset()


class Verdict(NamedTuple):
    """`validations` are Great Expectations' own results, one for each batch of each suite."""

    outcome: GateOutcome
    validations: list[dict[str, Any]]


def waivers(held: RunRecord) -> list[str]:
    """The failures that the run showed, with those accepted on the way to it."""
    failed = [check for gate in held.gates.values() for check in gate.checks if not check.passed and _waivable(check)]
    return [check.key for check in failed if check.name not in Consent.model_fields]


def can_be_accepted(held: RunRecord) -> bool:
    """A crawl that read no page, and found none gone, says nothing of the site."""
    crawled = held.stages["crawl"].counts
    checks = (check for gate in held.gates.values() for check in gate.checks)
    return bool(crawled.get("pages") or crawled.get("gone")) and all(own.passed or _waivable(own) for own in checks)


def explain_hold(record: RunRecord, stage: str) -> str:
    failed = [check for check in record.gates[stage].checks if not check.passed]
    lines = [f"{record.site} was held back by the {stage} gate."]
    if "version" not in record.stages[stage].counts:
        lines[0] += " Its published facts are as they were."
    if record.waived:
        failed = [check for check in failed if check.key not in record.waived]
        lines.append("Accepting waives only the checks that were shown. These were not:")
    lines += [f"- {check.explain()}" for check in failed]
    if can_be_accepted(record):
        names = (check.name for check in failed if check.name not in Consent.model_fields)
        keys = ", ".join(dict.fromkeys(f"gates.{name}" if name in _LIMITS else name for name in names))
        otherwise = f", or set {keys} in sites/{record.site}.yaml" if keys else ""
        lines.append(f"If the site is right as it is, run `openceres accept --site {record.site}`{otherwise}.")
    return "\n".join(lines)


def _waivable(check: CheckResult) -> bool:
    return check.name not in Invariants.model_fields
