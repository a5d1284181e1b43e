"""Six sites at once on Celery and S3, while a worker and the store fail. Run it with `make test-cluster`."""

import threading
from collections import defaultdict
from contextlib import ExitStack, contextmanager

import pytest

from demo.catalogue import SEEDS
from demo.sites import SITES
from openceres.site.home import Home
from openceres.store.runs import list_runs
from tests.cluster.topology import WORKERS, Cluster
from tests.support import library
from tests.support.airflow import wait_for
from tests.support.crawling import needs_browser
from tests.support.web import WebServer, link_page

pytestmark = [pytest.mark.cluster, needs_browser]

# An entity has the id of its oldest thing, and the sites race to publish. So it is named here by one of its facts.
_FACTS = """
SELECT * EXCLUDE (first_seen, last_seen, retired_at, entity), retired_at IS NULL AS is_current,
    min(id) OVER (PARTITION BY entity) AS entity
FROM triples ORDER BY site, id
"""
_STATE = "SELECT site, md5(string_agg(id, '' ORDER BY id)) AS digest FROM current_triples GROUP BY site"
_HISTORY = "SELECT id, first_seen, retired_at FROM triples WHERE site = 'archive' ORDER BY id"
# What a site borrows from the others depends on which of them published first.
_SETTINGS = {"render": True, "kb_seeds": False}


def shelf(numbers, **changes):
    pages = {f"/books/{n}": library.page(n, changes if n == numbers[0] else {}) for n in numbers}
    return pages | {"/index.html": link_page(pages)}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start_servers()
        cluster.start_airflow()
        yield cluster


@pytest.fixture
def servers():
    sites = {name: {f"/{path}": text for path, text in build().items()} for name, build in SITES.items()}
    sites |= {"refreshed": shelf(range(12)), "interrupted": shelf(range(20, 35)), "shelf": shelf(range(40, 60))}
    with ExitStack() as stack:
        yield {name: stack.enter_context(WebServer(pages)) for name, pages in sites.items()}


@contextmanager
def on_store_of(cluster):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in cluster.store.items():
            patch.setenv(name, value)
        yield


@contextmanager
def reading_throughout(home):
    """Yields the states of each site that a reader has seen, and fails if any of its queries did."""
    seen, errors, done = defaultdict(set), [], threading.Event()

    def read():
        while not done.wait(0.5):
            try:
                for row in library.rows(home, _STATE):
                    seen[row["site"]].add(row["digest"])
            except Exception as error:
                errors.append(error)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield seen
    finally:
        done.set()
        reader.join()
    assert errors == []


def test_the_kb_equals_one_machines_despite_failures(cluster, servers, tmp_path):
    alone, reader = Home(tmp_path / "alone"), Home(tmp_path / "reader")
    sources = {name: server.url("/index.html") for name, server in servers.items()}
    settings = {name: _SETTINGS | ({"seeds": str(SEEDS)} if name == "reelhouse" else {}) for name in servers}

    library.run(alone, sources["refreshed"], "refreshed", **_SETTINGS)
    [before] = library.rows(alone, _STATE)
    with on_store_of(cluster):
        library.run(Home(tmp_path / "yesterday"), sources["refreshed"], "refreshed", **_SETTINGS)
    servers["refreshed"].pages = shelf(range(14), Price="$1.00")
    for name, source in sources.items():
        library.run(alone, source, name, **settings[name])
    expected = library.rows(alone, _FACTS)
    whole_states = {row["site"]: {row["digest"]} for row in library.rows(alone, _STATE)}
    whole_states["refreshed"].add(before["digest"])

    stalling, release, page = servers["interrupted"], threading.Event(), library.page(30)
    stalling.requests.clear()
    stalling.pages["/books/30"] = lambda _: release.wait(600) and page
    with on_store_of(cluster), reading_throughout(reader) as seen:
        for name, source in sources.items():
            cluster.add_site(name, source, **settings[name])

        wait_for(lambda: "/books/30" in stalling.paths(), "a crawl to be under way")
        victim = wait_for(lambda: cluster.worker_connected_to(stalling.port), "that crawl's worker", 60)
        cluster.kill(victim)
        release.set()
        cluster.start(victim)

        def failed_on_the_store():
            logs = [log for name in WORKERS for log in cluster.home(name).airflow_dir.glob("logs/dag_id=*/*/*/*.log")]
            return any("cannot be reached" in log.read_text() for log in logs)

        wait_for(lambda: any(run.ran("train") for run in list_runs(reader.store, "shelf")), "a site to be trained")
        cluster.minio.stop()
        wait_for(failed_on_the_store, "a task to miss the store")
        cluster.minio.start()

        runs = {name: cluster.api.ended_runs(f"openceres_{name}")[0] for name in servers}
        assert {name: run["state"] for name, run in runs.items()} == dict.fromkeys(servers, "success")
        assert library.rows(reader, _FACTS) == expected
        wait_for(lambda: seen == whole_states, "the reader to have seen every whole state and no other", 30)

    assert len({row["site"] for row in expected}) == 6
    assert max(run["start_date"] for run in runs.values()) < min(run["end_date"] for run in runs.values())
    assert cluster.api.tasks(runs["interrupted"])["crawl"]["try_number"] > 1
    for name in WORKERS:
        assert list(cluster.home(name).airflow_dir.glob("logs/dag_id=*"))
        assert not (cluster.home(name).root / "store").exists()
    assert "Amber Harbour" in cluster.api.get("/openceres/search?q=amber").text
    assert (
        "data-openceres"
        in cluster.api.get("/openceres/sites/shelf/page", params={"page": servers["shelf"].url("/books/40")}).text
    )


def test_a_backfill_with_overlapping_runs_gives_the_archives_history(cluster, tmp_path):
    days = ["2021-03-01", "2021-03-02", "2021-03-03"]
    captures = [
        (
            f"{day}T12:00:00Z",
            f"https://books.example/{n}",
            library.page(n, {"Price": f"${day[-1]}.00"} if n == 0 else {}),
        )
        for day in days
        for n in range(8)
    ]
    archive, alone = library.write_warc(tmp_path / "books.warc.gz", captures), Home(tmp_path / "alone")
    for day in days:
        library.run(alone, archive, "archive", {"as_of": day}, method="colon")

    cluster.add_site("archive", archive, method="colon", render=False)
    wait_for(lambda: cluster.api.runs("openceres_archive"), "the new site's first run")
    dates = {"from_date": "2021-03-01T00:00Z", "to_date": "2021-03-04T00:00Z"}
    cluster.api.create("backfills", dag_id="openceres_archive", run_backwards=True, max_active_runs=3, **dates)
    assert [run["state"] for run in cluster.api.ended_runs("openceres_archive", 4)] == ["success"] * 4
    expected = library.rows(alone, _HISTORY)
    assert sum(row["retired_at"] is not None for row in expected) == 2
    with on_store_of(cluster):
        assert library.rows(Home(tmp_path / "reader"), _HISTORY) == expected


def test_fab_guards_the_views(cluster, tmp_path):
    with on_store_of(cluster):
        library.run(Home(tmp_path / "home"), library.write_pages(tmp_path / "pages", range(70, 75)), "guarded")
    api = cluster.start_api_server_with_fab({"ada": "Admin", "guest": "Public"})
    assert api.get("/openceres/sites/guarded").status_code == 401
    assert api.log_in("guest", "guest").get("/openceres/sites/guarded").status_code == 403
    assert api.log_in("ada", "ada").get("/openceres/sites/guarded").status_code == 200
