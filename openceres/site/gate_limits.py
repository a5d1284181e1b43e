"""The `gates:` section of a site file: every check's limit, and the words in which a failed one is explained."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

_A_BUG = "This is a fault in OpenCeres. Please report it, with the run's files."
SEE_VALUE = "Open that page: the site may be at fault, or the value may be read from the wrong place."


def _limit(default: float | None, measures: str, advice: str, most: float | None = None) -> Any:
    return Field(default, ge=0, le=most, title=measures, description=advice)


def _share(default: float | None, measures: str, advice: str) -> Any:
    return _limit(default, measures, advice, most=1)


class GateLimits(BaseModel):
    """`min_x` and `max_x` bound the measure `x` that a gate takes. Null turns a check off."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    min_pages: float | None = _limit(1, "pages read", "Check the source, and why its pages were skipped.")
    max_failed_share: float | None = _share(
        0.5, "share of pages that could not be fetched or read", "Look at the failed pages, and run again later."
    )
    max_same_body_share: float | None = _share(
        0.5,
        "share of pages with one and the same body",
        "Open the site: it may be serving a maintenance page, a login or a bot wall.",
    )
    min_pages_ratio: float | None = _limit(
        0.6, "pages read, as a share of the last good run's", "Check that the source is complete and reachable."
    )
    min_rendered_share: float | None = _share(
        0.5, "share of the chosen pages that the browser rendered", "Check that Chromium starts and has memory enough."
    )
    min_candidates_per_page: float | None = _limit(
        0.1, "candidate pairs per sample page", "Check that the stored pages hold text, and not only scripts."
    )
    max_candidates_per_field: float | None = _limit(
        100, "candidate pairs per text field", "Exclude very large index pages from the crawl."
    )
    min_topics: float | None = _limit(
        1, "sample pages with a known topic", "Check that the pages have headings, or that the seeds name their topics."
    )
    min_seed_labels: float | None = _limit(
        1,
        "pairs labelled from seeds or layout",
        "Check that the pages show labelled facts, or give seeds that overlap the site.",
    )
    min_labels: float | None = _limit(1, "labels after propagation", "Give seeds that overlap the site, or more pages.")
    max_labelled_share: float | None = _share(
        0.9, "share of text fields labelled as values", "Check the seeds for wrong facts."
    )
    min_agreement: float | None = _share(
        0.3,
        "share of the known facts on withheld pages that the model found",
        "Check that the pages share templates, or give more pages or seeds.",
    )
    max_boilerplate_share: float | None = _share(
        0.1,
        "share of the template's own links and headings that the model gave as values on withheld pages",
        "Check that the pages are about different things, or give more pages or seeds.",
    )
    min_triples: float | None = _limit(
        1, "triples extracted", "Open a stored page: it may be an error page, or show no labelled facts."
    )
    max_unread_share: float | None = _share(
        0.2, "share of pages on which extraction failed", "Look at the failed pages and their reasons."
    )
    min_triples_per_page_ratio: float | None = _limit(
        0.6,
        "triples per page, as a share of the last good run's",
        "Open the site: it may be serving a maintenance page or a bot wall.",
    )
    max_emptied_share: float | None = _share(
        0.25,
        "share of pages that had facts and now have none",
        "Open those pages: they may be error pages or a bot wall.",
    )
    max_fill_drop: float | None = _share(
        0.5,
        "share of its fill rate that a common predicate lost",
        "Check whether the site removed or renamed the field.",
    )
    max_taught_loss: float | None = _share(
        0.5,
        "share of its pages on which a taught field is not found",
        "Open one of those pages, and teach the field again or fix its selector.",
    )
    max_retired_share: float | None = _share(
        0.6, "share of the re-read pages' facts that would retire", "Compare the added and retired facts in the report."
    )
    min_reproduced_share: float | None = _share(
        0.98,
        "share of the published facts still on the pages that the wrapper gives again",
        "Open that page: the site may have been redesigned. `openceres teach` can show where a field is now.",
    )
    max_subject_change: float | None = _share(
        0.1, "share of subjects that changed", "Open that page: a banner may have taken the place of its heading."
    )
    max_template_code_share: float | None = _share(
        0.01, "share of a predicate's values that are template code", "Open that page: the site may be broken."
    )
    max_type_change: float | None = _share(0.1, "share of a predicate's values that changed type or unit", SEE_VALUE)
    max_variety_drop: float | None = _share(0.25, "share of a predicate's values that became the same", SEE_VALUE)
    max_range_change: float | None = _share(0.05, "share of a predicate's values that left their range", SEE_VALUE)
    max_shifted_share: float | None = _share(
        0.1,
        "share of a predicate's values that stood under another label",
        "Open that page: its values may have slipped by a row.",
    )
    max_swapped_share: float | None = _share(
        0.5,
        "share of a predicate's values that belonged to another subject",
        "Open both pages: the site may have mixed up its data.",
    )
    min_items_per_page: float | None = _limit(
        1.5, "items per list page", "Check the list selectors, or set `kind: detail`."
    )
    min_named_share: float | None = _share(0.8, "share of items with a name", "Set a selector for the product name.")
    min_linked_share: float | None = _share(
        0.1, "share of items with a purchase link", "Set a selector for the purchase link."
    )


class Consent(BaseModel):
    """What accepting promises. No site file changes it, and no earlier acceptance waives it."""

    max_unshown_facts: float = _limit(
        0, "facts that differ from what the accepted run showed", "Look at this run's facts, and accept it in turn."
    )


class Invariants(BaseModel):
    """Checks of OpenCeres itself. No site file changes them, and no operator can accept their failure."""

    max_duplicate_triples: float = _limit(0, "triples that repeat an id", _A_BUG)
    max_incomplete_triples: float = _limit(0, "triples that lack a required column", _A_BUG)
    max_version_mismatches: float = _limit(0, "facts that differ between extraction and the new version", _A_BUG)
    max_kb_mismatches: float = _limit(
        0, "facts that differ between the new version and kb.duckdb", "Delete kb.duckdb, and run again to rebuild it."
    )
