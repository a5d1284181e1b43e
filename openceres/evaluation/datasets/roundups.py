"""Reads the benchmark's list pages, whose labels are text, and finds each label's place on its page."""

import csv
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openceres.errors import InputError
from openceres.extract.roundups import cues
from openceres.extract.roundups.items import Item, LabelledPage, Offer, Passage
from openceres.extract.roundups.lines import Line, Outline, passage_of
from openceres.extract.roundups.screen import headline
from openceres.page.document import Page, parse_page
from openceres.page.domains import domain_of
from openceres.page.text import match_key


def read_list_benchmark(folder: Path) -> list[LabelledPage]:
    """`gold.json` labels `roundups/`, and `pages.tsv` gives the kind and address of every page.

    Articles in `other/` have no labels and some are round-ups, so those with a round-up's headline are left out.
    """
    try:
        gold = json.loads((folder / "gold.json").read_text(encoding="utf-8"))
        with (folder / "pages.tsv").open(encoding="utf-8", newline="") as listing:
            rows = list(csv.DictReader(listing, delimiter="\t"))
        pages = []
        for row in rows:
            page = parse_page((folder / row["file"]).read_bytes(), row["file"])
            if row["file"].startswith("other/") and row["kind"] == "article" and _may_be_round_up(headline(page)):
                continue
            labels = gold[Path(row["file"]).name]["items"] if row["file"].startswith("roundups/") else []
            pages.append(LabelledPage(domain_of(row["url"]), page, locate_items(page, labels)))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{folder} is not a list benchmark with gold.json and pages.tsv: {error}") from error
    return pages


def _may_be_round_up(text: str) -> bool:
    return bool(cues.ROUND_UP.search(text)) and not cues.ADVICE.search(text)


def locate_items(page: Page, labels: Sequence[Mapping[str, Any]]) -> list[Item]:
    if not labels:
        return []
    outline = Outline(page)
    keys = [match_key(line.text) for line in outline.lines]
    names: list[Line] = []
    for label in labels:
        names.append(_name_line(outline, keys, label, after=names[-1].index + 1 if names else 0))
    ends = [line.index for line in names[1:]] + [len(keys)]
    items = []
    for label, name, end in zip(labels, names, ends, strict=True):
        lines = outline.lines[name.index + (not name.is_prose) : end]
        links = [link for link in outline.links if link.href in label["links"] and name.index - 3 <= link.line < end]
        # A label that has no place on the page still counts against recall.
        review, nowhere = [], (page.root, range(0))
        for text in label["review"]:
            key = match_key(text)
            fields = [field for line in lines if _is_part(keys[line.index], key) for field in line.fields]
            review.append(passage_of(fields, text=text) if fields else Passage(text, *nowhere))
        offers = [link.offer() for link in links]
        offers += [Offer(href, *nowhere) for href in label["links"] if all(link.href != href for link in links)]
        items.append(Item(passage_of(name.fields, text=label["name"]), tuple(review), tuple(offers)))
    return items


def _is_part(line: str, paragraph: str) -> bool:
    within = len(line) > 50 and line in paragraph
    return within or (len(paragraph) > 0.4 * len(line) and paragraph in line)


def _name_line(outline: Outline, keys: Sequence[str], label: Mapping[str, Any], after: int) -> Line:
    """Summaries and captions repeat a name. The item's own is the most prominent one shortly before its review."""
    wanted = match_key(label["name_field"])
    lines = [line for line in outline.lines[after:] if _shows_name(line, keys[line.index], wanted)]
    lines = lines or [line for line in outline.lines[after:] if wanted in keys[line.index]]
    if not lines:
        raise ValueError(f"{outline.page.name} does not show {label['name_field']!r}")
    longest = max(map(match_key, label["review"]), key=len, default="")
    review = max((line.index for line in outline.lines[after:] if _is_part(keys[line.index], longest)), default=None)
    if review is not None:
        before = [line for line in lines if line.index <= review] or lines
        lines = [line for line in before if line.index >= before[-1].index - 12]
    return min(lines, key=lambda line: (line.setting.level or 7, line.index))


def _shows_name(line: Line, key: str, wanted: str) -> bool:
    return key == wanted or (line.bold > 0 and match_key(line.fields[0].text) == wanted)
