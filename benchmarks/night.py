"""Measures a first and an unchanged night of many small sites in one home, with `openceres run --all`."""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.corpus import find_pages, write_corpus
from benchmarks.measure import command_cost
from demo.sites import kinokompass, write_site
from openceres.site.file import add_site, make_site
from openceres.site.home import Home
from openceres.store.runs import list_runs

_PAGES = 12


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.night", description=__doc__)
    parser.add_argument("--sites", type=int, default=200)
    names = [f"site-{number:04}" for number in range(parser.parse_args().sites)]
    os.environ.pop("OPENCERES_STORE", None)
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as scratch:
        home = Home(Path(scratch, "home"))
        originals = find_pages(write_site(kinokompass(), Path(scratch, "originals")))
        for number, page in enumerate(find_pages(write_corpus(originals, _PAGES * len(names), Path(scratch, "all")))):
            (folder := Path(scratch, names[number // _PAGES])).mkdir(exist_ok=True)
            page.rename(folder / page.name)
        for name in names:
            add_site(home, make_site(name, {"source": f"{scratch}/{name}", "render": False}))
        print("| Night | Wall time | A site of the first tenth | Of the last tenth |\n|---|---|---|---|")
        for night in ("First", "Unchanged"):
            cost = command_cost("run", "--all", "--home", home.root, log=Path(scratch, "log"), may_be_held=True)
            runs = [list_runs(home.store, name, 1)[0] for name in names]
            times, tenth = [(run.updated_at - run.started_at).total_seconds() for run in runs], len(runs) // 10 or 1
            print(
                f"| {night} | {cost.seconds:.0f} s | {median(times[:tenth]):.2f} s | {median(times[-tenth:]):.2f} s |"
            )


if __name__ == "__main__":
    main()
