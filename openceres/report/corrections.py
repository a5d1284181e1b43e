"""What a correction would touch, and what a person still has to do about one."""

from contextlib import suppress
from dataclasses import dataclass

from openceres.errors import InputError
from openceres.pipeline.predicate_rules import Place, Rules
from openceres.pipeline.proposals import drop_rule
from openceres.report.inspection import RunView
from openceres.report.paging import Row
from openceres.site.corrections import pending_corrections, to_paste
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.site.settings import PredicateRules
from openceres.store.database import dicts

_EXAMPLES = 8


@dataclass(frozen=True)
class Affected:
    """The facts of a label, in one `section` or with one `value` where those are given."""

    section: str
    value: str
    facts: int
    pages: int
    examples: list[Row]


def affected_facts(run: RunView, label: str, section: str, value: str) -> Affected:
    facts, pages, examples = 0, set(), list[Row]()
    if run.record.has_file("extract"):
        with run.connect("extract") as db:
            labels = [own for (own,) in db.execute("SELECT DISTINCT label FROM facts").fetchall()]
            rules = Rules(PredicateRules.model_validate({"drop": [drop_rule(label, section, value)]}), labels)
            query = "SELECT id, page, subject, predicate, section, object, label FROM facts"
            query += " WHERE list_contains(?::TEXT[], label)"
            for row in dicts(db, f"{query} ORDER BY page, position", [sorted(rules.labels)]):
                if rules.drops(row["label"], row["object"], Place(row["section"] or ())):
                    facts += 1
                    pages.add(row["page"])
                    examples += [row] if facts <= _EXAMPLES else []
    return Affected(section, value, facts, len(pages), examples)


def yaml_to_paste(home: Home, site: str) -> str | None:
    """The corrections that some copy of the site's file lacks."""
    with suppress(InputError):
        if shared := pending_corrections(home, settings := load_site(home, site)):
            return to_paste(settings, shared.sections)
    return None
