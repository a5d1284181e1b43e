"""Makes a home with an earlier release, and checks that this one reads it, refreshes it and rolls it back."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import openceres
from demo.sites import SITES, write_site
from openceres.kb.rollback import roll_back
from openceres.pipeline.gates.loading import load_validator
from openceres.pipeline.runner import run_site
from openceres.site.file import add_site, load_site, make_site
from openceres.site.home import Home
from openceres.store.database import connect
from openceres.store.runs import RunOptions, list_runs
from openceres.store.versions import list_versions

_LEAST_KEPT = 0.98
_HELD_BACK = 3
# Linking derives relations anew.
_COMPARED = "COLUMNS(lambda name: name <> 'relation')"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.upgrade", description=__doc__)
    parser.add_argument("earlier", type=shlex.split, help="the earlier release's command, such as old/bin/openceres")
    parser.add_argument("pages", type=Path, nargs="*", help="folders of saved pages, each a site beside the demo's")
    parser.add_argument("--relearn", action="store_true", help="learn each site again, whether or not it needs that")
    options = parser.parse_args()
    os.environ.pop("OPENCERES_STORE", None)
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as folder:
        home = Home(Path(folder))
        _make_home(home, options.earlier, options.pages)
        sys.exit(0 if check_upgrade(home, options.relearn) else "The upgrade loses too much.")


def check_upgrade(home: Home, relearn: bool) -> bool:
    with connect(home.kb_path, read_only=True) as db:
        before = {
            name: db.sql(f"SELECT {_COMPARED} FROM {name} ORDER BY ALL").to_arrow_table()
            for name in ("triples", "absences", "sites")
        }
    is_whole = all(
        openceres.query(f"SELECT {', '.join(table.column_names)} FROM {name} ORDER BY ALL", home=home.root) == table
        for name, table in before.items()
    )
    print(f"{len(before['triples']):,} facts and their dates read {'unchanged' if is_whole else 'DIFFERENTLY'}.\n")
    print("| Site | Facts | Ids kept | Refresh | Rollback |\n|---|---|---|---|---|")
    facts = kept = 0
    load_validator()
    for site in before["sites"]["site"].to_pylist():
        version, old = list_versions(home.store, site)[0], _ids(home, site)
        try:
            run_site(home, load_site(home, site), RunOptions(relearn=relearn))
            refreshed = _ids(home, site)
        except openceres.HeldBackError:
            refreshed = set()
        status = list_runs(home.store, site, 1)[0].status
        roll_back(home, site, version.number)
        is_whole &= (is_restored := _ids(home, site) == old)
        facts, kept = facts + len(old), kept + len(old & refreshed)
        share = len(old & refreshed) / max(len(old), 1)
        print(
            f"| {site} | {len(old):,} | {share:.1%} | {status} | {'whole' if is_restored else 'DIFFERS'} |", flush=True
        )
    print(f"| All | {facts:,} | {kept / facts:.1%} | | |")
    return is_whole and kept >= _LEAST_KEPT * facts


def _make_home(home: Home, earlier: Sequence[str], folders: Sequence[Path]) -> None:
    def call(command: str, site: str, expected: Sequence[int] = (0,)) -> None:
        ended = subprocess.run([*earlier, command, "--site", site, "--home", str(home.root)], capture_output=True)
        if ended.returncode not in expected:
            sys.exit(f"{command} of {site} ended with {ended.returncode}: {ended.stderr.decode()}")

    sources = {name: write_site(files(), home.root / name) for name, files in SITES.items()}
    sources |= {f"site-{number}": folder.resolve() for number, folder in enumerate(folders, 1)}
    for name, source in sources.items():
        add_site(home, make_site(name, {"source": str(source), "render": False}))
        # A site that the earlier release holds back has no facts to keep.
        call("run", name, (0, _HELD_BACK))
    # A page that goes and is rolled back, and a run that is held for having too few.
    for name, gone, expected in (("reelhouse", 1, 0), ("kinokompass", 12, _HELD_BACK)):
        for page in sorted(sources[name].glob("*/*.html"))[:gone]:
            page.unlink()
        call("run", name, [expected])
        write_site(SITES[name](), sources[name])
    call("rollback", "reelhouse")


def _ids(home: Home, site: str) -> set[str]:
    return set(openceres.triples(site, home=home.root)["id"].to_pylist())


if __name__ == "__main__":
    main()
