"""`--method full`, step by step. Only its first and last steps read pages."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from openceres.extract.bare.learning import BareSample, learn_bare, shipped_network
from openceres.extract.declared.reader import learn_declared
from openceres.extract.learn.candidates import find_candidates
from openceres.extract.learn.compiling import compile_program
from openceres.extract.learn.judging import judge_slots
from openceres.extract.learn.prior import shipped_prior
from openceres.extract.learn.pruning import pruned
from openceres.extract.learn.review import find_left_out, review_trial
from openceres.extract.learn.rows import with_rows
from openceres.extract.learn.seeds import align_seeds
from openceres.extract.method import (
    Alignment,
    Candidates,
    Example,
    Extractor,
    MethodOptions,
    SamplePage,
    Topic,
    Trained,
    Trial,
)
from openceres.extract.program.labelled import SlotFinder
from openceres.extract.program.program import ACCEPTED, Program, Reader
from openceres.extract.program.running import ProgramRunner
from openceres.extract.program.subject import Subject
from openceres.extract.seed_index import SeedIndex
from openceres.extract.template.sample import AlignedSample
from openceres.page.fact import Fact

_WITHHELD_EVERY = 4


class Lesson(NamedTuple):
    """What a `Reader` is learned from. `subjects` and the pieces that are `taken` already go by the sample's pages.

    `settled` are the labels and relations of the labelled facts.
    """

    sample: AlignedSample
    subjects: Sequence[Subject]
    taken: Sequence[set[int]]
    seeds: SeedIndex
    settled: Collection[str] = ()


def _learn_bare(lesson: Lesson) -> Reader | None:
    found = BareSample(lesson.sample, lesson.subjects, lesson.taken)
    return learn_bare(found, shipped_network().log_odds(found.table), lesson.seeds, lesson.settled)


def _learn_declared(lesson: Lesson) -> Reader:
    subjects = [subject.text for subject in lesson.subjects]
    return learn_declared(lesson.sample.pages, subjects, lesson.seeds, lesson.settled)


# How each of `READERS` is learned, in the same order. None where the site has nothing for it.
LEARNERS: Mapping[str, Callable[[Lesson], Reader | None]] = {"bare": _learn_bare, "declared": _learn_declared}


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
        aligned = self._align_pages(sample)
        found = find_candidates(aligned, shipped_prior())
        return with_rows(found, aligned, self._options.expects_listings)

    def align(self, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex) -> Alignment:
        return align_seeds(candidates, seeds, self._options.lexicon)

    def propagate(self, sample: Sequence[SamplePage], candidates: Candidates, alignment: Alignment) -> list[Example]:
        return judge_slots(candidates, alignment.labels, shipped_prior())

    def train(
        self,
        sample: Sequence[SamplePage],
        candidates: Candidates,
        topics: Sequence[Topic],
        labels: Sequence[Example],
        seeds: SeedIndex,
    ) -> Trained:
        aligned = self._align_pages(sample)
        program, facts = _with_the_rest(compile_program(candidates, labels), aligned, seeds)
        left_out = [f"{part.label} “{part.samples[0]}”".strip() for part in program.left_out]
        return Trained(program.to_data(), _try_out(aligned, candidates, labels), left_out, facts)

    def extractor(self, model: Mapping[str, Any]) -> Extractor:
        return ProgramRunner(Program.from_data(model))


def _with_the_rest(program: Program, sample: AlignedSample, seeds: SeedIndex) -> tuple[Program, list[Fact]]:
    """Adds the readers of other facts than labelled ones, and notes what is still left out. Also gives all facts."""
    runner = ProgramRunner(program)
    labelled = list(map(runner.labelled, sample.pages, sample.texts))
    found = [[fact for fact in page.facts if fact.confidence >= ACCEPTED] for page in labelled]
    settled = {name for facts in found for fact in facts for name in (fact.predicate, fact.relation) if name}
    lesson = Lesson(sample, [page.subject for page in labelled], [page.taken for page in labelled], seeds, settled)
    readers = {}
    for name, learn in LEARNERS.items():
        if reader := learn(lesson):
            readers[name] = reader.to_data()
            for facts, *view in zip(found, sample.pages, sample.texts, lesson.subjects, lesson.taken, strict=True):
                facts += [f for f in reader.facts(*view) if f.confidence >= ACCEPTED]  # type: ignore[arg-type]
    program = replace(program, readers=readers, left_out=find_left_out(sample, found))
    return pruned(program, sample), [fact for facts in found for fact in facts]


def _try_out(sample: AlignedSample, candidates: Candidates, labels: Sequence[Example]) -> Trial:
    withheld = range(_WITHHELD_EVERY - 1, len(sample.pages), _WITHHELD_EVERY)
    program = compile_program(candidates, labels, {sample.pages[n].name for n in withheld})
    finder, found = SlotFinder(program.slots, sample.constants), {}
    for n in withheld:
        claims = finder.claims(sample.texts[n].pieces, program.subject.find(sample.pages[n], sample.texts[n]).text)
        found[n] = [claim for claim in claims if claim.confidence >= ACCEPTED]
    return review_trial(sample, found)
