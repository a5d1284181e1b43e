"""Measures a live site's first run, a run with nothing changed, and a run after a redesign."""

import argparse
import os
import re
import tempfile
from pathlib import Path

import openceres
from benchmarks.corpus import find_pages, require_pages, write_corpus
from benchmarks.measure import command_cost
from demo.server import serving
from openceres.site.home import Home
from openceres.store.runs import list_runs

_SITE = "benchmark"
_CLASSES = re.compile(rb"""(?<=\sclass=["'])[^"'<>]*""", re.IGNORECASE)
_OPENING = re.compile(rb"<(?:li|td|dd|p|h1)(?:\s[^<>]*)?>", re.IGNORECASE)
_CLOSING = re.compile(rb"</(?:li|td|dd|p|h1)\s*>", re.IGNORECASE)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.refresh", description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of one site's .html files")
    pages = require_pages(parser, parser.parse_args().pages)
    os.environ.pop("OPENCERES_STORE", None)
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        served = write_corpus(pages, len(pages), Path(scratch, "www"))
        with serving(served) as root:
            urls = Path(scratch, "urls.txt")
            urls.write_text("".join(f"{root}{page.name}\n" for page in find_pages(served)))
            _compare_runs(urls, served, Home(Path(scratch, "home")))


def redesigned(body: bytes) -> bytes:
    """Every class has a new name, and the content of each item, cell, paragraph and main heading a new wrapper."""
    renamed = _CLASSES.sub(lambda found: b" ".join(b"v2" + name[::-1] for name in found[0].split()), body)
    return _CLOSING.sub(rb"</span>\g<0>", _OPENING.sub(rb"\g<0><span>", renamed))


def _compare_runs(urls: Path, served: Path, home: Home) -> None:
    print("| Run | Wall time | Learned | Facts | Kept their id | Added | Retired |\n|---|---|---|---|---|---|---|")
    first = _run("First", urls, home, set())
    second = _run("Unchanged", urls, home, first)
    for page in find_pages(served):
        page.write_bytes(redesigned(page.read_bytes()))
    _run("Redesigned", urls, home, second)


def _run(name: str, urls: Path, home: Home, before: set[str]) -> set[str]:
    site, log = ("--site", _SITE, "--home", str(home.root)), urls.with_suffix(".log")
    cost = command_cost("run", urls, *site, log=log, may_be_held=True)
    (record,) = list_runs(home.store, _SITE, 1)
    if record.status == "held":
        name += ", held and then accepted"
        command_cost("accept", *site, log=log)
    ids = set(openceres.query("SELECT id FROM current_triples", home=home.root)["id"].to_pylist())
    counts = " | ".join(f"{len(some):,}" for some in (ids, ids & before, ids - before, before - ids))
    print(f"| {name} | {cost.seconds:.0f} s | {'yes' if record.ran('train') else 'no'} | {counts} |", flush=True)
    return ids


if __name__ == "__main__":
    main()
