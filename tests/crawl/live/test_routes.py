from tests.support.crawling import crawl_server, detail, links
from tests.support.web import WebServer

TABS = ("stars", "forks", "tags", "activity", "wiki", "issues")


def forge(projects=8):
    pages = {"/": detail("Forge", links(*(f"/ann/{name}" for name in "abcdefgh"[:projects])))}
    for name in "abcdefgh"[:projects]:
        pages[f"/ann/{name}"] = detail(f"Project {name}", links(*(f"/ann/{name}/{tab}" for tab in TABS)))
        issues = {f"/ann/{name}/issues/{n}": detail(f"Issue {n} of {name}") for n in range(5)}
        pages |= issues | {
            f"/ann/{name}/{tab}": detail(f"{tab} of {name}", links(*issues) * (tab == "issues")) for tab in TABS
        }
    return pages


def test_a_limited_crawl_reaches_things_before_it_has_read_every_tab():
    with WebServer(forge()) as server:
        captured = crawl_server(server, max_pages=30, concurrency=1).captured
    assert sum("/issues/" in page for page in captured) >= 5
    assert sum(page.count("/") == 2 for page in captured) == 8


def test_an_unlimited_crawl_misses_nothing():
    with WebServer(forge(2)) as server:
        assert set(crawl_server(server).captured) == set(forge(2))
