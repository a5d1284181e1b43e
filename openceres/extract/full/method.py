"""The full method, stage by stage."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from openceres.extract.full.alignment import align_pairs, known_facts
from openceres.extract.full.extractor import MODEL_FORMAT, FullExtractor
from openceres.extract.full.features.pooling import describe_rules
from openceres.extract.full.pairs import by_rule, pairs_of
from openceres.extract.full.placeholders import find_placeholders
from openceres.extract.full.prior import Prior, shipped_prior
from openceres.extract.full.propagation import propagate_labels
from openceres.extract.full.survey import Survey
from openceres.extract.full.verdicts import Verdict, Verdicts
from openceres.extract.method import Alignment, Example, Extractor, MethodOptions, Pair, SamplePage, Topic, Trained
from openceres.extract.seed_index import SeedIndex
from openceres.page.text import match_key

_ACCEPTED = 0.5
_HELD_OUT_EVERY = 4


class FullMethod:
    def __init__(self, options: MethodOptions | None = None, prior: Prior | None = None) -> None:
        self._options = options or MethodOptions()
        self._prior = prior
        self._last_survey: Survey | None = None

    def _survey(self, sample: Sequence[SamplePage]) -> Survey:
        """Stages that run in one process share the work. Each can also start from the sample alone."""
        if self._last_survey is None or self._last_survey.sample is not sample:
            self._last_survey = Survey(sample)
        return self._last_survey

    def candidates(self, sample: Sequence[SamplePage]) -> list[Pair]:
        survey = self._survey(sample)
        return pairs_of(survey, (self._prior or shipped_prior()).probabilities(*describe_rules(survey)))

    def align(self, sample: Sequence[SamplePage], pairs: Sequence[Pair], seeds: SeedIndex) -> Alignment:
        survey = self._survey(sample)
        subjects = {layout.page: subject for layout, subject in zip(survey.layouts, survey.subjects, strict=True)}
        facts = {page.name: known_facts(page, subject, seeds) for page, subject in subjects.items()}
        names = {
            match_key(name): name for name in sorted({s.predicate for s in seeds.all() if s.source != "published"})
        }
        names |= {match_key(term): relation for relation, terms in self._options.lexicon.items() for term in terms}
        topics = [Topic(page.name, s.text, s.field.index if s.field else None) for page, s in subjects.items()]
        return Alignment(topics, align_pairs(pairs, facts, {page.name: page.language for page in subjects}, names))

    def propagate(self, sample: Sequence[SamplePage], pairs: Sequence[Pair], alignment: Alignment) -> list[Example]:
        return propagate_labels(pairs, alignment.labels, {e.page.name: e.boxes for e in sample if e.boxes})

    def train(
        self, sample: Sequence[SamplePage], pairs: Sequence[Pair], topics: Sequence[Topic], labels: Sequence[Example]
    ) -> Trained:
        survey = self._survey(sample)
        scores = {label.pair: label.score for label in labels}
        accepted = [pair for pair in pairs if scores.get(pair.id, 0.0) >= _ACCEPTED]
        fields = {entry.page.name: entry.page.fields for entry in sample}
        model = {
            "format": MODEL_FORMAT,
            "profile": survey.profile.to_json(),
            "subjects": asdict(survey.subject_model),
            "verdicts": [[list(rule), *rest] for rule, *rest in _verdicts(pairs, scores).rows],
            "relations": {pairs[label.pair].label: label.relation for label in labels if label.relation},
            "placeholders": find_placeholders(accepted),
            "label_starts": sorted(
                {fields[p.page][p.label_field].text for p in pairs if p.id in scores and not _in_one_field(p)}
            ),
        }
        held_out = set(sorted(fields)[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY])
        trial = _verdicts([pair for pair in pairs if pair.page not in held_out], scores)
        tested = by_rule([pair for pair in accepted if pair.page in held_out])
        agreed = sum(len(members) for rule, members in tested.items() if trial.confidence(rule) >= _ACCEPTED)
        return Trained(model, sum(map(len, tested.values())), agreed)

    def extractor(self, model: Mapping[str, Any]) -> Extractor:
        return FullExtractor(model)


def _in_one_field(pair: Pair) -> bool:
    return pair.label_field == pair.value_field


def _verdicts(pairs: Sequence[Pair], scores: Mapping[int, float]) -> Verdicts:
    return Verdicts(
        Verdict(rule, max(scores.get(pair.id, 0.0) for pair in members), len({pair.page for pair in members}))
        for rule, members in by_rule(pairs).items()
    )
