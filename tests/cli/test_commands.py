import json
import shutil
import signal
import subprocess
import sys
import threading

import pytest

import openceres
from openceres.site.home import Home
from openceres.store.runs import list_runs
from tests.support import library
from tests.support.web import Reply, WebServer

pytestmark = pytest.mark.slow

COLUMNS = """id site page item subject predicate section object object_url relation number unit date confidence xpath
snapshot model first_seen last_seen retired_at basis term entity page_type"""


def start(*arguments, cwd):
    command = [sys.executable, "-m", "openceres", *arguments]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture(scope="module")
def _first_run(tmp_path_factory):
    """As a newcomer runs it: its own process, the default home and method, the browser."""
    folder = tmp_path_factory.mktemp("newcomer")
    library.write_pages(folder / "books", range(8))
    process = start("run", "books", "--out", "facts.jsonl", cwd=folder)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return folder, out, err


@pytest.fixture
def published(_first_run, tmp_path):
    shutil.copytree(_first_run[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / ".openceres/sites/books.yaml").write_text("source: ../books\n")
    return tmp_path / "books"


def test_run_shows_each_stage_and_a_summary_and_writes_the_triples(_first_run):
    folder, out, err = _first_run
    assert [line.split()[0] for line in err.splitlines()][:3] == ["crawl", "render", "candidates"]
    assert "Publisher" in out
    assert "books: 40 facts" in out
    rows = [json.loads(line) for line in (folder / "facts.jsonl").read_text().splitlines()]
    assert list(rows[0]) == COLUMNS.split()
    assert {(row["subject"], row["predicate"], row["object"]) for row in rows} == library.expected_facts(range(8))
    assert (folder / ".openceres/sites/books.yaml").read_text() == f"source: {folder / 'books'}\n"


def test_a_held_run_exits_3_and_can_be_accepted_and_rolled_back(cli, published):
    for n in range(3, 8):
        (published / f"{n}.html").unlink()
    status, _, err = cli("run", "--site", "books", "--out", "held.jsonl")
    assert (status, (published.parent / "held.jsonl").exists()) == (3, False)
    assert "expected at least 0.6, saw 0.375" in err
    assert "openceres accept --site books" in err
    assert " held " in cli("site", "list")[1]
    assert "15 facts" in cli("accept", "--site", "books")[1]
    assert "25 restored" in cli("rollback", "--site", "books")[1]
    assert "rollback to 1" in cli("site", "versions", "books")[1]


def test_flags_change_one_run_and_not_the_site_file(cli, published):
    status, _, err = cli("run", "--method", "colon")
    assert (status, "method differs from" in err) == (0, True)
    assert (published.parent / ".openceres/sites/books.yaml").read_text() == "source: ../books\n"


def test_progress_goes_to_a_pipe_and_to_the_log(cli, folder, monkeypatch, caplog):
    monkeypatch.setattr("openceres._logs.REPORT_SECONDS", 0)
    monkeypatch.setattr("openceres.pipeline.run._BETWEEN_UPDATES", -1)
    with caplog.at_level("INFO", "openceres"):
        assert "crawl      3 pages so far" in cli("run", str(folder), "--site", "books", "--method", "colon")[2]
    assert "books: 8 of 8 pages" in caplog.messages


def test_output_is_utf_8_in_any_locale(published, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert start("query", "SELECT 'Größe' AS a", cwd=published.parent).communicate()[0] == "a\nGröße\n"


def test_query_prints_rows_and_cannot_write(cli, published):
    assert cli("query", "SELECT count(*) AS n, max(site) FROM current_triples")[1] == "n\tmax(site)\n40\tbooks\n"
    assert json.loads(cli("query", "--format", "jsonl", "FROM triples LIMIT 1")[1])["predicate"] == "Author"
    twice = cli("query", "--format", "jsonl", "SELECT 1 AS a, 2 AS a, 3 AS a_1")[1]
    assert json.loads(twice) == {"a": 1, "a_2": 2, "a_1": 3}
    for sql in ("DELETE FROM triples", "SELEKT 1", "FROM nothing", ""):
        assert cli("query", sql)[0] == 2
    assert len(openceres.triples()) == 40


def test_page_text_cannot_drive_the_terminal(cli, tmp_path):
    folder = tmp_path / "books"
    folder.mkdir()
    for n in range(3):
        (folder / f"{n}.html").write_text(library.page(n, {"Author": f"[/bold]\x1b]0;title{n}\x07"}))
    for status, out, _ in (cli("run", "books", "--method", "colon"), cli("query", "FROM triples")):
        assert (status, "\x1b" in out, "[/bold]\\x1b]0;title" in out) == (0, False, True)


def test_export_takes_a_site_and_a_date(cli, published):
    assert "40 rows" in cli("export", "--site", "books", "--as-of", "2999-01-01T00:00:00+02:00", "--out", "a.csv")[2]
    assert " 0 rows" in cli("export", "--as-of", "2001-01-01", "--out", "b.parquet")[2]
    assert " 8 rows" in cli("export", "--wide", "--out", "c.csv")[2]
    assert cli("export", "--site", "nope", "--out", "d.csv")[0] == 2
    assert cli("export", "--as-of", "yesterday", "--out", "d.csv")[0] == 2


def test_sites_are_added_listed_and_checked(cli, tmp_path):
    library.write_pages(tmp_path / "books", range(1))
    assert cli("site", "add", "books", "books", "--kind", "detail")[0] == 0
    assert cli("site", "add", "shop", "https://shop.test/")[0] == 0
    assert cli("site", "add", "books", "books")[0] == 2
    assert cli("site", "list")[1].count("never run") == 2
    assert cli("site", "check") == (0, "books: ok\nshop: ok\n", "")
    (tmp_path / ".openceres/sites/bad.yaml").write_text("source: ../books\nseeds: missing.csv")
    status, out, err = cli("site", "check")
    assert (status, "bad.yaml: seeds:" in err, "books: ok" in out) == (2, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "Give a SOURCE"),
        ("run missing", "does not exist"),
        ("run empty", "no page"),
        ("run --site unknown", "There is no site unknown"),
        ("run books --site ../up", "cannot name a site"),
        ("run books --seeds missing.csv", "missing.csv"),
        ("run books --method paper", "learns from seeds"),
        ("run books --method best", "best"),
        ("run books --out facts.doc", ".jsonl"),
        ("run books --reextract", "no stored pages"),
        ("run books --home books/0.html", "is a file"),
        ("run books --home what?", "another folder"),
        ("query SELECT", "Nothing is published"),
        ("rollback --site books", "never been published"),
    ],
)
def test_bad_input_exits_2_and_leaves_no_site_behind(cli, tmp_path, arguments, message):
    library.write_pages(tmp_path / "books", range(1))
    (tmp_path / "empty").mkdir()
    status, _, err = cli(*arguments.split())
    assert (status, message in err) == (2, True), err
    assert not list(tmp_path.rglob("*.yaml"))


def test_ctrl_c_says_so_and_loses_nothing(published):
    asked = threading.Event()
    with WebServer({"/": lambda request: asked.set() or Reply(delay=600)}) as server:
        process = start("run", server.url(), "--site", "books", cwd=published.parent)
        assert asked.wait(120)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=120)
    assert (process.returncode, "Interrupted" in err, "Traceback" in err) == (1, True, False)
    home = Home.locate(published.parent / ".openceres")
    assert list_runs(home.store, "books")[0].error == "The run was interrupted."
    assert library.current_facts(home) == library.expected_facts(range(8))


def test_the_python_api_runs_and_reads(cli, published):
    (published / "0.html").write_text(library.page(0, {"Price": "$9.99"}))
    result = openceres.run(site="books")
    assert (result.site, result.pages, result.facts, result.added, result.retired) == ("books", 8, 40, 1, 1)
    assert list(openceres.triples("books").to_pandas().columns) == COLUMNS.split()
    assert openceres.query("SELECT count(*) AS n FROM triples").to_pylist() == [{"n": 41}]
    with pytest.raises(openceres.InputError):
        openceres.run(published, kind="table")
