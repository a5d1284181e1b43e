"""Times the commands that read or correct a published site, on a small site and on one ten times as large."""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import openceres
from benchmarks.corpus import require_pages, write_corpus
from benchmarks.measure import command_cost

_SITE = "benchmark"
_EXAMPLE = "SELECT page, object FROM current_triples WHERE basis = 'label' AND length(object) < 40 ORDER BY id LIMIT 1"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of one site's .html files")
    parser.add_argument("--small", type=int, default=500, help="pages of the small site (default: %(default)s)")
    options = parser.parse_args()
    pages, sizes = require_pages(parser, options.pages), (options.small, 10 * options.small)
    os.environ.pop("OPENCERES_STORE", None)
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        small, large = (dict(_times(write_corpus(pages, size, Path(scratch, str(size), "pages")))) for size in sizes)
    print(f"| Command | {sizes[0]:,} pages | {sizes[1]:,} pages |\n|---|---|---|")
    for name in small:
        print(f"| `{name}` | {small[name]:.1f} s | {large[name]:.1f} s |")


def _times(pages: Path) -> Iterator[tuple[str, float]]:
    home, site = pages.parent, ("--site", _SITE)

    def seconds(*arguments: str | Path) -> float:
        return command_cost(*arguments, "--home", home, log=home / "log").seconds

    yield "run", seconds("run", pages, *site)
    yield "run, unchanged", seconds("run", *site)
    yield "run --reextract", seconds("run", *site, "--reextract")
    (home / "tables").mkdir()
    (home / "tables/things.yaml").write_text("columns: {name: text, author: list, price: money, isbn: text}")
    yield "table show, of a new table", seconds("table", "show", "things")
    yield "export --table, to xlsx", seconds("export", "--table", "things", "--out", home / "table.xlsx")
    yield "export, to csv", seconds("export", "--out", home / "facts.csv")
    yield "export --wide, to parquet", seconds("export", "--wide", "--out", home / "wide.parquet")
    yield "changes", seconds("changes", "--since", "yesterday")
    yield "site show", seconds("site", "show", _SITE)
    yield "review --out", seconds("review", *site, "--out", sheet := home / "sheet.txt")
    yield "review --apply", seconds("review", *site, "--apply", sheet)
    [example] = openceres.query(_EXAMPLE, home=home).to_pylist()
    taught = ("--field", "Taught", "--page", example["page"], "--value", example["object"], "--choice", "1")
    yield "teach", seconds("teach", *site, *taught)
    yield "report", seconds("report", *site, "--out", home / "report.html")


if __name__ == "__main__":
    main()
