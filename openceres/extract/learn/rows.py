"""Learns a site's listings and records."""

from dataclasses import replace

from openceres.extract.listings.rules import learn_listings
from openceres.extract.method import Candidates
from openceres.extract.program.rows import RowRules
from openceres.extract.records.rules import learn_records
from openceres.extract.repeats.networks import RepeatNetworks, shipped_networks
from openceres.extract.repeats.survey import Survey
from openceres.extract.template.sample import AlignedSample


def learn_rows(survey: Survey, networks: RepeatNetworks) -> RowRules:
    return RowRules(learn_listings(survey, networks), learn_records(survey, networks.records))


def with_rows(candidates: Candidates, sample: AlignedSample) -> Candidates:
    rules = learn_rows(Survey(sample), shipped_networks())
    program = {**candidates.template["program"], "rows": rules.to_data()}
    return replace(candidates, template={**candidates.template, "program": program})
