"""The paper's lenient and strict scores, at the level of triples and of predicates."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from openceres.evaluation.datasets.gold import Gold, GoldFact, score_key
from openceres.page.fact import Fact

# A site's facts by page name. Pages without gold labels are not scored.
Extractions = Mapping[str, Sequence[Fact]]

_MIN_SUBJECT_OVERLAP = 0.4


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of_counts(cls, right: int, extracted: int, found: int, wanted: int) -> "Score":
        precision, recall = right / max(extracted, 1), found / max(wanted, 1)
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if right and found else 0.0)

    @classmethod
    def mean(cls, scores: Iterable["Score"]) -> "Score":
        """Each figure is averaged by itself, so the mean F1 is not the F1 of the means."""
        columns = zip(*((score.precision, score.recall, score.f1) for score in scores), strict=True)
        return cls(*map(fmean, columns))


@dataclass(frozen=True, slots=True)
class ScoredFact:
    """`match` is the gold fact that an extracted one found, or None for a false one."""

    page: str
    fact: Fact
    match: GoldFact | None


def judge(extractions: Extractions, gold: Gold, strict: bool = False) -> Iterator[ScoredFact]:
    """A verdict on each distinct triple outside the doubtful regions. A gold fact can be found only once."""
    for page, labels in gold.pages.items():
        seen: set[tuple[str, str]] = set()
        found: set[GoldFact] = set()
        for fact in extractions.get(page, ()):
            value = score_key(fact.object)
            if (triple := (score_key(fact.predicate), value)) in seen:
                continue
            seen.add(triple)
            unfound = (wanted for wanted in labels.by_object.get(value, ()) if wanted not in found)
            match = next((wanted for wanted in unfound if wanted.accepts(fact.predicate, strict)), None)
            if match:
                found.add(match)
            if match or not gold.ignores(fact.predicate):
                yield ScoredFact(page, fact, match)


def score_triples(extractions: Extractions, gold: Gold, strict: bool = False) -> Score:
    verdicts = list(judge(extractions, gold, strict))
    right = sum(verdict.match is not None for verdict in verdicts)
    return Score.of_counts(right, len(verdicts), right, sum(len(page.facts) for page in gold.pages.values()))


def score_predicates(extractions: Extractions, gold: Gold, strict: bool = False) -> Score:
    """An extracted predicate is right, and a gold one is found, when at least one of its triples is."""
    verdicts = list(judge(extractions, gold, strict))
    extracted = {score_key(verdict.fact.predicate) for verdict in verdicts}
    right = {score_key(verdict.fact.predicate) for verdict in verdicts if verdict.match}
    found = {score_key(verdict.match.predicate) for verdict in verdicts if verdict.match}
    wanted = {score_key(fact.predicate) for page in gold.pages.values() for fact in page.facts}
    return Score.of_counts(len(right), len(extracted), len(found), len(wanted))


def count_new_and_existing(extractions: Extractions, gold: Gold) -> tuple[int, int]:
    """Of the predicates that are right, how many the seeds lack and how many they have."""
    right = [verdict.fact for verdict in judge(extractions, gold) if verdict.match]
    existing = {score_key(fact.predicate) for fact in right if fact.relation}
    return len({score_key(fact.predicate) for fact in right} - existing), len(existing)


def score_subjects(extractions: Extractions, gold: Gold) -> float | None:
    """The share of pages whose subject is the gold topic, give or take a suffix. None where no page has a topic."""
    outcomes = []
    for page, labels in gold.pages.items():
        if labels.topic and labels.by_object:
            subjects = Counter(score_key(fact.subject) for fact in extractions.get(page, ()))
            outcomes.append(any(is_same_name(name, score_key(labels.topic)) for name, _ in subjects.most_common(1)))
    return fmean(outcomes) if outcomes else None


def is_same_name(a: str, b: str) -> bool:
    part, whole = (a, b) if len(a) <= len(b) else (b, a)
    return bool(part) and part in whole and len(part) / len(whole) >= _MIN_SUBJECT_OVERLAP
