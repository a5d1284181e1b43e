import subprocess

import pytest
from lxml import html

from openceres.report.run import open_run
from openceres.report.standalone import report_html
from openceres.site.home import Home
from openceres.store.runs import list_runs
from tests.support import library
from tests.support.airflow import OPENCERES
from tests.support.chromium import chromium, find, texts
from tests.support.hostile import MARKUP_AS_TEXT, hostile_page
from tests.support.web import WebServer


def sections(home, site, run_id=None):
    root = html.fromstring(report_html(open_run(home, site, run_id)))
    return {element.get("id"): " ".join(" ".join(element.itertext()).split()) for element in root.xpath("//*[@id]")}


def report(home, *arguments):
    return subprocess.run([*OPENCERES, "report", "--home", home.root, *arguments], capture_output=True, text=True)


def test_a_published_run(home):
    shown = sections(home, "books")
    assert "Pages read 12 Pages new or changed 6" in shown["funnel"]
    assert "Facts published 66" in shown["funnel"]
    assert "cover.png skipped" in shown["left_out"]
    assert "$12.50" in shown["added"]
    assert "$99.00" in shown["retired"]
    assert "pages read at least 1 12" in shown["gates"]
    assert "1 new in this run" in shown["predicates"]
    assert "Binding new – label 50% 6" in shown["predicates"]


def test_an_earlier_run(home):
    assert "60 facts added" in sections(home, "books", list_runs(home.store, "books")[-1].run_id)["added"]


def test_a_held_run_shows_what_it_would_have_done(home):
    shown = sections(home, "held")
    assert "30 facts that would be retired" in shown["retired"]
    assert "extract Held back" in shown["stages"]
    assert "publish not reached" in shown["stages"]
    assert "Failed" in shown["gates"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--site", "nobody", "--out", "report.html"], "nobody has no run"),
        (["--site", "books", "--out", "kb.duckdb"], "ends in .html"),
        (["--site", "books", "--out", "report.html", "--page", "absent"], "read no page absent"),
    ],
)
def test_bad_usage_writes_nothing(home, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    result = report(home, *arguments)
    assert (result.returncode, words in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.chromium
def test_the_file_works_alone_and_a_crawled_page_cannot_act_in_it(tmp_path):
    home, out = Home(tmp_path / "home"), tmp_path / "new" / "report.html"
    with WebServer() as beacon, chromium() as browser:
        pages = library.write_pages(tmp_path / "pages", range(1, 6))
        (pages / "0.html").write_text(hostile_page(0, beacon.url("")))
        library.run(home, pages, method="colon")
        assert report(home, "--site", "books", "--out", out).returncode == 0
        browser.get(out.as_uri())
        assert MARKUP_AS_TEXT in texts(browser, ".fact p")
        assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
        find(browser, ".fact:last-of-type").click()
        browser.switch_to.frame(find(browser, "iframe"))
        assert find(browser, ":has(> :target)").text == "$12.50"
        assert "HACKED" not in find(browser, "body").text
        assert "hacked" not in browser.title
        assert beacon.paths() == []
