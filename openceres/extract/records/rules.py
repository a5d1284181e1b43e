"""The repeats of a sample that the network takes to be about each page's topic, and their records."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from openceres.extract.learn.network import Network
from openceres.extract.repeats.cells import Row
from openceres.extract.repeats.columns import RELATIONS, Columns, learn_columns
from openceres.extract.repeats.cues import ABOUT_TOPIC, PROMOTED, THIS_ONE
from openceres.extract.repeats.discovery import Repeat
from openceres.extract.repeats.features import link_of
from openceres.extract.repeats.headings import heading_of, is_related_box
from openceres.extract.repeats.kinds import CHANGE
from openceres.extract.repeats.layout import TABLE, Block, Layout, PageParts
from openceres.extract.repeats.survey import Survey, likeliest
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.text import match_key

_ANY = "*"


@dataclass(frozen=True)
class Verdict:
    columns: Columns
    confidence: float


@dataclass(frozen=True)
class RecordRule:
    """`verdicts` go by a table's header or by the heading over other rows. None refuses. `*` stands for the rest."""

    layout: Layout
    verdicts: Mapping[str, Verdict | None]


class RecordList(NamedTuple):
    """One table or list on a page. It begins, with its header, at the piece `start`."""

    start: int
    rows: Sequence[Row]
    heading: str
    columns: Columns
    confidence: float

    @property
    def is_log(self) -> bool:
        return any(CHANGE.search(cell.text) for row in self.rows for cell in row.cells)


@dataclass(frozen=True)
class RecordRules:
    rules: Sequence[RecordRule] = ()

    def lists(self, parts: PageParts, subject: str) -> list[RecordList]:
        found = []
        for rule in self.rules:
            for block in rule.layout.blocks(parts):
                heading = heading_of(parts.pieces, block)
                verdict = rule.verdicts.get(_variant(block.header, heading), rule.verdicts.get(_ANY))
                if verdict and not (_compares(block, subject) or _is_promotion(parts, block, heading)):
                    section = block.caption or ("" if heading == subject else heading)
                    found.append(RecordList(block.start, block.rows, section, verdict.columns, verdict.confidence))
        return found


def record_facts(page: Page, lists: Sequence[RecordList], subject: str) -> list[Fact]:
    """In page order. Of two rows that overlap, the outer."""
    rows = sorted(((row, own) for own in lists for row in own.rows), key=lambda pair: (pair[0].start, -pair[0].end))
    facts: list[Fact] = []
    number = end = 0
    for row, own in rows:
        if row.start >= end and (cells := list(_cells(page, row, own, subject, number + 1))):
            facts += cells
            number, end = number + 1, row.end
    return facts


def learn_records(survey: Survey, network: Network) -> RecordRules:
    repeats = survey.by_heading
    chances = dict(likeliest(repeats, survey.describe(repeats), network))
    alike: dict[str, list[Repeat]] = defaultdict(list)
    for repeat in repeats:
        alike[repr(repeat.layout)].append(repeat)
    accepted = (own for own in alike.values() if not chances.keys().isdisjoint(own))
    return RecordRules([_rule(own, chances, survey.language) for own in accepted])


def _rule(repeats: Sequence[Repeat], chances: Mapping[Repeat, float], language: str | None) -> RecordRule:
    verdicts = {
        _variant(repeat.header, repeat.heading) or _ANY: (
            Verdict(learn_columns(repeat, language), chances[repeat]) if repeat in chances else None
        )
        for repeat in repeats
    }
    accepted = [verdict for verdict in verdicts.values() if verdict]
    if _ANY not in verdicts and len(accepted) > 0.7 * len(verdicts):
        columns = Columns() if repeats[0].layout.tag == TABLE else accepted[0].columns
        verdicts[_ANY] = Verdict(columns, min(verdict.confidence for verdict in accepted))
    return RecordRule(repeats[0].layout, verdicts)


def _variant(header: Sequence[str], heading: str) -> str:
    return " | ".join(header) or heading


def _is_promotion(parts: PageParts, block: Block, heading: str) -> bool:
    is_promoted = not block.header and PROMOTED.search(heading) and not ABOUT_TOPIC.search(heading)
    return bool(is_promoted and link_of(block.rows[0])) or is_related_box(parts.pieces, block)


def _compares(block: Block, subject: str) -> bool:
    """Whether the topic is one column or one row among others. Their values are not about it."""
    name = match_key(subject)
    if not block.header or len(name) < 3:
        return False
    own_columns = sum(name in match_key(key) or bool(THIS_ONE.search(key)) for key in block.header[1:])
    if own_columns == 1 and len(block.header) > 2:
        return True
    own = [cell for row in block.rows for cell in row.cells[:2] if match_key(cell.text) == name]
    return len(own) == 1 and len(block.rows) > 1


def _cells(page: Page, row: Row, within: RecordList, subject: str, number: int) -> Iterator[Fact]:
    for cell, name in within.columns.values(row):
        yield Fact(
            subject=subject,
            predicate=name,
            object=cell.text,
            confidence=within.confidence,
            xpath=page.xpath(cell.part.element),
            section=tuple(filter(None, (within.heading, row.group, *cell.above))),
            object_url=cell.link and page.resolve(cell.link),
            relation=name if not cell.label and name in RELATIONS else None,
            label_xpath=page.xpath(cell.label_part.element) if cell.label_part else None,
            basis="label" if cell.label else "inferred",
            record=number,
        )
