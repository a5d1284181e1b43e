"""Measures what an operator waits for: parsing the DAGs of many sites, and paging through a large KB."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openceres
from benchmarks.large_kb import grow_kb
from demo.sites import reelhouse, write_site
from openceres.kb.reading import open_kb
from openceres.orchestration.airflow_home import AirflowHome
from openceres.report.search import Search, fact_history, find_facts
from openceres.site.file import add_site, make_site
from openceres.site.home import Home

_REPEATS = 3
_PARSE = """
import time
from airflow.dag_processing.dagbag import DagBag
from airflow.sdk import DAG, BaseOperator
from openceres._resources import shipped_folder

started = time.perf_counter(), time.process_time()
bag = DagBag(shipped_folder("dags"))
print(len(bag.dags), time.perf_counter() - started[0], time.process_time() - started[1])
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.operations", description=__doc__)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--facts", type=int, default=1_000_000)
    options = parser.parse_args()
    os.environ.pop("OPENCERES_STORE", None)
    print(f"The best of {_REPEATS}, on {os.cpu_count()} cores\n\n| Work | Wall time | CPU time |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="openceres-benchmark-") as folder:
        _parsing(Home(Path(folder, "sites")), options.sites)
        _searching(Home(Path(folder, "facts")), options.facts)


def _parsing(home: Home, sites: int) -> None:
    for number in range(sites):
        add_site(home, make_site(f"site-{number}", {"source": f"https://site-{number}.example/"}))
    airflow = AirflowHome(home)
    airflow.create()
    times = []
    for _ in range(_REPEATS):
        output = subprocess.check_output([sys.executable, "-c", _PARSE], env=airflow.environment(), text=True)
        dags, wall, cpu = output.splitlines()[-1].split()
        assert int(dags) == sites, output
        times.append((float(wall), float(cpu)))
    _show(f"Parsing the DAGs of {sites} sites, after Airflow's own import", times)


def _searching(home: Home, facts: int) -> None:
    openceres.run(write_site(reelhouse(), home.root / "pages"), site="films", home=home.root)
    grow_kb(home, "films", facts)
    for work, search, offset in [
        (f"First page of {facts:,} facts", Search(), 0),
        ("Last page of them", Search(), facts - 50),
        ("Searching them for two words, in any column", Search("harbour directed"), 0),
        ("A fact's history", None, 0),
    ]:
        times = []
        for _ in range(_REPEATS):
            started = time.perf_counter(), time.process_time()
            with open_kb(home) as kb:
                sites = [name for (name,) in kb.execute("SELECT site FROM sites").fetchall()]
                if search:
                    fact = find_facts(kb, search, sites, 50, offset).rows[-1]
                else:
                    fact_history(kb, fact["site"], fact["id"])
            times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
        _show(work, times)


def _show(work: str, times: list[tuple[float, float]]) -> None:
    wall, cpu = map(min, zip(*times, strict=True))
    print(f"| {work} | {wall:.2f} s | {cpu:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
