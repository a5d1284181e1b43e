"""Trains the network that judges bare slots."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from openceres.evaluation.datasets.gold import score_key
from openceres.extract.bare.features import KINDS
from openceres.extract.bare.learning import BareSample
from openceres.extract.bare.slots import MANY_VALUED
from openceres.extract.learn.network import Network
from openceres.extract.learn.prior import shipped_prior
from openceres.extract.learn.subject import learn_subject
from openceres.extract.method import SamplePage
from openceres.extract.template.sample import AlignedSample
from openceres.page.document import parse_page
from research.datasets.bare import BareGold, BareSite
from research.training.bare_examples import bare_examples
from research.training.fitting import Examples, Recipe, fit_network
from research.training.synthetic.bare_sites import made_up_bare_site

_MADE_UP_SITES, _MADE_UP_WEIGHT = 150, 0.15
# Articles are many, and teach little but what is no value.
_ARTICLE_WEIGHT, _ONE_PAGE_WEIGHT = 0.15, 0.3
_ECHO_MARGIN = 0.5

RECIPE = Recipe(
    networks=4,
    units=24,
    steps=1500,
    dropout=0.1,
    decay=5e-4,
    true_weight=2,
    rising="""first_prose former_above_its_neighbour among_facts near_subject whole_line
        coverage variety former in_subject nearest near_buying cue cue_of_other cue_current plain label_of_kind
        in_address prose_long_pieces prose_sentences prose_names_subject list_from_home list_to_subject list_separated
        picture_named picture_file_named picture_large picture_photo picture_enlarges""",
    falling="""leads_to_subject trail_after_subject odd_near_buying nothing_to_buy prose_is_short
        prose_opens_short text_passed prose_passed always_sold_out stock_disputed role_action
        absence constant rank hidden former_as_price current_as_former after_subject before_subject common_size
        steps_up headings_passed nearer position role_chrome role_others role_voices cue_side cue_small has_a_kind alike
        label_of_another after_colon rest_of_line linked in_control in_card surplus is_subject site_wide furniture
        prose_links prose_headings prose_labels prose_controls prose_goes_on prose_has_values
        price_above_its_neighbour uneven list_unlinked list_is_partial
        picture_small picture_of_site picture_links""",
)


def site_examples(site: BareSite) -> Iterator[Examples]:
    """Also from one page alone. Loose pages of one publisher need not share a template, so each stands alone."""
    pages = [SamplePage(parse_page(path.read_bytes(), path.name)) for path in site.pages]
    gold = {path.name: own for path, own in site.pages.items()}
    if site.group in ("articles", "shops"):
        weight = (_ARTICLE_WEIGHT if site.group == "articles" else 1) / len(pages[:2])
        yield from (_examples([page], gold, weight) for page in pages[:2])
    else:
        yield _examples(pages, gold, 1)
        if len(pages) > 1:
            yield _examples(pages[:1], gold, _ONE_PAGE_WEIGHT)


def made_up_examples() -> list[Examples]:
    return [_examples(*made_up_bare_site(seed), _MADE_UP_WEIGHT) for seed in range(_MADE_UP_SITES)]


def fit_bare_network(parts: Sequence[Examples]) -> Network:
    """A page shows its price again in a carousel or a basket. A first fit tells which showing is the main one."""
    parts = [part for part in parts if len(part.targets)]
    first = fit_network(parts, replace(RECIPE, networks=1))
    return fit_network([_without_echoes(part, first) for part in parts], RECIPE)


def _without_echoes(part: Examples, network: Network) -> Examples:
    odds, weights = network.log_odds(part.table), part.weights.copy()
    for kind in set(KINDS) - MANY_VALUED:
        right = (part.targets > 0.4) & (part.table.rows[:, part.table.names.index(f"is_{kind}")] > 0)
        if right.any():
            weights[right] *= np.exp(np.minimum(odds[right] - odds[right].max() + _ECHO_MARGIN, 0))
    return part._replace(weights=weights)


def _examples(pages: Sequence[SamplePage], gold: Mapping[str, BareGold], weight: float) -> Examples:
    sample = AlignedSample(pages)
    subjects = list(map(learn_subject(sample, shipped_prior().subject).find, sample.pages, sample.texts))
    known = [gold[page.name] for page in sample.pages]
    taken = [
        {piece.index for piece in text.pieces if own.labelled and score_key(piece.text) in own.labelled}
        for text, own in zip(sample.texts, known, strict=True)
    ]
    return bare_examples(BareSample(sample, subjects, taken), known, weight)
