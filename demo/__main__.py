"""Serves the demo sites on loopback, runs each one's Airflow DAG, and shows the facts."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from demo.catalogue import SEEDS
from demo.server import serving
from demo.sites import SITES, write_site
from openceres.site.yaml_text import as_yaml, from_yaml

_OPENCERES = str(Path(sys.executable).with_name("openceres"))
_STAGE_ENDED = re.compile(r"\] (\w+) (?:done: )?(.*?) +\[openceres\.pipeline\.steps\]")
_VIEWS = {
    "Facts by site": """
        SELECT site, count(DISTINCT page) AS pages, count(DISTINCT predicate) AS predicates, count(*) AS facts
        FROM current_triples GROUP BY site ORDER BY site""",
    "One film on two sites. `relation` comes from the seed file; the other predicates are new": """
        SELECT site, subject, predicate, object, relation,
               coalesce(date::VARCHAR, number::BIGINT || coalesce(' ' || unit, '')) AS typed
        FROM current_triples WHERE subject = 'Signal Hill Nocturne' ORDER BY site DESC, predicate, object""",
    "One round-up": """
        SELECT item, subject, predicate, object FROM current_triples
        WHERE page LIKE '%best-toasters%' AND item <= 2 ORDER BY item, predicate, xpath""",
    "The shop's prices, which have no label. Those with an `item` are from its listing": """
        SELECT subject, object, number, basis, item FROM current_triples
        WHERE relation = 'price' AND page LIKE '%shop/%' ORDER BY item NULLS FIRST, subject LIMIT 8""",
    "One of its tables, from `current_records`": """
        PIVOT (SELECT subject, record, predicate, object FROM current_records WHERE subject = 'Corvane Hush 1.5')
        ON predicate USING first(object) ORDER BY record""",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m demo", description=__doc__)
    parser.add_argument("--home", type=Path, default=Path(".demo"), help="the demo's own home (default: .demo)")
    parser.add_argument("--serve", action="store_true", help="only serve the sites, until Ctrl-C")
    options = parser.parse_args()
    home: Path = options.home
    os.environ["OPENCERES_HOME"] = str(home.absolute())
    os.environ.pop("OPENCERES_STORE", None)

    home.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(SEEDS, home / SEEDS.name)
    with ExitStack() as servers:
        for name in SITES:
            print(f"Serving {name:<13}{_serve(name, home, servers)}", flush=True)
        if options.serve:
            threading.Event().wait()
        for name in SITES:
            _run_dag(name, home / "logs" / f"{name}.log")
    for title, query in _VIEWS.items():
        print(f"\n{title}", flush=True)
        subprocess.run([_OPENCERES, "query", query], check=True)
    command = os.path.relpath(_OPENCERES)
    print(f'\nAsk your own:      {command} query --home {home} "SELECT * FROM current_triples"')
    print(f"See it in Airflow: {command} up --home {home}")


def _serve(name: str, home: Path, servers: ExitStack) -> str:
    """A page's URL is part of its facts' ids, so a second run takes the port of the first."""
    site_file = home / "sites" / f"{name}.yaml"
    port = urlsplit(from_yaml(site_file.read_bytes())["source"]).port if site_file.exists() else None
    folder = write_site(SITES[name](), home / "www" / name)
    try:
        url = servers.enter_context(serving(folder, port or 0)) + "index.html"
    except OSError as error:
        sys.exit(f"Cannot serve {name} on port {port}: {error.strerror}. Stop the other demo, or delete {home}.")
    if port is None:
        # The servers end with this script, so a nightly run would find nobody there.
        settings = {"source": url, "schedule": "manual", "retries": 0}
        if name != "counterspace":
            settings["seeds"] = SEEDS.name
        site_file.parent.mkdir(parents=True, exist_ok=True)
        site_file.write_text(as_yaml(settings, flow=False), encoding="utf-8")
    return url


def _run_dag(name: str, log: Path) -> None:
    arguments = ["airflow", "dags", "test", f"openceres_{name}"]
    print(f"\n$ openceres {' '.join(arguments)}    # log: {log}", flush=True)
    log.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    command = [_OPENCERES, *arguments]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as airflow,
    ):
        for line in airflow.stdout or ():
            output.write(line)
            if stage := _STAGE_ENDED.search(line.decode(errors="replace")):
                print(f"  {stage[1]:<11} {stage[2]}", flush=True)
    if airflow.returncode:
        sys.exit(f"The DAG failed. {log} says why.")
    print(f"  All gates passed, in {time.monotonic() - started:.0f} s.", flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
