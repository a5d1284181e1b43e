"""Judges a sample's bare slots, by the network, the pages' own markup and the seeds, and compiles them to rules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from openceres.extract.bare.features import describe_bare_slots
from openceres.extract.bare.fields import usual_fields, value_in
from openceres.extract.bare.naming import name_field, name_slot
from openceres.extract.bare.reader import BareReader, BareRule
from openceres.extract.bare.slots import BareSlot, Sighting, find_bare_slots
from openceres.extract.declared.agreement import agree
from openceres.extract.declared.reader import read_statements
from openceres.extract.learn.naming_places import Subject
from openceres.extract.learn.network import FeatureTable, Network, Numbers, mean, probability
from openceres.extract.learn.seed_columns import SeedColumns, SeedMatch
from openceres.extract.seed_index import SeedIndex
from openceres.extract.template.sample import AlignedSample
from openceres.extract.weights import load_weights
from openceres.page.values import day_in

# In log odds. Markup goes stale, so the page wins where the network is sure of it.
_CONFIRMED = 3.0
# A stock line is often about one size or one branch, or is hidden by a style sheet.
_CONTRADICTED = {"availability": -5.0} | dict.fromkeys(
    ("price", "ratingValue", "ratingCount", "brand", "telephone"), -2.0
)
# One page may agree with a seed by chance, and three do not.
_SEEDED_PAGE, _MOST_SEEDED = 4.0, 12.0
_LEAST_KEPT, _SUREST = 0.2, 0.99
BARE_FILE = "bare/network.json"
_COMPARED_SIGHTINGS, _OPENING = 20, 100
_KINDS = {"reviewCount": "ratingCount", "datePublished": "date", "dateModified": "date", "keywords": "category"}


def shipped_network() -> Network:
    return load_weights(BARE_FILE, Network)


class BareSample:
    """A sample's bare slots and the evidence on them. `taken` has each page's pieces that other facts have used."""

    def __init__(self, sample: AlignedSample, subjects: Sequence[Subject], taken: Sequence[set[int]]) -> None:
        self.sample, self.subjects, self.taken = sample, subjects, taken
        self.slots = find_bare_slots(sample, subjects)

    @cached_property
    def table(self) -> FeatureTable:
        return describe_bare_slots(self.sample, self.slots, self.subjects, self.taken)

    @cached_property
    def declared(self) -> Sequence[Mapping[str, Sequence[str]]]:
        """For each page, the values that it declares of each kind."""
        declared: list[dict[str, list[str]]] = [defaultdict(list) for _ in self.subjects]
        for own, page, subject in zip(declared, self.sample.pages, self.subjects, strict=True):
            for statement in read_statements(page, subject.text):
                own[_KINDS.get(statement.relation or "", statement.relation or "")].append(statement.value)
        return declared

    def is_declared(self, sighting: Sighting) -> bool | None:
        """None where its page declares no value of its kind."""
        kind, values = sighting.span.kind, sighting.span.values
        if not (declared := self.declared[sighting.page].get(kind)):
            return None
        if kind == "description":
            # A box around the description holds its opening too, but does not begin with it.
            return any(agree(kind, values[0][:_OPENING], told) for told in declared)
        shown = [day_in(value) or value for value in values] if kind == "date" else values
        return 2 * sum(any(agree(kind, value, told) for told in declared) for value in shown) > len(shown)

    def seed_columns(self, seeds: SeedIndex, settled: Collection[str]) -> SeedColumns:
        return SeedColumns(self.sample.pages, [subject.text for subject in self.subjects], seeds, settled)

    def seed_matches(self, columns: SeedColumns) -> dict[BareSlot, SeedMatch]:
        return columns.match(
            {slot: [(s.page, value) for s in seen for value in s.span.values] for slot, seen in self.slots.items()}
        )


def learn_bare(found: BareSample, odds: Numbers, seeds: SeedIndex, settled: Collection[str] = ()) -> BareReader | None:
    """`odds` are the network's for each slot. The `settled` predicates and relations belong to labelled facts."""
    known = found.seed_columns(seeds, settled)
    seeded = found.seed_matches(known)
    support = [_markup_support(found, slot) + _seed_support(seeded.get(slot)) for slot in found.slots]
    chances = dict(zip(found.slots, probability(odds + support).tolist(), strict=True))
    rules = [
        _rule(slot, found.slots[slot], min(chance, _SUREST), seeded.get(slot))
        for slot, chance in sorted(chances.items(), key=lambda pair: -pair[1])
        if chance >= _LEAST_KEPT
    ]
    winners = [_with_fields(rule, found, known) for rule in _winners(found, rules)]
    return BareReader(winners) if winners else None


