"""Times `wrapper.extract` on each site: in parses, from a cold start, and against any parsel scraper for it."""

import argparse
import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import lxml.html

import openceres
from benchmarks.corpus import require_pages
from benchmarks.parsel_scrapers import SCRAPERS, scrape
from openceres.library.wrapper import Wrapper
from openceres.page.text import match_key

_MOST_PAGES = 500
_COLD_START = """
import pathlib, sys, time, openceres
openceres.load(sys.argv[1]).extract(pathlib.Path(sys.argv[2]))
print(time.process_time())
"""


class Site(NamedTuple):
    name: str
    pages: list[Path]
    wrapper: Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scrapers", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each has one site's pages, as in SITE/pages")
    parser.add_argument("--wrappers", type=Path, help="a folder that keeps the learned wrappers for the next time")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each site (default: %(default)s)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        kept = options.wrappers or Path(scratch)
        sites = [_learned(folder, require_pages(parser, folder), kept) for folder in options.folders]
        _report(sites, options.rounds)


def _learned(folder: Path, pages: list[Path], kept: Path) -> Site:
    folder = folder.resolve()
    name = folder.parent.name if folder.name == "pages" else folder.name
    path = kept / f"{name}-{hashlib.sha256(bytes(folder)).hexdigest()[:8]}.json"
    if not path.exists():
        kept.mkdir(parents=True, exist_ok=True)
        openceres.learn(pages).save(path)
    return Site(name, pages[:_MOST_PAGES], path)


def _report(sites: Sequence[Site], rounds: int) -> None:
    costs, starts = [], []
    print("| Site | Parses a page | Cold start, s | parsel, parses | Values a page | parsel's | Share of parsel's |")
    print("|---|---|---|---|---|---|---|")
    for site in sites:
        costs.append(_in_new_processes(_wrapper_cost, site, rounds))
        starts.append(float(subprocess.check_output([sys.executable, "-c", _COLD_START, site.wrapper, site.pages[0]])))
        compared = _against_parsel(site, rounds) if site.name in SCRAPERS else "| | |"
        print(f"| {site.name} | {costs[-1]:.1f} | {starts[-1]:.2f} | {compared} |", flush=True)
    if len(sites) > 1:
        low, median, high = statistics.quantiles(costs, method="inclusive")
        print(f"\nThe median of {len(sites)} sites is {median:.1f} parses, with quartiles {low:.1f} and {high:.1f}.")
        print(f"A cold start takes {statistics.median(starts):.2f} s of CPU, and {max(starts):.2f} s at most.")


def _in_new_processes(measure: Callable[[Site], float], site: Site, rounds: int) -> float:
    """A process that had seen a page before would find its values in a cache."""
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return statistics.median(pool.apply(measure, (site,)) for _ in range(rounds))


def _wrapper_cost(site: Site) -> float:
    return _parses(partial(_extracted, openceres.load(site.wrapper)), site)


def _parsel_cost(site: Site) -> float:
    return _parses(partial(scrape, site.name), site)


def _parses(read: Callable[[bytes], object], site: Site) -> float:
    """Of the median page. The first third of the pages only warm the process up."""
    ratios = []
    for body in map(Path.read_bytes, site.pages):
        started = time.process_time()
        lxml.html.fromstring(body)
        parsed = time.process_time()
        read(body)
        ratios.append((time.process_time() - parsed) / (parsed - started))
    return statistics.median(ratios[len(ratios) // 3 :])


def _extracted(wrapper: Wrapper, body: bytes) -> list[tuple[str, str]]:
    page = wrapper.extract(body)
    rows = (*page.facts, *page.records, *page.items)
    return [("subject", page.subject or ""), *((row["predicate"], row["object"]) for row in rows)]


def _against_parsel(site: Site, rounds: int) -> str:
    bodies, wrapper = [page.read_bytes() for page in site.pages], openceres.load(site.wrapper)
    found = _values(_extracted(wrapper, body) for body in bodies)
    wanted = _values(scrape(site.name, body) for body in bodies)
    cost, share = _in_new_processes(_parsel_cost, site, rounds), len(found & wanted) / len(wanted)
    return f"{cost:.1f} | {len(found) / len(bodies):.1f} | {len(wanted) / len(bodies):.1f} | {share:.0%}"


def _values(scraped: Iterable[Sequence[tuple[str, str]]]) -> set[tuple[int, str]]:
    return {(page, match_key(value)) for page, facts in enumerate(scraped) for _, value in facts}


if __name__ == "__main__":
    main()
