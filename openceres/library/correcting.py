"""Applies what a site file says to a wrapper's facts. It imports pydantic, so other wrappers do without it."""

from openceres.extract.evidence.correcting import Corrector
from openceres.library.file import Corrections
from openceres.page.fact import Fact
from openceres.pipeline.predicate_rules import Rules, is_wanted
from openceres.site.page_types import PageTypeRules
from openceres.site.settings import ExtractSwitches, PredicateRules


class SiteRules:
    def __init__(self, corrections: Corrections) -> None:
        self._switches = ExtractSwitches.model_validate(corrections.extract)
        self.page_types = PageTypeRules(rename=corrections.type_names)
        self.naming = Rules(PredicateRules.model_validate(corrections.predicates), corrections.labels)
        self.corrector = Corrector(corrections.taught, self.naming.predicate) if corrections.taught else None

    def is_wanted(self, fact: Fact) -> bool:
        return is_wanted(fact, self._switches)
