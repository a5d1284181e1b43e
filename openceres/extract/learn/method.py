"""`--method full`, step by step: the model marks a sample, evidence corrects the marks, and a wrapper is induced."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from openceres._version import installed_version
from openceres.extract.declared.learning import learn_declared
from openceres.extract.evidence.sample import marks_with_evidence
from openceres.extract.induce.fitting import fit_wrapper
from openceres.extract.induce.marks import SampleView
from openceres.extract.learn.candidates import find_candidates
from openceres.extract.learn.judging import judge_slots, judged_marks
from openceres.extract.learn.seed_columns import SeedColumns
from openceres.extract.learn.seeded_values import add_seeded_values
from openceres.extract.learn.seeds import align_seeds
from openceres.extract.learn.trial import review_trial
from openceres.extract.learned import FORMAT, Learned, LeftOut, WrapperExtractor
from openceres.extract.method import (
    Alignment,
    Candidates,
    Example,
    MethodOptions,
    SamplePage,
    Topic,
    Trained,
)
from openceres.extract.page_types.learning import learn_page_types
from openceres.extract.rows import confident
from openceres.extract.seed_index import SeedIndex
from openceres.extract.stating.facts import BLANKS
from openceres.extract.template.labels import colon_labels
from openceres.extract.template.left_out import MissedPlace, missed_places
from openceres.extract.template.sample import AlignedSample
from openceres.extract.wrapper.language import ACCEPTED
from openceres.extract.wrapper.reading import PageResult, read_page
from openceres.page.fact import Fact

_MOST_LEFT_OUT = 60
_SAMPLES, _LONGEST_SAMPLE = 3, 80


class FullMethod:
    def __init__(self, options: MethodOptions | None = None) -> None:
        self._options = options or MethodOptions()
        self._aligned: tuple[Sequence[SamplePage], AlignedSample] | None = None

    def _align_pages(self, sample: Sequence[SamplePage]) -> AlignedSample:
        """Steps that run in one process share the work."""
        if self._aligned is None or self._aligned[0] is not sample:
            self._aligned = sample, AlignedSample(sample)
        return self._aligned[1]

    def candidates(self, sample: Sequence[SamplePage]) -> Candidates:
        return find_candidates(self._align_pages(sample), self._options.expects_listings)

    def align(self, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex) -> Alignment:
        return align_seeds(candidates, seeds, self._options.lexicon)

    def propagate(self, sample: Sequence[SamplePage], candidates: Candidates, alignment: Alignment) -> list[Example]:
        return judge_slots(candidates, alignment.labels)

    def train(
        self,
        sample: Sequence[SamplePage],
        candidates: Candidates,
        topics: Sequence[Topic],
        labels: Sequence[Example],
        seeds: SeedIndex,
    ) -> Trained:
        aligned = self._align_pages(sample)
        results = self._marks(aligned, candidates, labels, seeds)
        floor = min(self._options.threshold, ACCEPTED)
        sure = [own._replace(facts=[fact for fact in own.facts if fact.confidence >= floor]) for own in results]
        views = [SampleView(page, aligned.hidden_classes, BLANKS, text) for page, text in aligned.read_pages()]
        published = {entry.page.name: entry.published for entry in sample if entry.published}
        earlier = Learned.from_data(self._options.earlier) if self._options.earlier else None
        fitted = fit_wrapper(marks_with_evidence(views, sure, published), earlier.wrapper if earlier else None)
        lesson = _digest(aligned, floor)
        if earlier and earlier.lesson == lesson:
            # The published facts came from this very lesson, and would only repeat it with more weight.
            fitted = fitted._replace(wrapper=earlier.wrapper)
        read = [read_page(fitted.wrapper, view, ACCEPTED) for view in views]
        declared = learn_declared(aligned.pages, [own.subject for own in read], seeds, _settled_names(results))
        extractor = WrapperExtractor(Learned(FORMAT, fitted.wrapper, declared))
        facts = list(map(extractor.facts, aligned.pages, read))
        known = {label for _, text in aligned.read_pages() for label in colon_labels(text.pieces)}
        known.update(fact.predicate for own in (*results, *read) for fact in own.facts if fact.basis == "label")
        left_out = list(map(_described, missed_places(aligned, facts)[:_MOST_LEFT_OUT]))
        published_facts = [confident(own, self._options.threshold) for own in facts]
        types = learn_page_types(sample, published_facts, earlier.page_types if earlier else ())
        learned = Learned(
            FORMAT, fitted.wrapper, declared, tuple(sorted(known)), tuple(left_out), len(views), floor, lesson, types
        )
        trial = review_trial(aligned, {n: views[n] for n in fitted.withheld}, fitted.first)
        names = [f"{part.label} “{part.samples[0]}”".strip() for part in left_out]
        return Trained(learned.to_data(), trial, names, [fact for own in facts for fact in own])

    def extractor(self, model: Mapping[str, Any]) -> WrapperExtractor:
        return WrapperExtractor(Learned.from_data(model), self._options.threshold)

    def learn(self, sample: Sequence[SamplePage], seeds: SeedIndex) -> Trained:
        """All the steps at once."""
        candidates, labels = self._judged(sample, seeds)
        return self.train(sample, candidates, (), labels, seeds)

    def mark(self, sample: Sequence[SamplePage], seeds: SeedIndex) -> dict[str, PageResult]:
        """What the model alone finds on each page, by the page's name."""
        aligned = self._align_pages(sample)
        results = self._marks(aligned, *self._judged(sample, seeds), seeds)
        return {page.name: result for page, result in zip(aligned.pages, results, strict=True)}

    def _marks(
        self, sample: AlignedSample, candidates: Candidates, labels: Sequence[Example], seeds: SeedIndex
    ) -> Sequence[PageResult]:
        results = judged_marks(candidates, labels)
        if seeds:
            subjects = [result.subject for result in results]
            add_seeded_values(sample, results, SeedColumns(sample.pages, subjects, seeds, _settled_names(results)))
        return results

    def _judged(self, sample: Sequence[SamplePage], seeds: SeedIndex) -> tuple[Candidates, list[Example]]:
        candidates = self.candidates(sample)
        return candidates, self.propagate(sample, candidates, self.align(sample, candidates, seeds))


def _described(missed: MissedPlace) -> LeftOut:
    samples = dict.fromkeys(piece.text[:_LONGEST_SAMPLE] for own in missed.pieces.values() for piece in own)
    return LeftOut(missed.place, missed.before, len(missed.pieces), tuple(samples)[:_SAMPLES])


def _settled_names(results: Sequence[PageResult]) -> set[str]:
    """The names of the facts that the pages show, which the seeds cannot give to declared values."""
    facts = (fact for result in results for fact in result.facts if fact.confidence >= ACCEPTED)
    named = (
        fact for fact in facts if fact.basis == "label" or fact.item or fact.record or fact.predicate != _kind(fact)
    )
    return {name for fact in named for name in (fact.predicate, fact.relation) if name}


def _kind(fact: Fact) -> str | None:
    """That of a bare value which no seed has named."""
    return fact.stated.relation if fact.stated and fact.relation else fact.predicate


def _digest(sample: AlignedSample, floor: float) -> str:
    digest = sha256(f"{installed_version()} {floor} {sorted(sample.hidden_classes)}".encode())
    for page in sample.pages:
        digest.update(page.source)
    return digest.hexdigest()[:16]
