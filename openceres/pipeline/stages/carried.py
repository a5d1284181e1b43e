"""Facts whose extractor is gone. Today's may cut their values differently, which would change their ids."""

from openceres._wording import count
from openceres.pipeline.run import Run
from openceres.site.file import make_site
from openceres.store.database import Connection, run_script, scalar
from openceres.store.model import StoredModel
from openceres.store.runs import list_runs

_SHAPING_FACTS = {"kind", "method", "threshold", "predicates", "fields", "subject"}
_ANY_LEFT = "SELECT EXISTS (FROM old_pages WHERE kind = 'detail' AND recipe IS NULL)"


def carry_facts(run: Run, db: Connection, model: StoredModel | None) -> list[str]:
    """Takes them over for unchanged pages, until the operator asks for something else. Gives the notices."""
    if not scalar(db, _ANY_LEFT) or _asks_for_other_facts(run):
        return []
    run_script(db, "stages/extract_carry", model=model and model.id)
    if not (pages := scalar(db, "SELECT count(*) FROM carried_pages")):
        return []
    return [
        f"The facts of {count(pages, 'unchanged page')} are still those of the earlier release. To extract them anew, "
        f"try `openceres run --site {run.site.name} --reextract --dry-run`, and then without --dry-run."
    ]


def _asks_for_other_facts(run: Run) -> bool:
    if (
        run.options.relearn
        or run.options.reextract
        or (run.base_model and run.base_model.inputs != run.learning_inputs)
    ):
        return True
    runs = list_runs(run.store, run.site.name)
    held = next((record for record in runs if record.status == "held"), None) if run.options.accept_held else None
    if held and (held.options.relearn or held.options.reextract):
        return True
    last = next((record for record in runs if record.status in ("published", "unchanged")), None)
    before = make_site(run.site.name, last.settings) if last else run.site
    return any(getattr(before, key) != getattr(run.site, key) for key in _SHAPING_FACTS)
