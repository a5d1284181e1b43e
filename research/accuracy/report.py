"""The tables that `make accuracy` prints."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from openceres.cli.terminal import print_table
from research.accuracy.errors import FAILED
from research.accuracy.running import SiteResult

MEASURES = {
    "precision": "Labelled facts: precision",
    "recall": "Labelled facts: recall",
    "f1": "Labelled facts: F1",
    "uncut_f1": "Labelled facts: F1, wherever values are cut",
    "sure": "Labelled facts: right at confidence 0.9",
    "likely": "Labelled facts: right at 0.7 to 0.9",
    "doubtful": "Labelled facts: right at 0.5 to 0.7",
    "subject": "Subjects",
    "bare_f1": "Bare values: F1",
    "bare_named": "Bare values: found with the right relation",
    "records_f1": "Records: F1",
    "columns": "Records: cells under the right header",
    "items": "Listings: F1 of items",
    "url": "Listings: links",
    "price": "Listings: prices",
    "values": "Listings: other values",
}
_GROUPS_SHOWN, _SITES_SHOWN = 24, 3


def mean_of(results: Sequence[SiteResult], measure: str) -> float | None:
    """Over the sites that have it."""
    return fmean(scores) if (scores := _scores(results, measure)) else None


def print_scores(results: Sequence[SiteResult]) -> None:
    parts = [[own for own in results if own.site.is_sealed == is_sealed] for is_sealed in (False, True)]
    rows = []
    for measure, title in MEASURES.items():
        cells = [f"{fmean(own):.3f} ({len(own)})" if (own := _scores(part, measure)) else "" for part in parts]
        rows += [[title, *cells]] if any(cells) else []
    for measure, title in (("f1", "Detail sites"), ("items", "Listing sites")):
        failed = [sum(score < FAILED for score in _scores(part, measure)) for part in parts]
        rows.append([f"{title} under {FAILED}", *map(str, failed)])
    rows.append(["Runs held by a gate, which score 0", *(str(sum(own.is_held for own in part)) for part in parts)])
    print_table(["Mean over sites (sites)", "Open, cross-validated", "Sealed"], rows)


def print_means(results: Sequence[SiteResult]) -> None:
    measures = MEASURES | {"fits": "Pages that pass every guard", "refused": "Answers that were refused"}
    rows = [
        [title, f"{fmean(own):.3f}", str(len(own))]
        for name, title in measures.items()
        if (own := _scores(results, name))
    ]
    print_table(["Mean over sites", "Score", "Sites"], rows)


def print_open_sites(results: Sequence[SiteResult]) -> None:
    shown = ("f1", "sure", "subject", "bare_f1", "records_f1", "items")
    rows = [
        [own.site.name, *(f"{own.scores[name]:.2f}" if name in own.scores else "" for name in shown)]
        for own in results
        if not own.site.is_sealed
    ]
    print_table(["Open site", *shown], rows)


def print_errors(results: Sequence[SiteResult]) -> None:
    """A group's size is the number of whole sites' worth that it costs."""
    groups: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    examples: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for result in results:
        for error in result.errors:
            groups[error.group][result.site.name] += error.weight
            examples[error.group, result.site.name][error.example] += 1
    for group, sites in sorted(groups.items(), key=lambda pair: -sum(pair[1].values()))[:_GROUPS_SHOWN]:
        print(f"\n{sum(sites.values()):5.1f}  {group}, on {len(sites)} sites")
        for site in sorted(sites, key=lambda site: -sites[site])[:_SITES_SHOWN]:
            [(example, _)] = examples[group, site].most_common(1)
            print(f"       {sites[site]:.2f} {site}", repr(example) if example else "")


def _scores(results: Sequence[SiteResult], measure: str) -> list[float]:
    return [own.scores[measure] for own in results if measure in own.scores]
