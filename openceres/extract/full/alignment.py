"""Matches seeds to candidate pairs, and learns which label a site uses for each relation, in whatever language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from openceres.extract.full.pairs import by_rule, prior_of
from openceres.extract.full.subjects import Subject
from openceres.extract.method import Example, Pair
from openceres.extract.seed_index import Seed, SeedIndex
from openceres.page.document import Page
from openceres.page.markup import read_entities
from openceres.page.text import match_key
from openceres.page.values import read_typed

NEAR_CERTAIN = 0.8
_BEST_GUESS = 0.5
# A relation from a better source wins over one from a lesser.
_TRUST = {"file": 3, "kb": 2, "markup": 1}
_NOT_FACTS = frozenset({"name", "headline", "url", "image", "mainEntityOfPage"})
_TRAILING_NOTE = re.compile(r"\s*(?:[(\[（][^()\[\]（）]*[)\]）]|#\d.*)$")
_LIST_BREAK = re.compile(r"\s*[,;、，،|/]\s*")


def known_facts(page: Page, subject: Subject, seeds: SeedIndex) -> list[Seed]:
    """What the seeds and the page's own markup say about its topic."""
    names = list(dict.fromkeys(_aliases(subject)))
    facts = next((found for name in names if (found := seeds.about(name))), [])
    keys = {match_key(name) for name in names}
    for entity in read_entities(page):
        own = match_key(entity.name or entity.text("headline") or "")
        if own and any(key in own or own in key for key in keys):
            facts = [*facts, *(Seed(subject.text, p, o, "markup") for p, o in entity.facts() if p not in _NOT_FACTS)]
    return facts


def _aliases(subject: Subject) -> Iterator[str]:
    name = subject.text
    yield name
    while (bare := _TRAILING_NOTE.sub("", name)) not in (name, ""):
        yield (name := bare)
    if subject.field:
        yield subject.field.text


def align_pairs(
    pairs: Sequence[Pair],
    facts: Mapping[str, Sequence[Seed]],
    languages: Mapping[str, str | None],
    names: Mapping[str, str],
) -> list[Example]:
    """Seed labels and near-certain pairs. `facts` and `languages` go by page, and `names` gives relations by label."""
    lookups = {page: _by_object(known, languages[page]) for page, known in facts.items()}
    matches = {
        pair.id: found
        for pair in pairs
        if lookups[pair.page]
        and (
            found := {
                seed for key in _keys(pair.value, languages[pair.page]) for seed in lookups[pair.page].get(key, ())
            }
        )
    }
    relations = _relations(pairs, matches, facts)
    cutoff = NEAR_CERTAIN if any(prior_of(pair) >= NEAR_CERTAIN for pair in pairs) else _BEST_GUESS
    labels = []
    for rule, members in by_rule(pairs).items():
        learned = relations.get(rule.label)
        relation = learned or names.get(match_key(rule.label))
        for pair in members:
            agreeing = [s.source for s in matches.get(pair.id, ()) if _agrees(s, rule.label, relation)]
            if agreeing:
                labels.append(Example(pair.id, min(agreeing), 1.0, relation))
            elif prior_of(pair) >= cutoff:
                labels.append(Example(pair.id, "layout", prior_of(pair), relation))
    return labels


def _agrees(seed: Seed, label: str, relation: str | None) -> bool:
    return seed.predicate == (label if seed.source == "published" else relation)


def _by_object(facts: Sequence[Seed], language: str | None) -> dict[str, list[Seed]]:
    lookup: dict[str, list[Seed]] = defaultdict(list)
    for seed in facts:
        for key in _keys(seed.object, language):
            lookup[key].append(seed)
    return lookup


def _keys(value: str, language: str | None) -> set[str]:
    """The forms in which two sources may agree: the text, without its note, its listed parts, its date or number."""
    if len(value) > 200:
        return {match_key(value)}
    keys = {match_key(value), match_key(_TRAILING_NOTE.sub("", value))}
    keys |= {match_key(part) for part in _LIST_BREAK.split(value) if len(part) > 3 and not part.isdigit()}
    typed = read_typed(value, language)
    if typed.date:
        keys.add(f"date {typed.date}")
    elif typed.number is not None and abs(typed.number) >= 10:
        keys.add(f"number {typed.number}")
    return keys - {""}


def _relations(
    pairs: Sequence[Pair], matches: Mapping[int, set[Seed]], facts: Mapping[str, Sequence[Seed]]
) -> dict[str, str]:
    """A relation's label is the one that keeps standing beside its objects, on the pages where both are known."""
    shown: dict[str, set[str]] = defaultdict(set)
    agreed: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    plausible: Counter[str] = Counter()
    for pair in pairs:
        shown[pair.label].add(pair.page)
        plausible[pair.label] |= prior_of(pair) >= _BEST_GUESS
        for seed in matches.get(pair.id, ()):
            if seed.source in _TRUST:
                agreed[pair.label, seed.predicate, seed.source].add(pair.page)
    known: dict[tuple[str, str], set[str]] = defaultdict(set)
    for page, seeds in facts.items():
        for seed in seeds:
            known[seed.predicate, seed.source].add(page)
    rates = {
        (label, relation, source): len(pages) / (len(shown[label] & known[relation, source]) + 1)
        for (label, relation, source), pages in agreed.items()
        if len(pages) > 1 or plausible[label]
    }
    best: dict[tuple[str, str], float] = defaultdict(float)
    for (_, relation, source), rate in rates.items():
        best[relation, source] = max(best[relation, source], rate)
    chosen = {}
    for label, relation, source in sorted(rates, key=lambda key: (_TRUST[key[2]], rates[key], key)):
        # A director who also writes does not make "Writer" mean director.
        if rates[label, relation, source] >= max(0.25, 0.75 * best[relation, source]):
            chosen[label] = relation
    return chosen
