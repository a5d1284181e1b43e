"""Matches seeds to candidate pairs, and learns which label a site uses for each relation, in whatever language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from openceres.extract.declared.statement import RELATIONS
from openceres.extract.method import Alignment, Candidates, Example, Topic
from openceres.extract.seed_index import Seed, SeedIndex
from openceres.extract.wrapper.language import ACCEPTED
from openceres.page.document import Page
from openceres.page.markup import read_entities
from openceres.page.text import match_key
from openceres.page.values import read_typed

_NEAR_CERTAIN = 0.8
# A relation from a better source wins over one from a lesser.
_TRUST = {"file": 3, "kb": 2, "markup": 1}
_NOT_FACTS = frozenset({"name", "headline", "url", "image", "mainEntityOfPage"})
_TRAILING_NOTE = re.compile(r"\s*(?:[(\[（][^()\[\]（）]*[)\]）]|#\d.*)$")
_LIST_BREAK = re.compile(r"\s*[,;、，،|/]\s*")


def describe_topic(page: Page, subject: str) -> dict[str, Any]:
    """All that aligning needs of a page: its topic's names, and what its own markup says of the topic."""
    names = list(aliases(subject))
    keys = {match_key(name) for name in names}
    declared = []
    for entity in read_entities(page):
        own = match_key(entity.name or entity.text("headline") or "")
        if own and any(key in own or own in key for key in keys):
            declared += [(RELATIONS.get(name, name), value) for name, value in entity.facts() if name not in _NOT_FACTS]
    return {"page": page.name, "names": names, "language": page.language, "declared": declared}


def aliases(name: str) -> Iterator[str]:
    yield name
    while (bare := _TRAILING_NOTE.sub("", name)) not in (name, ""):
        yield (name := bare)


def align_seeds(candidates: Candidates, seeds: SeedIndex, lexicon: Mapping[str, Sequence[str]]) -> Alignment:
    """The pairs that agree with a seed, and those that are near certain from the layout alone."""
    topics = {topic["page"]: topic for topic in candidates.template["topics"]}
    facts = {page: _known_facts(topic, seeds) for page, topic in topics.items()}
    lookups = {page: _by_object(known, topics[page]["language"]) for page, known in facts.items()}
    matches = {
        pair.id: {
            seed for key in comparable_forms(pair.value, topics[pair.page]["language"]) for seed in lookup.get(key, ())
        }
        for pair in candidates.pairs
        if (lookup := lookups[pair.page])
    }
    named = {match_key(name): name for name in sorted({s.predicate for s in seeds.all()})}
    named |= {match_key(term): relation for relation, terms in lexicon.items() for term in terms}
    relations = _relations(candidates, matches, facts)
    cutoff = _NEAR_CERTAIN if any(slot.score >= _NEAR_CERTAIN for slot in candidates.slots) else ACCEPTED
    examples = []
    for pair in candidates.pairs:
        relation = relations.get(pair.label) or named.get(match_key(pair.label))
        if agreeing := [seed.source for seed in matches.get(pair.id, ()) if seed.predicate == relation]:
            examples.append(Example(pair.id, min(agreeing), 1.0, relation))
        elif (score := candidates.slots[int(pair.slot)].score) >= cutoff:
            examples.append(Example(pair.id, "layout", score, relation))
    return Alignment([Topic(page, topic["names"][0], None) for page, topic in topics.items()], examples)


def _known_facts(topic: Mapping[str, Any], seeds: SeedIndex) -> list[Seed]:
    known = next((found for name in topic["names"] if (found := seeds.about(name))), [])
    return [*known, *(Seed(topic["names"][0], predicate, value, "markup") for predicate, value in topic["declared"])]


def _by_object(facts: Sequence[Seed], language: str | None) -> dict[str, list[Seed]]:
    lookup: dict[str, list[Seed]] = defaultdict(list)
    for seed in facts:
        for key in comparable_forms(seed.object, language):
            lookup[key].append(seed)
    return lookup


def comparable_forms(value: str, language: str | None) -> set[str]:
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
    candidates: Candidates, matches: Mapping[int, set[Seed]], facts: Mapping[str, Sequence[Seed]]
) -> dict[str, str]:
    """A relation's label is the one that keeps standing beside its objects, on the pages where both are known."""
    shown: dict[str, set[str]] = defaultdict(set)
    agreed: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    plausible = {slot.label for slot in candidates.slots if slot.score >= ACCEPTED}
    for pair in candidates.pairs:
        shown[pair.label].add(pair.page)
        for seed in matches.get(pair.id, ()):
            agreed[pair.label, seed.predicate, seed.source].add(pair.page)
    known: dict[tuple[str, str], set[str]] = defaultdict(set)
    for page, seeds in facts.items():
        for seed in seeds:
            known[seed.predicate, seed.source].add(page)
    rates = {
        (label, relation, source): len(pages) / (len(shown[label] & known[relation, source]) + 1)
        for (label, relation, source), pages in agreed.items()
        if len(pages) > 1 or label in plausible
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
