"""Induces a wrapper from as few of the sample's pages as will do, and tries it on the others."""

from collections.abc import Sequence
from typing import NamedTuple

from openceres.extract.induce.cuts import spread
from openceres.extract.induce.errors import errors
from openceres.extract.induce.inducer import induce_rules, wrapper_of
from openceres.extract.induce.marks import Marked
from openceres.extract.wrapper.language import Rule, Wrapper
from openceres.extract.wrapper.paths import whole_page
from openceres.extract.wrapper.reading import find
from openceres.extract.wrapper.running import Found, Runner

_WITHHELD_EVERY = 4
_FIRST_PAGES = 24
_MOST_ROUNDS = 4


class Fitted(NamedTuple):
    """The `first` rules were induced without the `withheld` pages, which go by their position in the sample."""

    wrapper: Wrapper
    first: Sequence[Rule]
    withheld: Sequence[int]


def fit_wrapper(sample: Sequence[Marked], earlier: Wrapper | None = None) -> Fitted:
    """The `earlier` wrapper stays unless the new one errs less, or fits more pages."""
    withheld = range(_WITHHELD_EVERY - 1, len(sample), _WITHHELD_EVERY)
    chosen = set(spread([n for n in range(len(sample)) if n not in withheld], _FIRST_PAGES))
    rounds: list[Sequence[Rule]] = []
    while len(rounds) < _MOST_ROUNDS:
        rounds.append(induce_rules([sample[n] for n in sorted(chosen)]))
        others = (n for n in range(len(sample)) if n not in chosen)
        if not (erring := [n for n in others if errors(sample[n], _run(rounds[-1], sample[n]))]):
            break
        chosen.update(erring if len(rounds) > 1 else spread(erring, _FIRST_PAGES))
    wrapper = wrapper_of(rounds[-1], sample)
    if earlier:
        (old, old_misfits), (new, new_misfits) = (_verdict(own, sample) for own in (earlier, wrapper))
        wrapper = earlier if old <= new and old_misfits <= new_misfits else wrapper
    return Fitted(wrapper, rounds[0], withheld)


def _run(rules: Sequence[Rule], marked: Marked) -> Found:
    return Runner(marked.view).run(rules, Found(whole_page(marked.view)))


def _verdict(wrapper: Wrapper, sample: Sequence[Marked]) -> tuple[float, int]:
    """Its errors, and the pages on which a guard fails."""
    results = [(marked, *find(wrapper, marked.view)) for marked in sample]
    misfits = sum(bool(missing or found.objections) for _, _, found, missing in results)
    return sum(errors(marked, found) for marked, _, found, _ in results), misfits
