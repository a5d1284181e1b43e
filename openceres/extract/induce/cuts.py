"""Learns a cut: which pieces are kept, where values part, and what is taken out of their text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from openceres.extract.induce.marks import Mark, SampleView
from openceres.extract.induce.patterns import literal, patterns_for
from openceres.extract.wrapper.cutting import Value, cut_region, matches, runs_of
from openceres.extract.wrapper.language import Cut
from openceres.extract.wrapper.traits import Region, joint_traits, piece_traits, shown
from openceres.page.reader import join_pieces
from openceres.page.strings import has_digit, has_letter, trim
from openceres.page.text import shown_key

T = TypeVar("T")

_STUDIED, _FEWEST_STUDIED, _STUDIED_PIECES = 120, 16, 2000
_MOST_TRAITS = 8
_TRIED_TRAITS = 16
_LONGEST_STAND_IN = 80
_PATTERN_COST = 0.3
_LISTS = ("without", "until", "only", "since")


class Example(NamedTuple):
    """A region, and the marks that are to be cut out of it. It may have none."""

    view: SampleView
    region: Region
    marks: Sequence[Mark]


class Cutting(NamedTuple):
    cut: Cut
    cost: float


class _Bits(NamedTuple):
    """An example's pieces as bits: all of them, the wanted ones, and those with each trait."""

    all: int
    wanted: int
    traits: dict[str, int]
    weight: float


