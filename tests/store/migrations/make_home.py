"""Saves a small home as a release makes it, for later releases to be tested against.

Run `python -m tests.store.migrations.make_home FORMAT COMMAND` with that release's `openceres` command.
"""

import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.support import library, shop

HOMES = Path(__file__).parent / "homes"
HELD_BACK = 3


def make_home(root, number, command):
    """`books` has history, corrections and a rollback, `held` a standing hold, and `shop` cards and their pages."""

    def call(*arguments, status=0):
        assert subprocess.run([*command, *arguments, "--home", root], cwd=root).returncode == status

    def add(site, more=""):
        with (root / "sites" / f"{site}.yaml").open("a") as file:
            file.write(more or f"source: {site}\nrender: false\n")

    (root / "sites").mkdir()
    books, held = (library.write_pages(root / site, range(8)) for site in ("books", "held"))
    (root / "shop" / "stools").mkdir(parents=True)
    (root / "shop" / "all.html").write_text(shop.listing(map(shop.card, range(8))))
    for n in range(6):
        (root / "shop" / "stools" / f"{n}.html").write_text(shop.product(n))
    for site in ("books", "held", "shop"):
        add(site)
        call("run", "--site", site)

    (books / "0.html").write_text(library.page(0, {"Price": "$9.99"}))
    call("run", "--site", "books")
    add("books", "predicates: {rename: {Pages: Length}, drop: [Published]}\n")
    if number > 1:
        call("teach", "--site", "books", "--page", "1.html", "--field", "Imprint", "--value", "Tern House")
    if number > 2:
        (root / "tables").mkdir()
        (root / "tables/things.yaml").write_text("columns: {name: text, price: money}")
        add("shop", "page_types: {rename: {product: stool}}\n")
        call("run", "--site", "shop")
    call("run", "--site", "books")
    (books / "7.html").unlink()
    call("run", "--site", "books")
    call("rollback", "--site", "books")
    library.write_pages(books, [7])

    for n in range(3, 8):
        (held / f"{n}.html").unlink()
    call("run", "--site", "held", status=HELD_BACK)


def unpack_home(number, home):
    with tarfile.open(HOMES / f"format-{number}.tar.xz") as archive:
        # Python has had filters since 3.11.4, and Debian 12 has 3.11.2.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(home.root)


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make_home(Path(folder), int(sys.argv[1]), shlex.split(sys.argv[2]))
        with tarfile.open(HOMES / f"format-{sys.argv[1]}.tar.xz", "w:xz") as archive:
            for part in ("books", "held", "shop", "sites", "tables", "store", "kb.duckdb"):
                if Path(folder, part).exists():
                    archive.add(Path(folder, part), part, filter=_without_owner)
