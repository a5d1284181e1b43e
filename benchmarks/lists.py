"""Measures list extraction on a folder of saved pages: the CPU time from a page's bytes to its facts."""

import argparse
import platform
from pathlib import Path
from statistics import fmean, median
from time import process_time

from benchmarks.corpus import require_pages
from openceres.extract.roundups.extractor import ListExtractor
from openceres.extract.roundups.screen import may_be_list
from openceres.page.document import parse_page


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lists", description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of .html files")
    files = require_pages(parser, parser.parse_args().pages)
    extractor = ListExtractor(screen=False)
    parses, screens, totals = [], [], []
    passed = lists = 0
    for body in map(Path.read_bytes, files):
        started = process_time()
        page = parse_page(body)
        parsed = process_time()
        passed += may_be_list(page)
        screened = process_time()
        lists += bool(extractor.extract(page))
        parses.append(parsed - started)
        screens.append(screened - parsed)
        totals.append(process_time() - started)
    print(f"{len(files):,} pages, {platform.machine()}, Python {platform.python_version()}")
    print(f"Screen: {sum(screens) / sum(parses):.2f} parses a page; {passed:,} pages pass it, and {lists:,} are lists")
    print(f"Extraction: {fmean(totals):.3f} s a page (median {median(totals):.3f}, slowest {max(totals):.3f})")


if __name__ == "__main__":
    main()
