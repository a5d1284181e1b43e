"""The facts of a run that was held before its extract stage, so that the operator sees what accepting would do."""

from collections.abc import Callable

from openceres.pipeline.run import Run
from openceres.store.runs import LEARNING_STAGES, StageOutcome


def preview(held: Run, stage_function: Callable[[str], Callable[[Run], StageOutcome]]) -> StageOutcome:
    """Writes the extract stage's file, past all gates and on a copy of the record.

    A stored model is used as it is. Without one the site is learned, but with no browser: a gate's task has no place
    in the browser pool.
    """
    record = held.record.model_copy(deep=True)
    run = Run(held.home, held.site, record)
    if run.model() is None:
        run = Run(held.home, held.site.model_copy(update={"render": False}), record)
        for stage in LEARNING_STAGES:
            if stage not in record.stages:
                record.stages[stage] = stage_function(stage)(run)
            if record.stages[stage].skipped:
                break
    return stage_function("extract")(run)
