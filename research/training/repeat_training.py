"""Trains the networks that find listings, their items' names, and records."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from openceres.extract.learn.network import FeatureTable
from openceres.extract.listings.names import describe_columns
from openceres.extract.method import SamplePage
from openceres.extract.repeats.cells import Row
from openceres.extract.repeats.discovery import Repeat
from openceres.extract.repeats.networks import RepeatNetworks
from openceres.extract.repeats.survey import Survey
from openceres.extract.template.sample import AlignedSample
from openceres.page.text import match_key
from research.datasets.repeats import KnownPage, KnownSample
from research.training.fitting import Examples, Recipe, fit_network
from research.training.synthetic.repeats import made_up_sample

LISTINGS = Recipe(
    units=12,
    dropout=0.2,
    decay=2e-3,
    true_weight=2,
    rising="""rows pieces_share text_share prices_share headings_share varying_share of_largest under_top declares_list
        paged counted sortable title_lists name_plural in_results in_card in_main linked distinct_links alike_links
        repeated_link most_variety priced wares pictured titled regularity varying_columns""",
    falling="""few_rows pieces_before text_before prose_before labels_before prices_before headings_before
        varying_before text_after prose_after labels_after varying_after above_top holds_top heading_others
        heading_topic names_topic pieces_lead text_lead hidden declares_article declares_thing in_chrome in_overlay
        in_aside in_filter in_others in_slider in_voices in_facts one_cell unevenness nested opens_with_label
        many_prices questions many_titles constant_rows constant_first""",
)
RECORDS = Recipe(
    units=12,
    dropout=0.3,
    decay=1e-2,
    true_weight=2,
    rising="""is_table heading_topic in_voices in_data in_main regularity varying_columns variety most_variety dated
        with_figure figures uneven_pages changes signed_prose""",
    falling="""above_top holds_top heading_others links_like_page names_topic hidden in_chrome in_overlay in_aside
        in_filter in_others in_facts one_cell unevenness nested opens_with_label questions many_titles constant_rows
        constant_labels constant_cells led_by_heading runs_into_text controls wares""",
)
NAMES = Recipe(
    units=8,
    steps=800,
    dropout=0.15,
    rising="""fill distinct letters heading bold named header_names own_link main_link in_address like_picture
        first_wordy first_linked capital""",
    falling="""commonest picture digits money prose sentence minor action labelled later_of_kind position shared_start
        heading_behind named_behind in_address_behind like_picture_behind distinct_behind own_link_behind
        header_names_behind""",
)

# What the rest of a page is like tells a listing. For records it only lets the network learn the sites by heart.
_OF_THE_PAGE = re.compile(
    r"declares_.*|name_.*|.*_before|.*_after|paged|counted|sortable|title_lists|has_top|several_.*"
)
_MADE_UP_SITES = 300
_JUDGED_ROWS = 60
# A repeat that covers the right rows, but less of each than another does.
_SECOND_BEST = 0.3


class RepeatExamples(NamedTuple):
    listings: list[Examples]
    names: list[Examples]
    records: list[Examples]


def train_repeat_networks(samples: Sequence[KnownSample]) -> RepeatNetworks:
    made_up = map(made_up_sample, range(_MADE_UP_SITES))
    return fit_repeat_networks([repeat_examples(*survey_of(own), own.weight) for own in (*samples, *made_up)])


def fit_repeat_networks(examples: Sequence[RepeatExamples]) -> RepeatNetworks:
    return RepeatNetworks(
        fit_network([part for own in examples for part in own.listings], LISTINGS),
        fit_network([part for own in examples for part in own.names], NAMES),
        fit_network([_of_the_rows(part) for own in examples for part in own.records], RECORDS),
    )


def _of_the_rows(examples: Examples) -> Examples:
    names, rows = examples.table
    kept = [at for at, name in enumerate(names) if not _OF_THE_PAGE.fullmatch(name)]
    return examples._replace(table=FeatureTable([names[at] for at in kept], rows[:, kept]))


def survey_of(sample: KnownSample) -> tuple[Survey, list[KnownPage]]:
    known = sorted((read() for read in sample.read), key=lambda own: own.page.name)
    return Survey(AlignedSample([SamplePage(own.page) for own in known])), known


def repeat_examples(survey: Survey, known: Sequence[KnownPage], weight: float) -> RepeatExamples:
    found = RepeatExamples([], [], [])
    if (repeats := survey.by_page) and all(own.items is not None for own in known):
        names = [[match_key(name) for name in own.items or ()] for own in known]
        shares = [_share_right(repeat, lambda page, rows: _named(rows, names[page])) for repeat in repeats]
        targets = _best_of_rivals(repeats, shares)
        found.listings.append(_weighted(survey.describe(repeats), repeats, targets, weight))
        every_name = {name for own in names for name in own}
        for repeat, target in zip(repeats, targets, strict=True):
            if target > 0.5:
                found.names.append(_name_examples(repeat, every_name, weight))
    if (repeats := survey.by_heading) and all(own.records is not None for own in known):
        words = [list(map(_words, own.records or ())) for own in known]
        shares = [_share_right(repeat, lambda page, rows: _recorded(rows, words[page])) for repeat in repeats]
        found.records.append(_weighted(survey.describe(repeats), repeats, _best_of_rivals(repeats, shares), weight))
    return found


def _share_right(repeat: Repeat, count_right: Callable[[int, list[Row]], float]) -> float:
    rows = {page: [row for own in blocks for row in own.rows][:_JUDGED_ROWS] for page, blocks in repeat.blocks.items()}
    return sum(count_right(page, own) for page, own in rows.items()) / sum(map(len, rows.values()))


def _named(rows: Sequence[Row], names: Sequence[str]) -> float:
    """A row that holds several items is no item."""
    unclaimed, right = Counter(names), 0
    for row in rows:
        held = {name for cell in row.cells if (name := _name_among(cell.text, unclaimed))}
        if len(held) == 1 and unclaimed[own := held.pop()] > 0:
            unclaimed[own] -= 1
            right += 1
    return right


def _name_among(text: str, names: Counter[str] | set[str]) -> str | None:
    if (key := match_key(text)) in names:
        return key
    alike = (name for name in names if name in key or key in name) if len(key) > 5 else ()
    return next((name for name in alike if min(len(name), len(key)) >= 0.7 * max(len(name), len(key))), None)


def _recorded(rows: Sequence[Row], records: Sequence[Counter[str]]) -> float:
    right = 0.0
    for row in rows if records else ():
        words = _words(" ".join(cell.text for cell in row.cells if not cell.is_picture))
        best = max(2 * (words & other).total() / (words.total() + other.total() + 0.01) for other in records)
        right += 1 if best >= 0.7 else 0.7 * (best >= 0.5)
    return right


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.casefold()))


def _best_of_rivals(repeats: Sequence[Repeat], shares: Sequence[float]) -> list[float]:
    """Of several repeats over the same rows, the one that is right about the most text."""
    targets = [min(1, max(0, (share - 0.3) / 0.5)) for share in shares]
    covered = {at: repeats[at].covered() for at, target in enumerate(targets) if target}
    taken: set[tuple[int, int]] = set()
    for at in sorted(covered, key=lambda at: -len(covered[at]) * shares[at] ** 3):
        if 2 * len(covered[at] & taken) > len(covered[at]):
            targets[at] *= _SECOND_BEST
        else:
            taken |= covered[at]
    return targets


def _weighted(table: FeatureTable, repeats: Sequence[Repeat], targets: Sequence[float], weight: float) -> Examples:
    """A repeat counts by the root of its rows, and a sample's true ones together as much as its false ones."""
    truth = np.array(targets, float)
    sizes = np.sqrt([len(repeat.rows) for repeat in repeats])
    is_true = truth > 0.5
    totals = np.where(is_true, sizes[is_true].sum(), sizes[~is_true].sum() + 10)
    return Examples(table, truth, weight * sizes / totals)


def _name_examples(repeat: Repeat, names: set[str], weight: float) -> Examples:
    keys, table = describe_columns(repeat)
    columns = [repeat.columns[key][:_JUDGED_ROWS] for key in keys]
    shares = np.array([np.mean([_name_among(cell.text, names) is not None for cell in cells]) for cells in columns])
    # A picture's description may repeat the name, but the name is the text that is shown.
    shares *= [0.5 if cells[0].is_picture else 1 for cells in columns]
    targets = (shares >= max(0.3, 0.9 * shares.max())).astype(float)
    return Examples(table, targets, weight * np.where(targets, 1, 2 / len(keys)))
