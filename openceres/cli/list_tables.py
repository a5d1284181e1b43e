"""The tables of `openceres evaluate lists`, laid out like Tables 7 to 9 of the PLAtE paper."""

from collections.abc import Sequence
from dataclasses import astuple

from openceres._logs import harmless
from openceres.cli.terminal import print_table
from openceres.evaluation.systems.list_systems import Result
from openceres.extract.roundups.items import LabelledPage

_ITEM_SCORES = ("items", "name", "bare_name", "review", "link", "attributes", "false_list_pages")


def print_results(results: Sequence[Result], pages: Sequence[LabelledPage]) -> None:
    lists = [page for page in pages if page.items]
    print(
        f"List pages: {len(lists):,}, sites: {len({page.site for page in lists}):,}, "
        f"items: {sum(len(page.items) for page in lists):,}, other pages: {len(pages) - len(lists):,}"
    )
    print("\nSegmentation, by text node")
    print_table(
        ("System", "Label", "P", "R", "F1", "ARI", "NMI"),
        [
            [result.system, label, *_figures(*astuple(score), result.nodes.ari, result.nodes.nmi)]
            for result in results
            for label, score in (("begin", result.nodes.begin), ("begin and other", result.nodes.segmentation))
        ],
    )
    print("\nAttributes, by text node")
    print_table(
        ("System", "Attribute", "P", "R", "F1"),
        [
            [result.system, attribute, *_figures(*astuple(score))]
            for result in results
            for attribute, score in {**result.nodes.by_attribute, "all": result.nodes.attributes}.items()
        ],
    )
    print("\nItems, F1 per page")
    extractors = [result for result in results if result.items]
    print_table(
        ("Score", *(result.system for result in extractors)),
        [[name, *_figures(*(result.items.get(name) for result in extractors))] for name in _ITEM_SCORES],
    )
    for result in extractors:
        if result.false_lists:
            print(f"\nTaken for lists ({result.system}):", *map(harmless, result.false_lists), sep="\n  ")


def _figures(*values: float | None) -> list[str]:
    return ["" if value is None else f"{value:.3f}" for value in values]
