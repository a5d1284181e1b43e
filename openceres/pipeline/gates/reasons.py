"""Why a run is held, in sentences that need no knowledge of the checks."""

from typing import NamedTuple

from openceres.store.runs import CheckResult, RunRecord

# A check that is not named here says its detail, which is a sentence of its own, or else what it measures.
_SENTENCES = {
    "min_pages": "only {number} of the {limit} pages that the site needs were read",
    "max_failed_share": "{detail}",
    "max_same_body_share": "{detail} are one and the same page",
    "min_pages_ratio": "far fewer pages were read than in the last good run: {detail}",
    "min_rendered_share": "the browser could lay out only {share} of the sample",
    "min_candidates_per_page": "the pages show next to no text that could be a label and its value",
    "max_candidates_per_field": "the pages are too tangled to learn from",
    "min_topics": "too few pages have a subject that could be found",
    "min_seed_labels": "the pages show too few facts to start learning from",
    "min_labels": "the pages show too few facts to learn from",
    "max_labelled_share": "{share} of all text was taken for facts",
    "min_agreement": "the new model found only {share} of the facts that it was tried on",
    "min_triples": "only {number} facts were found, {detail}",
    "max_unread_share": "extraction failed on {share} of the pages, such as {detail}",
    "min_triples_per_page_ratio": "a page gives far fewer facts than in the last good run: {detail}",
    "max_emptied_share": "all facts are gone from {detail}",
    "max_taught_loss": "{detail}",
    "max_retired_share": "{detail} would retire",
    "max_subject_change": "the subject changed on {detail}",
    "max_unshown_facts": "accepting would have published other facts than were shown: {number} differ",
    "min_items_per_page": "the list pages hold only {number} items each",
    "min_named_share": "only {share} of the items have a name",
    "min_linked_share": "only {share} of the items have a purchase link",
}
_NOTHING = {"min_pages": "no page was read", "min_triples": "no fact was found"}
# A failure on the left explains those on the right.
_EXPLAINS = {
    "max_failed_share": {"min_pages", "min_pages_ratio"},
    "min_triples": {"max_emptied_share", "min_triples_per_page_ratio", "max_fill_drop", "max_retired_share"},
    "max_emptied_share": {"min_triples_per_page_ratio", "max_fill_drop", "max_retired_share"},
    "max_taught_loss": {"max_fill_drop", "max_subject_change", "max_retired_share", "min_triples_per_page_ratio"},
    "max_subject_change": {"max_retired_share"},
    "max_fill_drop": {"min_triples_per_page_ratio", "max_retired_share"},
    "max_template_code_share": {"max_type_change", "max_variety_drop", "max_range_change"},
    "max_shifted_share": {"max_type_change", "max_range_change", "max_retired_share"},
}


class Reason(NamedTuple):
    sentence: str
    advice: str


def reasons_for_hold(record: RunRecord) -> list[Reason]:
    """One for each cause. A check that failed only because another did is left out."""
    checks = [check for gate in record.gates.values() if not gate.passed for check in gate.checks]
    failed = [check for check in checks if not check.passed and check.key not in record.waived]
    causes = [check for check in failed if not any(_explains(other, check) for other in failed)]
    return [Reason(_sentence(check), check.advice) for check in causes]


def _explains(cause: CheckResult, check: CheckResult) -> bool:
    same_predicate = None in (cause.predicate, check.predicate) or cause.predicate == check.predicate
    return same_predicate and check.name in _EXPLAINS.get(cause.name, ())


def _sentence(check: CheckResult) -> str:
    number = f"{check.observed:,.0f}" if check.observed.is_integer() else f"{check.observed:.3g}"
    if not check.observed and check.name in _NOTHING:
        sentence = _NOTHING[check.name]
    elif check.name in _SENTENCES:
        values = {"number": number, "share": f"{check.observed:.0%}", "limit": check.expected.rpartition(" ")[2]}
        sentence = _SENTENCES[check.name].format(detail=check.detail, **values)
    elif check.predicate and check.detail and check.detail.startswith('"'):
        sentence = check.detail
    else:
        detail = f" ({check.detail})" if check.detail else ""
        sentence = f"{check.measures} is {number}, and should be {check.expected}{detail}"
    return f"{sentence[0].upper()}{sentence[1:]}."
