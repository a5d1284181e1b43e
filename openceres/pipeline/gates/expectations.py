"""Running suites in Great Expectations. Importing this takes seconds."""

import gc
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from openceres.errors import OpenCeresError
from openceres.pipeline.gates.checks import Check
from openceres.store.database import Connection

BATCH_ROWS = 50_000


class Rule:
    """One expectation of rows: its class, less the leading `ExpectColumn`, and its arguments."""

    def __init__(self, kind: str, **arguments: object) -> None:
        self.kind = f"ExpectColumn{kind}"
        self.arguments = arguments


@dataclass
class Tally:
    """How the rows of all batches met one rule. `example` is the first that did not."""

    rows: int = 0
    unexpected: int = 0
    example: dict[str, Any] | None = None


class Validator:
    """Great Expectations cannot query DuckDB, and a stage's rows need not fit in memory, so it gets them in batches."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        self.validations: list[dict[str, Any]] = []

    def tally(self, suite: str, rules: Mapping[str, Rule], query: str, *parameters: object) -> dict[str, Tally]:
        tallies = {name: Tally() for name in rules}
        for batch in self.db.sql(query, params=parameters).to_arrow_reader(BATCH_ROWS):
            for name, found in self._validate(suite, rules, batch.to_pandas(), listed=3).items():
                tally = tallies[name]
                tally.rows += found["element_count"]
                tally.unexpected += found["unexpected_count"]
                if found["unexpected_count"] and not tally.example:
                    [tally.example] = batch.take(found["partial_unexpected_index_list"][:1]).to_pylist()
            if len(batch) == BATCH_ROWS:
                # The library's objects refer to each other, and would keep every batch alive.
                gc.collect()
        return tallies

    def failures(self, suite: str, checks: Sequence[Check]) -> set[int]:
        """The places of the checks whose measure is beyond its limit."""
        if not checks:
            return set()
        # A check with evidence has a limit of its own, so it cannot share a column with the others of its name.
        columns = [(f"{c.name}: {c.predicate} at {c.most:g}" if c.by_evidence else c.name, c) for c in checks]
        rules = {
            name: Rule("ValuesToBeBetween", column=name, min_value=c.least, max_value=c.most) for name, c in columns
        }
        frame = pd.DataFrame([{name: check.observed} for name, check in columns])
        results = self._validate(suite, rules, frame, listed=len(checks)).values()
        return {place for found in results for place in found["partial_unexpected_index_list"]}

    def _validate(self, suite: str, rules: Mapping[str, Rule], frame: pd.DataFrame, listed: int) -> dict[str, Any]:
        expectations = [
            getattr(gx.expectations, rule.kind)(**rule.arguments, meta={"check": name}) for name, rule in rules.items()
        ]
        batch = _batch_definition().get_batch({"dataframe": frame})
        form = {"result_format": "SUMMARY", "partial_unexpected_count": listed}
        validation = batch.validate(gx.ExpectationSuite(suite, expectations), result_format=form)
        self.validations.append(validation.to_json_dict())
        found = {}
        for result in validation.results:
            name = result.expectation_config.meta["check"]
            # An error inside the library would otherwise look like a failed check.
            if "unexpected_count" not in result.result:
                raise OpenCeresError(f"Great Expectations could not check {name} of {suite}: {result.exception_info}")
            found[name] = result.result
        return found


@cache
def _batch_definition() -> Any:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("stage").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("batch")
