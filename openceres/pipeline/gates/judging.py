"""Judging a stage's file: its measures come from sql/gates/STAGE.sql and, for extract, from suites over its rows."""

import time

from openceres.pipeline.gates.checks import Check, Gate, Measure, Verdict
from openceres.pipeline.gates.expectations import Validator
from openceres.pipeline.gates.expected import check_expected
from openceres.pipeline.gates.values import measure_values
from openceres.store.database import connect, script
from openceres.store.runs import CheckResult, GateOutcome


def judge(gate: Gate) -> Verdict:
    started = time.perf_counter()
    with connect(gate.file, read_only=True) as db:
        validator = Validator(db)
        measures = [Measure(*row) for row in db.execute(script(f"gates/{gate.stage}")).fetchall()]
        expected = []
        if gate.stage == "extract":
            measures += measure_values(validator)
            expected = list(check_expected(validator, gate.expect))
        checks = [check for measure in measures if (check := Check.of(measure, gate.limits))] + expected
        failures = validator.failures(gate.stage, checks)
    results = [check.result(passed=place not in failures) for place, check in enumerate(checks)]
    failed = {result.key for result in results if not result.passed}
    outcome = GateOutcome(
        passed=failed <= gate.waived,
        accepted=bool(failed) and failed <= gate.waived,
        checks=_worth_showing(results),
        seconds=time.perf_counter() - started,
    )
    return Verdict(outcome, validator.validations)


def _worth_showing(results: list[CheckResult]) -> list[CheckResult]:
    """Every failure, and of a check that was made for many predicates, the one that came closest to its limit."""
    highest = {result.name: result for result in sorted(results, key=lambda result: result.observed)}
    return [result for result in results if not result.passed or result is highest[result.name]]
