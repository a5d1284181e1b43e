"""Saves a small home in the present format, for later versions to be tested against.

Run `python -m tests.pipeline.make_home` when the store's format changes. The homes saved before stay as they are.
"""

import tarfile
import tempfile
from pathlib import Path

from openceres.site.file import add_site, make_site
from openceres.site.home import Home
from openceres.store.base import STORE_FORMAT
from tests.support import library

HOMES = Path(__file__).parent / "homes"


def make_home(root):
    """Two runs of six books, between which one price went from $12.50 to $9.99."""
    home, pages = Home.locate(root), library.write_pages(root / "pages", range(6))
    add_site(home, make_site("books", {"source": "pages", "render": False}))
    library.run(home, "pages")
    (pages / "0.html").write_text(library.page(0, {"Price": "$9.99"}))
    library.run(home, "pages")


def unpack_home(number, home):
    with tarfile.open(HOMES / f"format-{number}.tar.xz") as archive:
        # Python has had filters since 3.11.4, and Debian 12 has 3.11.2.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(home.root)


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make_home(Path(folder))
        HOMES.mkdir(exist_ok=True)
        with tarfile.open(HOMES / f"format-{STORE_FORMAT}.tar.xz", "x:xz") as archive:
            for part in ("pages", "sites", "store", "kb.duckdb"):
                archive.add(Path(folder, part), part, filter=_without_owner)