def learn_cut(examples: Sequence[Example]) -> Cutting:
    examples = spread(examples, _STUDIED)
    size = sum(len(own.region.pieces) for own in examples)
    examples = spread(examples, max(_FEWEST_STUDIED, len(examples) * _STUDIED_PIECES // max(size, 1)))
    if all(_is_exact(Cut(), example) for example in examples):
        return Cutting(Cut(), 0)
    needs_unseen = sum(
        not {piece for mark in own.marks for piece in mark.pieces} <= {*shown(own.region)} for own in examples
    )
    strays = sum((1 - mark.predicate.confidence) / mark.weight for own in examples for mark in own.marks[:1])
    options = [_keeping(examples, unseen, strays) for unseen in ([False, True] if needs_unseen else [False])]
    _, cut, cost = min(options, key=lambda option: option[0])
    cut, splitting = _splitting(cut, examples)
    return _within_texts(Cutting(cut, cost + splitting), examples, strays)


def learn_pattern(texts: Sequence[tuple[str, Sequence[str]]], name: str = "", strays: float = 0) -> str:
    """For each text, the values that are to come out of it. Among equals, a pattern that has the field's `name`."""
    partial = [(text, values) for text, values in texts if values and [*values] != [trim(text)]]
    tried = {"": 0.0}
    for text, values in spread(partial, 3):
        for pattern in patterns_for(values[0], text, len(values) > 1):
            is_named = bool(name) and name.split()[0] in pattern
            tried.setdefault(pattern, _PATTERN_COST + 0.001 * len(tried) - 0.2 * is_named)

    if len(partial) > 1 and len({values[0] for _, values in partial}) == 1:
        tried[f"({literal(partial[0][1][0])})"] = _PATTERN_COST / 2

    def worth(pattern: str) -> float:
        gain, changed = -tried[pattern], 0
        for text, values in texts:
            found = matches(pattern, text) if pattern else [trim(text)]
            gain += _agreement(values, [value for value in found if value])
            changed += found != [trim(text)]
        return gain - bool(pattern) * _exception_cost(changed, len(texts), strays)

    return max(tried, key=worth)


def spread(many: Sequence[T], most: int) -> Sequence[T]:
    return many[:: -(-len(many) // most)] if many else many


def _is_exact(cut: Cut, example: Example) -> bool:
    return [value.text for value in cut_region(cut, example.view, example.region)] == [m.text for m in example.marks]


def _keeping(examples: Sequence[Example], unseen: bool, strays: float) -> tuple[float, Cut, float]:
    """Adds the trait that mends the most, while one pays for itself. Gives the loss, the cut and its cost."""
    bits = [_bits(example, unseen) for example in examples]
    seen = Counter(trait for own in bits for trait in own.traits)
    quoted = (trait for trait in seen if trait[0] == '"')
    labels = {trait for own in bits for trait, having in own.traits.items() if having & own.traits.get("colon", 0)}
    exceptions = {own: _exception_cost(seen[own], len(bits), strays) for own in quoted if own not in labels}
    pages = {
        (own.view, trait) for own, its in zip(examples, bits, strict=True) for trait in its.traits if trait[0] == '"'
    }
    dict.update(seen, Counter(trait for _, trait in pages) if len({own.view for own in examples}) > 1 else {})
    chosen: dict[str, tuple[str, ...]] = dict.fromkeys(_LISTS, ())
    losses, cost = [_loss(own, chosen) for own in bits], 0.1 * unseen
    while any(losses) and sum(map(len, chosen.values())) < _MOST_TRAITS:
        best, most = None, 0.0
        for key, traits in _remedies(bits, chosen, losses, seen):
            trial = chosen | {key: (*chosen[key], *traits)}
            touched = (n for n, own in enumerate(bits) if key in ("only", "since") or traits[0] in own.traits)
            price = sum(_trait_cost(trait, seen[trait], key) + exceptions.get(trait, 0) for trait in traits)
            if (gain := sum(losses[n] - _loss(bits[n], trial) for n in touched) - price) > most:
                best, most = (trial, price), gain
        if not best:
            break
        chosen, cost = best[0], cost + best[1]
        losses = [_loss(own, chosen) for own in bits]
    return sum(losses) + cost, Cut(unseen=unseen, **chosen), cost  # type: ignore[arg-type]


def _bits(example: Example, unseen: bool) -> _Bits:
    pieces = shown(example.region, unseen)
    marked = {piece for mark in example.marks for piece in mark.pieces}
    key = example.region.root, pieces[0], pieces[-1], example.region.label, unseen
    if (traits := example.view.traits.get(key)) is None:
        traits = example.view.traits[key] = {}
        for n, own in enumerate(piece_traits(example.region, pieces)):
            for trait in own:
                traits[trait] = traits.get(trait, 0) | 1 << n
    wanted = sum(1 << n for n, piece in enumerate(pieces) if piece in marked)
    # A bit past the last stands for a wanted piece that this cut cannot see.
    wanted |= (not marked <= {*pieces}) << len(pieces)
    return _Bits((1 << len(pieces)) - 1, wanted, traits, max((mark.weight for mark in example.marks), default=1))


def _kept(own: _Bits, chosen: dict[str, tuple[str, ...]]) -> int:
    def having(key: str) -> int:
        found = 0
        for trait in chosen[key]:
            found |= own.traits.get(trait, 0)
        return found

    kept = own.all
    if chosen["since"]:
        opening = having("since")
        kept &= -((opening & -opening) << 1)
    if closing := having("until") & kept:
        kept &= (closing & -closing) - 1
    return (kept & having("only") if chosen["only"] else kept) & ~having("without")


def _loss(own: _Bits, chosen: dict[str, tuple[str, ...]]) -> float:
    kept = _kept(own, chosen)
    if not (wrong := kept ^ own.wanted):
        return 0
    lost = (own.wanted & ~kept).bit_count() / max(own.wanted.bit_count(), 1)
    return own.weight * (0.6 + 0.4 * wrong.bit_count() / (kept | own.wanted).bit_count() + 0.3 * lost)


def _remedies(
    bits: Sequence[_Bits], chosen: dict[str, tuple[str, ...]], losses: Sequence[float], seen: Counter[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    votes: Counter[tuple[str, str]] = Counter()
    for own in spread([own for own, loss in zip(bits, losses, strict=True) if loss], 16):
        kept = _kept(own, chosen)
        extra, span = kept & ~own.wanted, (1 << own.wanted.bit_length()) - 1
        before = (own.wanted & -own.wanted) >> 1
        lacks, within = bool(own.wanted & ~kept), span & -(before << 1 or 1)
        for trait, having in own.traits.items():
            if having & own.wanted:
                found = ["only"] * (lacks or not having & extra)
            else:
                found = ["without", "until"][: 2 - bool(having & within)] if having & extra else []
                found += ["since"] * (having & -having == before and bool(extra) and not chosen["since"])
            for key in found:
                votes[key, trait] += 1
    costs = (
        (count, _trait_cost(trait, seen[trait], key), key, trait) for (key, trait), count in votes.items() if count
    )
    ranked = sorted((-count, cost, key, trait) for count, cost, key, trait in costs if cost < inf)
    for key in _LISTS:
        traits = [trait for _, _, own, trait in ranked if own == key and trait not in chosen[key]][:_TRIED_TRAITS]
        yield from ((key, (trait,)) for trait in traits)
        if key == "only" and not chosen[key]:
            yield from ((key, (one, other)) for n, one in enumerate(traits[:8]) for other in traits[:n])


def _exception_cost(concerned: int, examples: int, strays: float) -> float:
    """Words that few examples have are likely to be a value's, which the model missed among its so many `strays`."""
    return strays * max(1 - 2 * concerned / max(examples, 1), 0)


def _trait_cost(trait: str, regions: int, key: str = "") -> float:
    """A position may hold by chance. A text must be the template's, so its words must recur.

    One that a single page has costs more than a model's mark weighs, since the model may just have missed that value.
    """
    if trait[0] == '"':
        is_words = has_letter(trait) or (len(trait) <= len('"0.0"') and not has_digit(trait.replace("0", "")))
        is_stand_in = key in ("without", "until") and not has_digit(trait) and len(trait) < _LONGEST_STAND_IN
        cost = inf if not is_words else 0.25 if regions > 1 else 1.5 if is_stand_in else inf
    elif trait[-1].isdigit() and " " in trait and trait[0] != ">":
        cost = 0.2 + 0.05 * int(trait[-1]) + 0.08 * trait.startswith("piece") + 0.04 * trait.startswith("line")
    elif trait[0] in ".#" and has_digit(trait) and regions < 2:
        # A name such as `#product-17` is that of one thing.
        cost = inf
    else:
        cost = 0.2 + 0.03 * (trait[0] not in ".#") + 0.1 * trait.startswith("last") + 0.1 * (regions < 2)
    return cost + {"only": 0.05, "since": 0.06, "without": 0.01}.get(key, 0)


def _splitting(cut: Cut, examples: Sequence[Example]) -> tuple[Cut, float]:
    """A joint within a value weighs as much as all those of a list, so that one long list does not decide alone."""
    joints: list[tuple[set[str], float]] = []
    for example in examples:
        owners = {piece: n for n, mark in enumerate(example.marks) for piece in mark.pieces}
        kept = [piece for run in runs_of(cut, example.region) for piece in run]
        pairs = [(one, other) for one, other in pairwise(kept) if one in owners and other in owners]
        for one, other in spread(pairs, 40):
            sign = 1 if owners[one] != owners[other] else -1
            joints.append((joint_traits(one, other), sign / min(len(pairs), 40) ** 0.3))
    chosen: dict[str, tuple[str, ...]] = {"split": (), "join": ()}
    cost = 0.0
    while sum(map(len, chosen.values())) < _MOST_TRAITS:
        gains: dict[tuple[str, str], float] = defaultdict(float)
        for traits, weight in joints:
            if traits.isdisjoint(chosen["join"]):
                key = "split" if traits.isdisjoint(chosen["split"]) else "join"
                for trait in traits:
                    gains[key, trait] += weight if key == "split" else -weight
        ranked = [(gain - _joint_cost(trait), key, trait) for (key, trait), gain in gains.items()]
        if not ranked or max(ranked)[0] <= 0:
            break
        _, key, trait = max(ranked)
        chosen[key], cost = (*chosen[key], trait), cost + _joint_cost(trait)
    return replace(cut, **chosen), cost


def _joint_cost(trait: str) -> float:
    return {"li": 0.1, "links": 0.12, "br": 0.14, "new line": 0.15, "a": 0.16, "any": 0.3}.get(trait, 0.2)


def _within_texts(plain: Cutting, examples: Sequence[Example], strays: float) -> Cutting:
    texts = []
    for example in examples:
        for run in runs_of(plain.cut, example.region):
            inside = [mark.text for mark in example.marks if run[0].index <= mark.pieces[0].index <= run[-1].index]
            texts.append((join_pieces(example.view.as_read(run, example.region.root)), inside))
    name = next((mark.predicate.name for own in examples for mark in own.marks if mark.predicate.basis == "label"), "")
    options = [plain, Cutting(replace(plain.cut, cents=True), plain.cost + 0.05)]
    if pattern := learn_pattern(texts, name, strays):
        options.append(Cutting(replace(plain.cut, pattern=pattern), plain.cost + _PATTERN_COST))
    return best_cutting(options, examples, lambda cut, own: cut_region(cut, own.view, own.region))


def best_cutting(
    options: Sequence[Cutting], examples: Sequence[Example], apply: Callable[[Cut, Example], Sequence[Value]]
) -> Cutting:
    def worth(option: Cutting) -> float:
        found = (([mark.text for mark in own.marks], [v.text for v in apply(option.cut, own)]) for own in examples)
        return sum(_agreement(*texts) for texts in found) - option.cost

    return max(options, key=worth)


def _agreement(wanted: Sequence[str], found: Sequence[str]) -> float:
    keys = {*map(shown_key, wanted)}
    return sum(1 if text in wanted else 0.8 if shown_key(text) in keys else -0.7 for text in set(found))
