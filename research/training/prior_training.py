"""Trains the full method's prior on labelled sites and on generated ones."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple, TypeVar

from openceres.evaluation.datasets.detail import LabelledSite
from openceres.extract.learn.candidates import fill_slots
from openceres.extract.learn.network import Network
from openceres.extract.learn.prior import Cutters, Prior
from openceres.extract.learn.propagation import Ties, tie_slots, with_peers, with_ties
from openceres.extract.learn.slot_features import describe_slots
from openceres.extract.learn.subject import learn_subject
from openceres.extract.method import SamplePage
from openceres.extract.template.sampling import shuffled
from research.training import recipes
from research.training.examples import LabelledSample
from research.training.fitting import Examples, fit_network
from research.training.synthetic.sites import made_up_site

T = TypeVar("T")

_SAMPLE_PAGES = 16
_MADE_UP_SITES = 300
# Made-up sites have most of the look-alikes of facts, and no doubt about them, so their false cases count for more.
_MADE_UP_WEIGHTS = 0.05, 2.5


class SlotExamples(NamedTuple):
    examples: Examples
    ties: list[Ties]


def site_samples(site: LabelledSite) -> list[LabelledSample]:
    """The site in samples of several sizes, so that the prior also suits a site of three pages, or of one."""
    pages = [SamplePage(site.page(name)) for name in shuffled(site.gold.pages)[:_SAMPLE_PAGES]]
    samples = (pages, 1.0), (pages[-3:], 0.2), (pages[:1], 0.1)
    return [LabelledSample(sample, site.gold, weight) for sample, weight in samples]


def train_prior(folds: Sequence[Sequence[LabelledSite]]) -> Prior:
    """Each fold holds whole publishers.

    The slots of a fold are cut by networks that have not seen it, so that the judges learn from such cuts as a new
    site gets.
    """
    made_up = [LabelledSample(*made_up_site(seed), *_MADE_UP_WEIGHTS) for seed in range(_MADE_UP_SITES)]
    samples = [[sample for site in fold for sample in site_samples(site)] for fold in folds]
    readers = [fit_readers([*_all_but(samples, n), *made_up]) for n in range(len(folds))]
    slots = [slot_examples(sample, *own) for fold, own in zip(samples, readers, strict=True) for sample in fold]
    slots += [slot_examples(sample, *own) for sample, own in zip(made_up, cycle(readers))]
    return Prior(*fit_readers([*_all_but(samples, None), *made_up]), *fit_judges(slots))


def _all_but(folds: Sequence[Sequence[T]], left_out: int | None) -> list[T]:
    return [member for number, fold in enumerate(folds) if number != left_out for member in fold]


def fit_readers(samples: Sequence[LabelledSample]) -> tuple[Network, Cutters]:
    cutters = {
        name: fit_network([sample.cut_examples[name] for sample in samples], recipe)
        for name, recipe in recipes.CUTTERS.items()
    }
    return fit_network([sample.subject_examples for sample in samples], recipes.SUBJECT), Cutters(**cutters)


def slot_examples(sample: LabelledSample, subject: Network, cutters: Cutters) -> SlotExamples:
    aligned = sample.aligned
    subjects = list(map(learn_subject(aligned, subject).find, aligned.pages, aligned.texts))
    _, filled = fill_slots(aligned, sample.slots, cutters)
    ties = tie_slots(filled)
    return SlotExamples(sample.slot_examples(filled, with_peers(describe_slots(aligned, filled, subjects), ties)), ties)


def fit_judges(parts: Sequence[SlotExamples]) -> tuple[Network, Network]:
    parts = [part for part in parts if part.ties]
    slot = fit_network([part.examples for part in parts], recipes.SLOT)
    tied = [own._replace(table=with_ties(own.table, slot.log_odds(own.table), ties)) for own, ties in parts]
    return slot, fit_network(tied, recipes.TIED_SLOT)
