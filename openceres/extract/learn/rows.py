"""Learns a site's listings and records."""

from dataclasses import replace

from openceres.extract.listings.rules import ListingRules, item_facts, learn_listings
from openceres.extract.method import Candidates, SamplePage
from openceres.extract.program.rows import RowRules
from openceres.extract.records.rules import learn_records
from openceres.extract.repeats.networks import RepeatNetworks, shipped_networks
from openceres.extract.repeats.survey import Survey
from openceres.extract.template.sample import AlignedSample
from openceres.page.document import Page
from openceres.page.fact import Fact


def learn_rows(survey: Survey, networks: RepeatNetworks, expects_listings: bool = True) -> RowRules:
    listings = learn_listings(survey, networks) if expects_listings else ListingRules()
    return RowRules(listings, learn_records(survey, networks.records))


def with_rows(candidates: Candidates, sample: AlignedSample, expects_listings: bool) -> Candidates:
    rules = learn_rows(Survey(sample), shipped_networks(), expects_listings)
    program = {**candidates.template["program"], "rows": rules.to_data()}
    return replace(candidates, template={**candidates.template, "program": program})


def read_listing(page: Page) -> list[Fact]:
    """The items of one page, for a site that has no program. It costs some twenty parses."""
    survey = Survey(AlignedSample([SamplePage(page)]))
    return item_facts(page, learn_listings(survey, shipped_networks()).items(page, survey.pages[0]))
