"""Reads a sample of a site: its profile, its topics, and every place where each rule applies."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from openceres.extract.full.profiling import profile_site
from openceres.extract.full.readings import Reading, Rule, candidate_readings, rule_of
from openceres.extract.full.subjects import learn_subjects
from openceres.extract.method import SamplePage


class Sighting(NamedTuple):
    page: int
    reading: Reading


class Survey:
    """Pages are numbered in the order of their names, so that the order of the crawl decides nothing."""

    def __init__(self, sample: Sequence[SamplePage]) -> None:
        self.sample = sample
        self.profile, self.layouts = profile_site(sorted(sample, key=lambda entry: entry.page.name))
        self.subject_model = learn_subjects(self.layouts)
        self.subjects = [self.subject_model.find(layout) for layout in self.layouts]

    @cached_property
    def sightings(self) -> dict[Rule, list[Sighting]]:
        found = defaultdict(list)
        for page, layout in enumerate(self.layouts):
            for reading in candidate_readings(layout):
                if not reading.anchor.splits(self.subjects[page].field):
                    found[rule_of(layout, reading.anchor, reading.region.kind)].append(Sighting(page, reading))
        return dict(found)
