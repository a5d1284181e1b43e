"""Render: decide whether the site has to be learned, and if so, choose the sample and measure it in the browser."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass

from openceres._wording import count
from openceres.extract.method import SamplePage
from openceres.extract.template import sampling
from openceres.extract.template.clustering import cluster, signature
from openceres.page.box import Box
from openceres.page.decode import decode
from openceres.page.document import Page
from openceres.pipeline.extraction import list_extractor
from openceres.pipeline.methods import TRAITS
from openceres.pipeline.published import FEW_PAGES, with_evidence
from openceres.pipeline.run import Run
from openceres.pipeline.stages import seeding
from openceres.pipeline.stages.drift import LearningNeed, learning_need
from openceres.store.database import Connection, dicts, insert
from openceres.store.packs import StoredPage, parse_stored
from openceres.store.runs import StageOutcome

_SEARCHED_PAGES = 5_000
_PAGES_PER_NAME = 2
_OUTSIZED_FIELDS = 20_000


@dataclass
class PageCensus:
    """The detail pages among those looked at, in order of preference."""

    signatures: dict[str, bytes]
    list_pages: int


def run_stage(run: Run) -> StageOutcome:
    with run.read("crawl") as crawled:
        verdict = learning_need(run, crawled)
        if not verdict.learn:
            return StageOutcome(summary=verdict.reason, skipped=True, misfits=list(verdict.pages))
        stored, favoured = _pages_to_survey(run, crawled, verdict)
        survey = _survey(run, stored)
        if not survey.signatures:
            return StageOutcome(summary="there is no detail page to learn from", skipped=True)
        templates = cluster(survey.signatures.values())
        numbers = {name: templates.assign(found) for name, found in survey.signatures.items()}
        template_of = {name: len(templates) if number is None else number for name, number in numbers.items()}
        ranked = sampling.interleave(sampling.alternate(favoured, list(template_of)), template_of)
        wanted = ranked[: TRAITS[run.site.method].sample_pages]
        pages = sampling.within_budget(run.packs.page(stored[name]) for name in wanted)
        chosen = pages[: TRAITS[run.site.method].rendered_pages if run.may_render else 0]
        results, notices = _render(run, crawled, chosen, stored)
    boxes = {name: result for name, result in results.items() if not isinstance(result, str)}
    pages.sort(key=lambda page: page.name)
    sample = [SamplePage(page, template_of[page.name], boxes.get(page.name)) for page in pages]
    with run.write("render") as db:
        insert(db, "sample", (_sample_row(entry, results) for entry in sample))
        insert(db, "boxes", ((name, at, *astuple(box)) for name in sorted(boxes) for at, box in boxes[name].items()))
        site_pages = run.record.stages["crawl"].counts["pages"]
        about = verdict.reason, json.dumps(templates.to_data()), verdict.odd_labels, survey.list_pages, site_pages
        insert(db, "about", [about])
    run.keep("sample", lambda: with_evidence(run, sample))
    if len(sample) < FEW_PAGES and not survey.list_pages:
        notices.append(
            f"OpenCeres learns from repetition across pages, and has only {count(len(sample), 'page')} here. "
            f"It gives what it can; with {FEW_PAGES} or more pages of one template it does better."
        )
    return StageOutcome(
        summary=f"{count(len(sample), 'page')} of {count(len(templates), 'template')} sampled, "
        f"{len(boxes):,} rendered; {verdict.reason}",
        counts={"templates": len(templates), "sampled": len(sample), "rendered": len(boxes)},
        notices=notices,
    )


def _pages_to_survey(run: Run, crawled: Connection, verdict: LearningNeed) -> tuple[dict[str, StoredPage], set[str]]:
    """Copies of one body would make its values look like the template's own text, so each body counts once."""
    distinct = crawled.execute("SELECT min(page) FROM pages GROUP BY snapshot").fetchall()
    names = sampling.spread(name for (name,) in distinct)
    favoured = set(verdict.pages)
    if len(names) > sampling.ALWAYS_SAMPLED and seeding.has_known_subjects(run):
        favoured |= _about_known_subjects(run, _look_up(crawled, names[:_SEARCHED_PAGES]))
    return _look_up(crawled, sampling.alternate(favoured, names)[: sampling.SURVEYED_PAGES]), favoured


def _look_up(crawled: Connection, names: list[str]) -> dict[str, StoredPage]:
    rows = {row["page"]: row for row in dicts(crawled, "FROM stored_pages WHERE page IN (SELECT unnest(?))", [names])}
    return {name: rows[name] for name in names}


def _about_known_subjects(run: Run, stored: Mapping[str, StoredPage]) -> set[str]:
    topics = {
        name: sampling.topic_names(decode(run.packs.body(page), page["charset"])) for name, page in stored.items()
    }
    pages_with = Counter(topic for found in topics.values() for topic in found)
    known = seeding.known_subjects(run, [topic for topic, pages in pages_with.items() if pages <= _PAGES_PER_NAME])
    return {name for name, found in topics.items() if found & known}


def _survey(run: Run, stored: Mapping[str, StoredPage]) -> PageCensus:
    lists = list_extractor(run.site, run.home.root)
    survey, outsized = PageCensus({}, 0), {}
    for name, page_row in stored.items():
        frame = run.packs.frame(page_row)
        try:
            with closing(parse_stored(page_row, frame)) as page:
                if lists and lists.extract(page):
                    survey.list_pages += 1
                elif len(page.fields) > _OUTSIZED_FIELDS:
                    outsized[name] = signature(page)
                else:
                    survey.signatures[name] = signature(page)
        except Exception:  # The extract stage reports this page.
            continue
    if len(survey.signatures) < FEW_PAGES:
        survey.signatures |= outsized
    return survey


def _render(
    run: Run, crawled: Connection, pages: Sequence[Page], stored: Mapping[str, StoredPage]
) -> tuple[dict[str, Mapping[int, Box] | str], list[str]]:
    """Each page's boxes, or why it has none; and notices."""
    results: dict[str, Mapping[int, Box] | str] = {}
    if not pages:
        return results, []
    # Selenium is slow to import, and most runs never get here.
    from openceres.page.browser import NoBrowserError, RenderError
    from openceres.page.render import Renderer

    try:
        with Renderer(run.site.browser) as renderer:
            for page in pages:
                sheets = _style_sheets(run, crawled, stored[page.name])
                try:
                    results[page.name] = renderer.boxes(page, sheets)
                except RenderError as error:
                    results[page.name] = str(error)
                run.progress(len(results), len(pages))
    except NoBrowserError as error:
        return {}, [f"{error} Going on with the DOM alone."]
    return results, []


def _style_sheets(run: Run, crawled: Connection, page: StoredPage) -> tuple[tuple[str, bytes], ...]:
    return tuple(
        (sheet["href"], run.packs.body(dicts(crawled, "FROM blobs WHERE snapshot = ?", [sheet["snapshot"]])[0]))
        for sheet in page["style_sheets"]
    )


def _sample_row(entry: SamplePage, results: Mapping[str, object]) -> tuple[object, ...]:
    name = entry.page.name
    problem = results[name] if name in results and entry.boxes is None else None
    return name, entry.template, len(entry.page.fields), name in results, entry.boxes is not None, problem