def _with_fields(rule: BareRule, found: BareSample, known: SeedColumns) -> BareRule:
    """The network judges a text as a whole. The first field that is of the rule's kind keeps the rule's name."""
    slot = BareSlot(rule.kind, rule.place, rule.cut, rule.state, rule.rank)
    sightings = found.slots[slot]
    marks, columns = usual_fields(slot, sightings)
    seeded = known.match(dict(enumerate(columns)))
    fits = [all(value_in(text, rule.kind, sightings[0].span) for _, text in column) for column in columns]
    if not any(fits) or (rule.seeded and not seeded):
        return rule
    fields: list[tuple[str, str, str | None, bool] | None] = []
    for n, column in enumerate(columns):
        is_own = rule.kind != "other" and n == fits.index(True)
        name, relation = name_slot(slot, sightings) if is_own else (name_field(slot, sightings, n), None)
        if match := seeded.get(n):
            name = match.predicate
        # What never changes beside a price or a date is the template's remark on it.
        is_value = is_own or match or rule.kind == "other" or len({text for _, text in column}) > 1
        fields.append((rule.kind if is_own else "other", name, relation, n in seeded) if is_value else None)
    return replace(rule, marks=marks, fields=fields)


def _seed_support(match: SeedMatch | None) -> float:
    return min(_SEEDED_PAGE * match.pages * match.share, _MOST_SEEDED) if match else 0


def _markup_support(found: BareSample, slot: BareSlot) -> float:
    compared = map(found.is_declared, found.slots[slot][:_COMPARED_SIGHTINGS])
    if not (verdicts := [verdict for verdict in compared if verdict is not None]):
        return 0
    share = mean(verdicts)
    return _CONFIRMED * share**2 + _CONTRADICTED.get(slot.kind, 0) * (1 - share)


def _winners(found: BareSample, rules: Sequence[BareRule]) -> list[BareRule]:
    """A slot that mostly loses to a surer one would speak only on the pages that lack the value, and wrongly."""
    reader = BareReader(rules)
    wins: Counter[int] = Counter()
    for page, text, subject, taken in zip(
        found.sample.pages, found.sample.texts, found.subjects, found.taken, strict=True
    ):
        wins.update({id(rule) for rule, _, _ in reader.find(page, text, subject, set(taken))})
    return [rule for rule in rules if 2 * wins[id(rule)] >= rule.pages or (wins[id(rule)] and _is_steady(rule))]


def _is_steady(rule: BareRule) -> bool:
    """A sale takes the place of the usual price on any share of the pages."""
    return rule.kind in ("price", "listPrice", "availability") and rule.confidence >= 0.8


def _rule(
    slot: BareSlot,
    sightings: Sequence[Sighting],
    confidence: float,
    seeded: SeedMatch | None,
) -> BareRule:
    values = Counter(sighting.span.values[0] for sighting in sightings)
    pages = len({sighting.page for sighting in sightings})
    stock = [value for value, n in values.items() if slot.kind in ("image", "description") and n > max(2, pages / 4)]
    name, relation = name_slot(slot, sightings)
    name = seeded.predicate if seeded else name
    return BareRule(*slot, round(confidence, 3), name, relation, bool(seeded), stock, pages)
