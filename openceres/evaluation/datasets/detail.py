"""Finds labelled sites in the benchmark's layout and in SWDE's."""

import mimetypes
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from openceres.errors import InputError
from openceres.evaluation.datasets.gold import Gold, is_list_of_strings, read_gold, read_json_object
from openceres.page.document import Page, parse_page
from openceres.page.tree import UnreadablePageError

# SWDE names a site's folder, and Expanded SWDE its file, like `movie-imdb(2000)`.
_SWDE_NAME = re.compile(r"(?P<site>[^-]+-.+)\(\d+\)")


@dataclass(frozen=True)
class LabelledSite:
    name: str
    folder: Path
    gold_file: Path
    doubtful: Sequence[str] = ()
    seeds: Path | None = None

    @property
    def domain(self) -> str:
        """`movie` for `movie-imdb`."""
        return self.name.partition("-")[0]

    @cached_property
    def gold(self) -> Gold:
        """The labels of the pages that are there, so that a part of a published data set can be scored."""
        gold = read_gold(self.gold_file, self.doubtful)
        present = {name: gold.pages[name] for name in self.page_names if name in gold.pages}
        if not present:
            raise InputError(f"{self.gold_file} labels no page in {self.folder}. Its keys must be the files' names.")
        return replace(gold, pages=present)

    @cached_property
    def page_names(self) -> list[str]:
        files = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        return sorted(path.as_posix() for path in files if _may_be_a_page(path))

    def page(self, name: str) -> Page:
        """A page that is over a limit reads as an empty one, so its gold facts count as missed."""
        try:
            return parse_page((self.folder / name).read_bytes(), name)
        except UnreadablePageError:
            return parse_page(b"", name)

    def pages(self) -> Iterator[Page]:
        return map(self.page, self.page_names)


def _may_be_a_page(path: Path) -> bool:
    return not path.name.startswith(".") and "html" in (mimetypes.guess_type(path)[0] or "html")


def find_sites(folder: Path, gold_folder: Path | None = None) -> list[LabelledSite]:
    """The sites in or below `folder`, by name. Expanded SWDE's files are looked for in `gold_folder`, if given."""
    for path in (folder, gold_folder):
        if path and not path.is_dir():
            raise InputError(f"{path} is not a folder.")
    sites = [*_benchmark_sites(folder), *_swde_sites(folder, gold_folder or folder)]
    if not sites:
        raise InputError(
            f"No labelled site in {folder}. Expected SITE/pages/ beside SITE/gold.json, or SWDE's "
            "DOMAIN/DOMAIN-SITE(N)/ with Expanded SWDE's DOMAIN-SITE(N).json there or in the folder given as --gold."
        )
    return sorted(sites, key=lambda site: site.name)


def near(folder: Path, pattern: str, depth: int = 3) -> Iterator[Path]:
    """What matches in the folder's top `depth` levels, so that its many pages need not be listed."""
    for level in range(depth):
        yield from folder.glob("*/" * level + pattern)


def _benchmark_sites(folder: Path) -> Iterator[LabelledSite]:
    for gold_file in near(folder, "gold.json"):
        site = gold_file.parent
        if not (site / "pages").is_dir():
            continue
        about, seeds = site / "about.json", min(site.glob("seeds.*"), default=None)
        doubtful = read_json_object(about).get("ignore", []) if about.exists() else []
        if not is_list_of_strings(doubtful):
            raise InputError(f'{about}: "ignore" must be a list of regular expressions.')
        yield LabelledSite(site.resolve().name, site / "pages", gold_file, cast("list[str]", doubtful), seeds)


def _swde_sites(folder: Path, gold_folder: Path) -> Iterator[LabelledSite]:
    gold_files = {m["site"]: path for path in near(gold_folder, "*).json") if (m := _SWDE_NAME.fullmatch(path.stem))}
    for pages in near(folder, "*)"):
        if pages.is_dir() and (named := _SWDE_NAME.fullmatch(pages.name)) and named["site"] in gold_files:
            yield LabelledSite(named["site"], pages, gold_files[named["site"]])
