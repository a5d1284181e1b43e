"""The facts of a run that was held before its extract stage, so that the operator sees what accepting would do."""

from collections.abc import Callable

from openceres.pipeline.run import Run
from openceres.store.runs import LEARNING_STAGES, StageOutcome


def preview(held: Run, stage_function: Callable[[str], Callable[[Run], StageOutcome]]) -> StageOutcome:
    """Writes the extract stage's file, past all gates and on a copy of the record.

    The site is learned if accepting would learn it, but with no browser, since a gate's task has no slot for one.
    """
    run = Run(held.home, held.site, held.record.model_copy(deep=True), is_preview=True)
    for stage in LEARNING_STAGES:
        if stage not in run.record.stages:
            run.record.stages[stage] = stage_function(stage)(run)
        if run.record.stages[stage].skipped:
            break
    return stage_function("extract")(run)
