"""Running a gate's suite in Great Expectations. Importing this takes seconds."""

import os
from collections.abc import Mapping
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
from great_expectations.expectations.core.expect_column_values_to_be_between import ExpectColumnValuesToBeBetween

from openceres.errors import OpenCeresError


def validate(stage: str, observed: Mapping[str, float], limits: Mapping[str, float]) -> dict[str, bool]:
    """Whether each check holds. Both mappings go by the check's name, which starts with `min_` or `max_`.

    The suite runs on measures and not on rows, because Great Expectations cannot query DuckDB, and a stage's rows
    need not fit in memory.
    """
    batch = _batch_definition().get_batch({"dataframe": pd.DataFrame([observed])})
    suite = gx.ExpectationSuite(stage, [_expectation(name, limit) for name, limit in limits.items()])
    verdicts = {}
    for result in batch.validate(suite).results:
        name = result.expectation_config.kwargs["column"]
        # An error inside the library would otherwise look like a failed check.
        if "unexpected_count" not in result.result:
            raise OpenCeresError(f"Great Expectations could not check {name}: {result.exception_info}")
        verdicts[name] = bool(result.success)
    return verdicts


def _expectation(name: str, limit: float) -> ExpectColumnValuesToBeBetween:
    if name.startswith("min_"):
        return ExpectColumnValuesToBeBetween(column=name, min_value=limit)
    return ExpectColumnValuesToBeBetween(column=name, max_value=limit)


@cache
def _batch_definition() -> Any:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("stage").add_dataframe_asset("measures")
    return asset.add_batch_definition_whole_dataframe("all")
