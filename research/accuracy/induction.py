"""Scores the inducer apart from the model: gold marks of two thirds of a site's pages in, the other third out."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from lxml.etree import _Element

from openceres.extract.induce.fitting import fit_wrapper
from openceres.extract.induce.locating import mark_page
from openceres.extract.induce.marks import Marked, SampleView
from openceres.extract.wrapper.language import Wrapper
from openceres.extract.wrapper.reading import read_page, view_of
from openceres.page.document import Page, parse_page
from openceres.page.fact import Basis, Fact
from openceres.page.text import strip_colon
from research.accuracy.corpus import Benchmark, CorpusSite
from research.accuracy.running import SiteResult

Json = Mapping[str, Any]

_WITHHELD_EVERY = 3
_RELATIONS = {"old_price": "listPrice", "rating": "ratingValue", "rating_count": "ratingCount", "other": None}


def score_induction(benchmark: Benchmark, site: CorpusSite) -> SiteResult:
    wrapper, withheld = induce_from_gold(site)
    results = {page.name: read_page(wrapper, view_of(wrapper, page)) for page in withheld}
    facts = [asdict(fact) | {"page": name} for name, result in results.items() for fact in result.facts]
    scores = _scores(benchmark, site, facts, list(results)) if withheld else {}
    if withheld:
        scores["fits"] = sum(not result.misfits for result in results.values()) / len(results)
    return SiteResult(site, scores, [], False)


def induce_from_gold(site: CorpusSite) -> tuple[Wrapper, list[Page]]:
    """The wrapper, and the pages that it has not seen."""
    spots = json.loads((site.folder / "spots.json").read_bytes())
    pages = [parse_page((site.folder / "pages" / name).read_bytes(), name) for name in sorted(spots)]
    withheld = pages[_WITHHELD_EVERY - 1 :: _WITHHELD_EVERY] or pages[1:]
    sample = [gold_marks(page, spots[page.name]) for page in pages if page not in withheld]
    return fit_wrapper(sample).wrapper, withheld


def gold_marks(page: Page, spots: Json) -> Marked:
    subject = spots["subject"]
    return mark_page(SampleView(page), subject["text"], holder_of(page, subject), _gold_facts(page, spots))


def _gold_facts(page: Page, spots: Json) -> Iterator[Fact]:
    def fact(name: str, value: Json, basis: Basis, label: Json | None = None, **more: Any) -> Iterator[Fact]:
        if value["text"] and (xpath := holder_of(page, value)):
            yield Fact(
                "",
                name,
                value["text"],
                1,
                xpath,
                label_xpath=holder_of(page, label) if label else None,
                basis=basis,
                **more,
            )

    for own in spots["facts"]:
        yield from fact(strip_colon(own["label"]["text"]), own["value"], "label", own["label"])
    for own in spots["bare"]:
        relation = _RELATIONS.get(own["kind"], own["kind"])
        link = page.resolve(own["text"]) if relation == "image" else None
        value = own | {"text": link or own["text"]}
        yield from fact(own["kind"], value, "inferred", relation=relation, object_url=link)
    records = count(1)
    for table in spots["records"]:
        for cells, record in zip(table["rows"], records, strict=False):
            for cell, header in zip(cells, [*table["columns"], *[None] * len(cells)], strict=False):
                if header and header["text"]:
                    yield from fact(header["text"], cell, "label", header, record=record)
                else:
                    yield from fact("cell", cell, "inferred", record=record)
    for item, card in enumerate(spots["items"], 1):
        for key, relation in (("name", "name"), ("price", "price"), ("old_price", "listPrice")):
            yield from fact(relation, card[key], "inferred", relation=relation, item=item)
        for value in card["values"]:
            yield from fact("value", value, "inferred", item=item)
        if link := card["url"] and page.resolve(card["url"]):
            yield from fact(
                "url", card["name"] | {"text": link}, "inferred", relation="url", object_url=link, item=item
            )


def holder_of(page: Page, text: Json) -> str | None:
    # The labels' parser leaves in the head what a browser moves to the body.
    paths = (xpath.replace("/html/head/", "/html/*/") for xpath, _ in text["nodes"])
    elements = [element for xpath in paths if (element := page.element_at(xpath)) is not None]
    lines: list[list[_Element]] = [[element, *element.iterancestors()][::-1] for element in elements]
    shared = [step[0] for step in zip(*lines, strict=False) if len(set(step)) == 1]
    return page.xpath(shared[-1]) if shared else None


def _scores(benchmark: Benchmark, site: CorpusSite, facts: Sequence[Json], pages: Sequence[str]) -> dict[str, float]:
    """By the reference scorers, on a copy of the labels that has only these pages."""
    bench = benchmark.module("bench")
    rows = [fact for fact in facts if fact["record"] is None]
    with tempfile.TemporaryDirectory(prefix="openceres-induction-") as folder:
        for file in site.folder.glob("*.json"):
            labels = json.loads(file.read_bytes())
            own = labels if file.stem == "about" else {name: labels[name] for name in pages if name in labels}
            Path(folder, file.name).write_text(json.dumps(own), encoding="utf-8")
        gold = json.loads(Path(folder, "gold.json").read_bytes())
        if site.kind == "listings":
            return dict(bench.scoring_values.score_listing(rows, gold))
        records = [fact for fact in facts if fact["record"] is not None]
        return dict(bench.score_site(Path(folder), bench.Output(rows, records, 0)))
