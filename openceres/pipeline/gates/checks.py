"""A gate measures its stage's file with sql/gates/STAGE.sql, and holds each measure to its limit."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from openceres.site.gate_limits import GateLimits, Invariants
from openceres.store.runs import CheckResult, GateOutcome, RunRecord

Validate = Callable[[str, Mapping[str, float], Mapping[str, float]], dict[str, bool]]
Measure = tuple[str, float | None, bool | None, str | None]

_CHECKS = GateLimits.model_fields | Invariants.model_fields


def load_validator() -> Validate:
    from openceres.pipeline.gates.expectations import validate

    return validate


@dataclass(frozen=True)
class Gate:
    """Measured and ready to be judged. The mappings go by the check's name."""

    stage: str
    observed: dict[str, float]
    limits: dict[str, float]
    details: dict[str, str | None]

    @classmethod
    def of(cls, stage: str, measures: list[Measure], settings: GateLimits) -> "Gate":
        """A default limit yields where the query finds the numbers too small to judge. A site's own limit does not."""
        gate, limits = cls(stage, {}, {}, {}), settings.model_dump() | Invariants().model_dump()
        for measure, observed, excused, detail in measures:
            [name] = {f"min_{measure}", f"max_{measure}"} & _CHECKS.keys()
            if observed is not None and limits[name] is not None and (name in settings.model_fields_set or not excused):
                gate.observed[name], gate.limits[name], gate.details[name] = float(observed), limits[name], detail
        return gate

    def judge(self, validate: Validate, accepting: bool) -> GateOutcome:
        started = time.perf_counter()
        verdicts = validate(self.stage, self.observed, self.limits) if self.limits else {}
        checks = [
            CheckResult(
                name=name,
                measures=str(_CHECKS[name].title),
                expected=f"at {'least' if name.startswith('min') else 'most'} {limit:g}",
                observed=self.observed[name],
                passed=verdicts[name],
                advice=str(_CHECKS[name].description),
                detail=self.details[name],
            )
            for name, limit in self.limits.items()
        ]
        failed = {check.name for check in checks if not check.passed}
        accepted = bool(failed) and accepting and failed.isdisjoint(Invariants.model_fields)
        seconds = time.perf_counter() - started
        return GateOutcome(passed=accepted or not failed, accepted=accepted, checks=checks, seconds=seconds)


def explain_hold(record: RunRecord, stage: str) -> str:
    failed = [check for check in record.gates[stage].checks if not check.passed]
    lines = [f"{record.site} was held back by the {stage} gate."]
    if "version" not in record.stages[stage].counts:
        lines[0] += " Its published facts are as they were."
    lines += [f"- {check.explain()}" for check in failed]
    if all(check.name in GateLimits.model_fields for check in failed):
        keys = ", ".join(f"gates.{check.name}" for check in failed)
        lines.append(
            f"If the site is right as it is, run `openceres accept --site {record.site}`, "
            f"or set {keys} in sites/{record.site}.yaml."
        )
    return "\n".join(lines)
