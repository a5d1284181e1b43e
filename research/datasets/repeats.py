"""The benchmark's pages as samples that are known to list certain items, or to hold certain records."""

import csv
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from lxml.etree import _Element

from openceres.errors import InputError
from openceres.extract.template.sampling import shuffled
from openceres.page.document import Page, parse_page

_SAMPLE_PAGES = 6
_FEW_PAGES = 3


class KnownPage(NamedTuple):
    """The names of its `items`, and the text of each of its `records`. None where nobody has looked."""

    page: Page
    items: Sequence[str] | None
    records: Sequence[str] | None


@dataclass(frozen=True)
class KnownSample:
    site: str
    read: Sequence[Callable[[], KnownPage]]
    weight: float = 1.0


def known_samples(folder: Path) -> list[KnownSample]:
    """A site comes whole and as single pages, since one page is all that some runs have."""
    if not (folder / "listings").is_dir() or not (folder / "detail").is_dir():
        raise InputError(f"{folder} is not the unpacked benchmark: it needs the folders listings/ and detail/.")
    samples = []
    for sample in _sites(folder):
        samples.append(sample)
        if len(sample.read) > 1:
            samples.append(replace(sample, read=sample.read[:1], weight=0.3 * sample.weight))
    return [*samples, *_single_pages(folder / "lists")]


def _sites(folder: Path) -> Iterator[KnownSample]:
    for pages in sorted(folder.glob("*/*/pages")):
        site, kind = pages.parent, pages.parent.parent.name
        paths = [pages / name for name in shuffled(path.name for path in pages.iterdir())]
        if kind == "listings":
            items = {name: [item["name"] for item in own] for name, own in _read(site / "gold.json").items()}
            yield KnownSample(site.name, [partial(_known, path, None, items[path.name], None) for path in paths], 2)
        elif (site / "records.json").exists():
            tables = _read(site / "records.json")
            rows = {path: [" ".join(row) for own in tables.get(path.name, ()) for row in own["rows"]] for path in paths}
            yield KnownSample(
                site.name, [partial(_known, path, None, [], rows[path]) for path in paths[:_SAMPLE_PAGES]]
            )
        else:
            yield KnownSample(site.name, [partial(_known, path, None, [], None) for path in paths[:_FEW_PAGES]], 0.5)


def _single_pages(folder: Path) -> Iterator[KnownSample]:
    """Round-ups are left out, as another extractor reads them."""
    if not (folder / "pages.tsv").exists():
        return
    with (folder / "pages.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            path, lists = folder / row["file"], row["kind"] in ("collection", "listing")
            if row["kind"] != "round-up" and (not lists or digest_of(path) in model_labels()):
                read = partial(_known, path, row["url"], None if lists else [], None)
                yield KnownSample(path.name.partition("__")[0], [read], 1 if lists else 0.3)


def _known(path: Path, url: str | None, items: Sequence[str] | None, records: Sequence[str] | None) -> KnownPage:
    page = parse_page(path.read_bytes(), path.name, url)
    labels = model_labels().get(digest_of(path), {})
    found = {kind: [text for xpath in xpaths for text in _texts(page, xpath)] for kind, xpaths in labels.items()}
    return KnownPage(page, found.get("items", items), found.get("records", records))


@cache
def model_labels() -> Mapping[str, Mapping[str, Sequence[str]]]:
    """For pages that the benchmark leaves unlabelled, by digest: XPaths of their items' names or of their records."""
    return _read(Path(__file__).with_name("repeat_labels.json"))


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def _texts(page: Page, xpath: str) -> Iterator[str]:
    for element in cast("list[_Element]", page.root.xpath(xpath)):
        yield " ".join(cast("list[str]", element.xpath(".//text()[not(parent::script or parent::style)]")))


def _read(path: Path) -> dict[str, Any]:
    return cast("dict[str, Any]", json.loads(path.read_text(encoding="utf-8")))
