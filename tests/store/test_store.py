import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from openceres.errors import InputError
from openceres.pipeline import steps
from openceres.report.inspection import RunView
from openceres.site.file import add_site, make_site
from openceres.site.home import Home
from openceres.store.base import MissingObjectError, StoreError
from openceres.store.runs import STAGES, list_runs
from openceres.store.s3 import S3Store
from tests.support import library
from tests.support.s3 import free_port

pytestmark = pytest.mark.slow


@pytest.fixture(params=["local", "s3"])
def store(request, home):
    if request.param == "s3":
        request.getfixturevalue("on_s3")
    home.store.prepare_to_write()
    return home.store


def test_objects_are_written_read_listed_and_deleted(store, tmp_path):
    store.write("a/one", b"0123456789")
    (tmp_path / "file").write_bytes(b"two")
    store.move_in("a/b/two", tmp_path / "file")
    store.write("ab/other", b"")
    assert (store.read("a/one", 2, 3), store.local_copy("a/b/two").read_bytes()) == (b"234", b"two")
    assert [entry.key for entry in store.entries("a")] == ["a/b/two", "a/one"]
    assert [entry.key for entry in store.entries("a", recursive=False)] == ["a/one"]
    store.delete_folder("a")
    assert (store.entries("a"), store.read("ab/other")) == ([], b"")
    for use in (store.read, store.local_copy):
        with pytest.raises(MissingObjectError):
            use("a/one")


def test_a_local_copy_is_never_stale(store):
    for content in (b"first", b"again"):
        store.write("key", content)
        assert store.local_copy("key").read_bytes() == content


def test_of_many_writers_exactly_one_creates_a_key(store):
    with ThreadPoolExecutor(8) as writers:
        won = list(writers.map(lambda n: store.create("key", bytes([n])), range(8)))
    assert won.count(True) == 1
    assert store.read("key") == bytes([won.index(True)])


def test_every_task_of_a_run_may_be_on_another_host(home, folder, first_run, tmp_path, request):
    timeless = "SELECT * EXCLUDE (first_seen, last_seen) FROM triples"
    on_one_machine = library.rows(home, timeless)
    request.getfixturevalue("on_s3")
    hosts = (Home.locate(tmp_path / f"host-{n}") for n in range(100))
    add_site(crawler := next(hosts), make_site("books", {"source": str(folder), "render": False}))
    run_id = "scheduled__2025-01-01T00:00:00+00:00"
    for stage in STAGES:
        host = crawler if stage == "crawl" else next(hosts)
        steps.run_stage(host, "books", run_id, stage)
        shutil.rmtree(host.root)
        shutil.rmtree(folder, ignore_errors=True)
        assert steps.check_gate(next(hosts), "books", run_id, stage).passed
    reader = next(hosts)
    assert library.rows(reader, timeless) == on_one_machine
    view = RunView(reader, "books", run_id)
    assert view.stored_page(view.facts("0.html")[0]["snapshot"]).title.startswith(library.book(0)[0])
    assert not (reader.root / "store").exists()


def test_sites_published_at_once_from_two_hosts_all_reach_both(on_s3, folder, tmp_path):
    hosts = [Home.locate(tmp_path / name) for name in "ab"]
    for n, host in enumerate([*hosts, *hosts]):
        add_site(host, make_site(f"site{n}", {"source": str(folder), "method": "colon"}))
        for stage in STAGES[:-1]:
            steps.run_stage(host, f"site{n}", "run", stage)
    with ThreadPoolExecutor(4) as tasks:
        list(tasks.map(lambda n: steps.run_stage(hosts[n % 2], f"site{n}", "run", "publish"), range(4)))
    for host in hosts:
        assert library.rows(host, "SELECT count(*) AS n FROM current_triples GROUP BY site") == [{"n": 40}] * 4


def test_an_unreachable_store_fails_a_run_clearly_but_not_a_reader(on_s3, home, folder, monkeypatch, caplog):
    library.run(home, folder, method="colon")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{free_port()}")
    cut_off = Home.locate(home.root)
    with pytest.raises(StoreError, match=r"cannot be reached.*Nothing published was lost"):
        library.run(cut_off, folder)
    assert library.current_facts(cut_off) == library.expected_facts(range(8))
    assert "may be out of date" in caplog.text


def test_wrong_credentials_are_bad_input_and_not_shown(on_s3, home, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2hunter2")
    with pytest.raises(InputError, match="Check the credentials") as caught:
        home.store.prepare_to_write()
    assert "hunter2" not in str(caught.value)


def test_a_bucket_that_does_not_exist_yet_has_no_runs(on_s3, home):
    assert list_runs(home.store, "books") == []


def test_a_store_of_another_kind_is_refused(home, monkeypatch):
    monkeypatch.setenv("OPENCERES_STORE", "gs://bucket")
    with pytest.raises(InputError, match="s3://bucket/prefix"):
        home.store.format_mark()


def test_an_endpoint_with_a_path_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", "http://127.0.0.1:9/storage/v1/s3")
    with pytest.raises(InputError, match="AWS_ENDPOINT_URL has a path"):
        S3Store("s3://bucket", tmp_path)
