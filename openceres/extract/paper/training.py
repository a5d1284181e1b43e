"""Trains the Ceres extractor, one classifier per template, from labelled pairs."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from openceres.extract.method import Example, Pair, SamplePage, Topic, Trained, Trial
from openceres.extract.paper.candidates import site_frequencies
from openceres.extract.paper.classifier import fit
from openceres.extract.paper.extractor import FIRST_PREDICATE, NAME, OTHER, TemplateExtractor, colon_labels
from openceres.extract.paper.facts import FORMAT
from openceres.extract.paper.features import feature_groups
from openceres.extract.paper.supervision import by_template
from openceres.extract.template.clustering import core_of, signature
from openceres.page.document import Page

NEGATIVES_PER_POSITIVE = 3
THRESHOLD = 0.5

_FREQUENT_SHARE = 0.5
_HOLD_OUT_EVERY = 4
# A closed model has two or three positives a page. On a sample, three negatives for each would miss most of the page.
_LEAST_CLOSED_NEGATIVES = 100
_POSITION = re.compile(r"\[\d+\]")


@dataclass
class _Example:
    """A page with the field that names its topic, and the predicate of each field that is an object."""

    page: Page
    name: int | None = None
    predicates: dict[int, str] = field(default_factory=dict)


def train(
    sample: Sequence[SamplePage],
    pairs: Sequence[Pair],
    topics: Sequence[Topic],
    labels: Sequence[Example],
    closed: bool = False,
    hold_out: bool = True,
) -> Trained:
    """A class is a predicate string on the page or, where `closed`, a relation of the seeds.

    Agreement is that of a trial model with the labels of every fourth labelled page, which it did not see.
    """
    examples = {sampled.page.name: _Example(sampled.page) for sampled in sample}
    for topic in topics:
        examples[topic.page].name = topic.field
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        pair = pairs[label.pair]
        predicate = label.relation if closed and label.relation else pair.label
        examples[pair.page].predicates[pair.value_field] = predicate
        if label.relation:
            votes[predicate][label.relation] += 1
    relations = {predicate: max(sorted(count), key=count.__getitem__) for predicate, count in sorted(votes.items())}

    templates = []
    held_out = agreed = 0
    for group in by_template(sample):
        pages = [sampled.page for sampled in group]
        frequent = _frequent_strings(pages)
        labelled = [examples[page.name] for page in pages if examples[page.name].predicates]
        model = _fit_template(labelled, frequent, closed) if labelled else None
        templates.append({"core": f"{core_of(map(signature, pages)):x}", "model": model})
        if hold_out and (unseen := labelled[1::_HOLD_OUT_EVERY]):
            trial = _fit_template([example for example in labelled if example not in unseen], frequent, closed)
            held_out += sum(len(example.predicates) for example in unseen)
            agreed += _count_found(TemplateExtractor(trial, relations), unseen)
    seen = sorted({label for sampled in sample for label in colon_labels(sampled.page)})
    model = {"format": FORMAT, "templates": templates, "relations": relations, "seen": seen}
    return Trained(model, Trial(held_out, agreed))


def _frequent_strings(pages: Sequence[Page]) -> set[str]:
    return {text for text, n in site_frequencies(pages).items() if n >= max(2, _FREQUENT_SHARE * len(pages))}


def _fit_template(examples: Sequence[_Example], frequent: set[str], closed: bool) -> dict[str, Any]:
    predicates = sorted({predicate for example in examples for predicate in example.predicates.values()})
    numbers = {predicate: number for number, predicate in enumerate(predicates, FIRST_PREDICATE)}
    on_page = set() if closed else set(predicates)
    frequent = frequent | on_page
    rows, classes = [], []
    for example in examples:
        groups = feature_groups(example.page, frequent, on_page)
        positives = {index: numbers[predicate] for index, predicate in example.predicates.items()}
        if example.name is not None:
            positives[example.name] = NAME
        wanted = max(NEGATIVES_PER_POSITIVE * len(positives), _LEAST_CLOSED_NEGATIVES if closed else 0)
        negatives = _negatives(example, [index for index in groups if index not in positives], wanted)
        for index, number in (positives | dict.fromkeys(negatives, OTHER)).items():
            if index in groups:
                rows.append(groups[index])
                classes.append(number)
    classifier = fit(rows, classes, FIRST_PREDICATE + len(predicates))
    return {"predicates": predicates, "closed": closed, "frequent": sorted(frequent), "classifier": classifier}


def _negatives(example: _Example, unlabelled: Iterable[int], wanted: int) -> list[int]:
    """Unlabelled fields, but for those that continue a list of positives: the seeds probably just lack them."""
    page = example.page
    lists = _lists(page, example.predicates)
    pool = [index for index in unlabelled if not any(path.fullmatch(_path(page, index)) for path in lists)]
    return random.Random(page.name).sample(pool, min(len(pool), wanted))


def _lists(page: Page, predicates: Mapping[int, str]) -> list[re.Pattern[str]]:
    """Where the paths of one predicate's objects differ only in positions, a pattern that leaves those open."""
    alike = defaultdict(set)
    for index, predicate in predicates.items():
        path = _path(page, index)
        alike[predicate, _POSITION.sub("", path)].add(path)
    patterns = []
    for paths in alike.values():
        if len(paths) > 1:
            steps = zip(*(path.split("/") for path in paths), strict=True)
            parts = [re.escape(step[0]) if len(set(step)) == 1 else _any_position(step[0]) for step in steps]
            patterns.append(re.compile("/".join(parts)))
    return patterns


def _any_position(step: str) -> str:
    return re.escape(_POSITION.sub("", step)) + _POSITION.pattern


def _path(page: Page, index: int) -> str:
    return page.xpath(page.fields[index].node.element)


def _count_found(extractor: TemplateExtractor, examples: Iterable[_Example]) -> int:
    found = 0
    for example in examples:
        _, objects = extractor.classify(example.page)
        found += sum(o.confidence >= THRESHOLD and example.predicates.get(o.field) == o.predicate for o in objects)
    return found
