"""Section 3.2: the candidate pairs that state a fact of the seed KB."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from openceres.extract.method import Example, Pair
from openceres.extract.paper.layout import boxes_of, distance
from openceres.extract.paper.supervision import Annotated

# Whether a string on the page (second) may stand for a predicate of the seeds (first).
PredicateFilter = Callable[[str, str], bool]


def seed_labels(annotated: Annotated, pairs: Sequence[Pair], may_name: PredicateFilter) -> list[Example]:
    """At most one label per fact: its likeliest mention that has a fitting predicate, with the nearest of those."""
    boxes = boxes_of(annotated.sampled)
    by_object = defaultdict(list)
    for pair in pairs:
        by_object[pair.value_field].append(pair)
    labels: dict[int, Example] = {}
    for seed, fields in annotated.facts:
        for index in fields:
            if fitting := [pair for pair in by_object[index] if may_name(seed.predicate, pair.label)]:
                nearest = min(fitting, key=lambda pair: distance(boxes[pair.label_field], boxes[pair.value_field]))
                labels.setdefault(index, Example(nearest.id, seed.source, 1.0, seed.predicate))
                break
    return sorted(labels.values(), key=lambda label: label.pair)
