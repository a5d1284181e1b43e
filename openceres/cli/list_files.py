"""Where the list commands read pages and labels, and how they write."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from openceres._logs import get_logger
from openceres.crawl.events import Captured
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.source import crawl, locate
from openceres.errors import InputError
from openceres.evaluation.datasets.roundups import read_list_benchmark
from openceres.extract.roundups.annotations import label_pages, read_annotations
from openceres.extract.roundups.items import LabelledPage
from openceres.hints.lists import ListSettings
from openceres.page.document import Page, parse_page
from openceres.page.domains import domain_of
from openceres.page.tree import UnreadablePageError
from openceres.site.file import load_site
from openceres.site.home import Home

logger = get_logger(__name__)


@dataclass(frozen=True)
class Origin:
    name: str
    source: str
    crawl: CrawlSettings
    lists: ListSettings

    @classmethod
    def of(cls, source: str | None, site_name: str | None, home_folder: Path | None) -> Self:
        """A source given beside a site is read with that site's settings."""
        if site_name:
            home = Home.locate(home_folder)
            site = load_site(home, site_name)
            source = locate(source) if source else locate(site.source, home.root)
            return cls(site.name, source, site.crawl, site.lists.relative_to(home.root))
        if not source:
            raise InputError("Which pages? Give their source, or --site for a site added before.")
        return cls(Path(locate(source)).name, source, CrawlSettings.model_validate({}), ListSettings())

    def pages(self) -> Iterator[Page]:
        found = False
        with closing(crawl(self.source, self.crawl, {})) as events:
            for event in events:
                if isinstance(event, Captured):
                    found = True
                    try:
                        yield parse_page(event.body, event.name, event.url, event.charset)
                    except UnreadablePageError as error:
                        logger.warning("%s is left out: %s.", event.name, error)
        if not found:
            raise InputError(f"{self.source} gave no pages. Check the source.")

    def publisher(self, page: Page) -> str:
        return domain_of(page.base_url) or self.name


def read_labelled(labels: Path, source: str | None, site: str | None, home: Path | None) -> list[LabelledPage]:
    if labels.is_dir():
        return read_list_benchmark(labels / "lists" if (labels / "lists").is_dir() else labels)
    return label_pages(read_annotations(labels), Origin.of(source, site, home).pages())


def check_new(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists, and may hold work that cannot be made again. Move it, or choose another name.")


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A path to write, which becomes `out` only if all goes well."""
    if not out.absolute().parent.is_dir():
        raise InputError(f"The folder {out.parent} does not exist. Make it first.")
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".openceres-") as folder:
        draft = Path(folder, "draft")
        yield draft
        draft.replace(out)
