"""Airflow's command line, after importing what a site's tasks need.

LocalExecutor and Celery fork their tasks, which so inherit these modules. A gate would spend seconds on them.
"""

import gc
import logging
from importlib import import_module

_MODULES = (
    "orchestration.dags",
    "pipeline.gates.judging",
    *(f"pipeline.stages.{name}" for name in ("crawl", "render", "learning", "extract", "publish")),
)

if __name__ == "__main__":
    from airflow.__main__ import main

    # It logs hundreds of lines about its own import.
    logging.getLogger("great_expectations").setLevel(logging.WARNING)
    for module in _MODULES:
        import_module(f"openceres.{module}")
    gc.freeze()
    main()  # type: ignore[no-untyped-call]
