"""Marks what a taught label governs on the sample, and induces its rules."""

from collections.abc import Iterator

from openceres.extract.evidence.captions import Captioned, Captions
from openceres.extract.evidence.labelled import TaughtLabel
from openceres.extract.induce.inducer import induce_rules
from openceres.extract.induce.locating import holder_of
from openceres.extract.induce.marks import Mark, Marked
from openceres.extract.wrapper.language import Predicate, Rows
from openceres.extract.wrapper.paths import whole_page
from openceres.page.text import label_key

_STUDIED_PAGES, _PAGES_WITHOUT = 12, 4
# What a person has said outweighs the cost of any rule, even where one page shows it.
_WEIGHT = 4.0


def learn_label(sample: Captions, label: str, split: bool | None) -> TaughtLabel:
    """It has no rules where no page shows anything under the label."""
    having, lacking = list[Marked](), list[Marked]()
    for page, view in enumerate(sample.views):
        found = sample.on(page, label).get(label_key(label))
        marks = list(_marks(found, split)) if found else []
        (having if marks else lacking).append(Marked(view, whole_page(view), marks=marks))
    rules = induce_rules([*having[:_STUDIED_PAGES], *lacking[:_PAGES_WITHOUT]]) if having else []
    return TaughtLabel([rule for rule in rules if not isinstance(rule, Rows)])


def _marks(found: Captioned, split: bool | None) -> Iterator[Mark]:
    for text, run in found.values(split):
        yield Mark(Predicate(found.label), text, holder_of(run).element, run, label=[found.caption], weight=_WEIGHT)
