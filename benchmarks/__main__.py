"""Measures OpenCeres's speed and memory on a folder of saved pages of one site, against a plain parse of them."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import openceres
from benchmarks.corpus import require_pages, write_corpus
from benchmarks.measure import Cost, command_cost, parse_cost
from demo.sites import kinokompass, write_site
from openceres.site.home import Home
from openceres.store.runs import list_runs
from openceres.store.versions import list_versions

_SITE = "benchmark"


class Figure(NamedTuple):
    work: str
    measured: float
    unit: str
    detail: str = ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of .html files (with make: PAGES=FOLDER)")
    parser.add_argument("--seeds", type=Path, help="a seed file for the runs")
    parser.add_argument("--small", type=int, default=2_000, help="pages of the first run (default: %(default)s)")
    parser.add_argument("--large", type=int, default=20_000, help="pages of the second (default: %(default)s)")
    parser.add_argument("--facts", type=int, default=10_000_000, help="facts in the large KB (default: %(default)s)")
    parser.add_argument("--only", choices=["runs", "publish"], help="measure one part")
    options = parser.parse_args()
    pages = require_pages(parser, options.pages)
    if not 0 < options.small < options.large:
        parser.error("--small must be above 0 and below --large")
    os.environ.pop("OPENCERES_STORE", None)

    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as folder:
        work = Path(folder)
        figures = [] if options.only == "publish" else [*_runs(pages, options, work)]
        figures += [] if options.only == "runs" else _publishing(options.facts, work)
        figures.append(_help(work))
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Work | Measured | Detail |\n|---|---|---|")
    for work_done, measured, unit, detail in figures:
        print(f"| {work_done} | {measured:.2f} {unit} | {detail} |")


def _runs(pages: list[Path], options: argparse.Namespace, work: Path) -> Iterator[Figure]:
    (small_parse, small), (large_parse, large) = [
        _first_run(pages, count, options.seeds, work / str(count)) for count in (options.small, options.large)
    ]
    yield Figure(
        f"First run, {options.small:,} pages",
        small.seconds / small_parse.seconds,
        "parses",
        f"{small.seconds:.1f} s against {small_parse.seconds:.2f} s",
    )
    further, further_parse = large.seconds - small.seconds, large_parse.seconds - small_parse.seconds
    milliseconds = 1000 / (options.large - options.small)
    yield Figure(
        f"Each further page, up to {options.large:,}",
        further / further_parse,
        "parses",
        f"{further * milliseconds:.2f} ms against {further_parse * milliseconds:.2f} ms; "
        f"{(large.cpu_seconds - small.cpu_seconds) * milliseconds:.2f} ms of CPU",
    )
    yield Figure(f"Largest process at {options.large:,} pages", large.peak_bytes / 1e9, "GB")
    growth = large.peak_bytes / small.peak_bytes
    yield Figure(f"The same, against {options.small:,} pages", growth, "times", f"{small.peak_bytes / 1e9:.2f} GB")


def _first_run(pages: list[Path], count: int, seeds: Path | None, work: Path) -> tuple[Cost, Cost]:
    _say(f"Running {count:,} pages")
    corpus, home = write_corpus(pages, count, work / "pages"), Home(work / "home")
    before = parse_cost(corpus)
    cost = _run(corpus, _SITE, home, *([f"--seeds={seeds}"] if seeds else []))
    # A machine's speed drifts, so the unit is taken on both sides of the run.
    after = parse_cost(corpus)
    parse = Cost((before.seconds + after.seconds) / 2, (before.cpu_seconds + after.cpu_seconds) / 2)
    (version,), (record,) = list_versions(home.store, _SITE), list_runs(home.store, _SITE, 1)
    stored = sum(path.stat().st_size for path in home.root.rglob("*") if path.is_file())
    _say(f"  {version.facts:,} facts of {version.pages:,} pages, in a home of {stored / 1e6:,.0f} MB")
    _say("  " + ", ".join(f"{name} {stage.seconds:.1f} s" for name, stage in record.stages.items()))
    _say(f"  gates {sum(gate.seconds for gate in record.gates.values()):.1f} s; {cost.cpu_seconds:.1f} s of CPU in all")
    for notice in (notice for stage in record.stages.values() for notice in stage.notices):
        _say(f"  {notice}")
    return parse, cost


def _publishing(facts: int, work: Path) -> Iterator[Figure]:
    # Not at the top: a child's peak memory starts at its parent's, and this import would raise that.
    from benchmarks.large_kb import grow_kb

    _say(f"Building a KB of {facts:,} facts")
    home = Home(work / "large-kb")
    pages = write_site(kinokompass(), work / "kinokompass")
    _run(pages, "kinokompass", home)
    grow_kb(home, "kinokompass", facts)
    whole = _run(pages, _SITE, home)
    (record,) = list_runs(home.store, _SITE, 1)
    linked = f"SELECT count(*) FROM entity_links WHERE linked AND '{_SITE}' IN (site, other_site)"
    links = openceres.query(linked, home=home.root)[0][0].as_py()
    yield Figure(
        f"Publishing a small site into {facts:,} facts",
        record.stages["publish"].seconds + record.gates["publish"].seconds,
        "s",
        f"{links:,} links; whole run: {whole.seconds:.1f} s; kb.duckdb: {home.kb_path.stat().st_size / 1e6:,.0f} MB",
    )


def _help(work: Path) -> Figure:
    times = sorted(command_cost("--help", log=work / "help.log").seconds for _ in range(5))
    return Figure("`openceres --help`", times[2], "s", "median of 5")


def _run(source: Path, site: str, home: Home, *more: str) -> Cost:
    return command_cost("run", source, "--site", site, "--home", home.root, *more, log=home.root.with_suffix(".log"))


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
