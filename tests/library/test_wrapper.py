import json
import pickle
import subprocess
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

import openceres
from openceres import InputError
from tests.support import library, shop
from tests.support.web import WebServer, link_page

PAGES = [library.page(n) for n in range(8)]


@pytest.fixture(scope="module")
def wrapper():
    return openceres.learn(PAGES)


@pytest.fixture
def saved(wrapper, tmp_path):
    wrapper.save(tmp_path / "books.json")
    return tmp_path / "books.json"


def by_predicate(page):
    return {fact["predicate"]: fact for fact in page.facts}


def test_a_new_page_gives_typed_facts(wrapper):
    page = wrapper.extract(library.page(20), url="https://stacks.example/20")
    title, values = library.book(20)
    assert (page.subject, page.page_type, page.fits, page.records, page.items) == (title, "product", True, [], [])
    assert {fact["predicate"]: fact["object"] for fact in page.facts} == values
    price = by_predicate(page)["Price"]
    assert (price["relation"], price["number"], price["unit"]) == ("price", 32.5, "$")
    assert price["page"] == "https://stacks.example/20"
    assert "Publisher" in str(wrapper)


def test_a_saved_or_pickled_wrapper_gives_the_same(wrapper, saved):
    for copy in (openceres.load(saved), openceres.load(str(saved)), pickle.loads(pickle.dumps(wrapper))):
        assert copy.extract(library.page(20)) == wrapper.extract(library.page(20))


def test_every_form_of_a_page_is_learned_from(wrapper, tmp_path):
    (path := tmp_path / "0.html").write_text(PAGES[0])
    response = SimpleNamespace(url="https://stacks.example/3", text=PAGES[3])
    mixed = openceres.learn(
        iter([path, PAGES[1].encode(), ("https://stacks.example/2", PAGES[2]), response, *PAGES[4:]])
    )
    assert mixed.extract(library.page(20)) == wrapper.extract(library.page(20))
    assert mixed.extract(response).facts[0]["page"] == response.url


def test_text_is_not_decoded_again_by_the_charset_that_it_names(wrapper):
    html = library.page(20, {"Author": "Žofie Müller"}).replace("utf-8", "windows-1251")
    assert by_predicate(wrapper.extract(html))["Author"]["object"] == "Žofie Müller"


def test_copies_count_once_and_a_large_input_is_sampled(wrapper):
    assert str(openceres.learn(PAGES[::-1] * 3)) == str(wrapper)
    assert "from 120 pages" in repr(openceres.learn(library.page(n) for n in range(150)))


@pytest.mark.parametrize("html", ["", "Not found", b"\xff\xd8\xff\x00", library.page(1, redesigned=True)])
def test_a_page_that_gives_nothing_does_not_fit(wrapper, html):
    page = wrapper.extract(html)
    assert (page.page_type, page.fits, page.facts, page.misfits) == (None, False, [], ["nothing was found"])


def test_a_page_without_what_the_sample_always_had_does_not_fit(wrapper):
    page = wrapper.extract(library.page(20).replace("h1", "p"))
    assert (page.page_type, page.fits, page.misfits) == ("product", False, ["the subject is missing"])


def test_a_listing_gives_items():
    listings = [shop.listing(map(shop.card, range(n, n + 4)), f"Stools {n}") for n in range(4)]
    page = openceres.learn(listings).extract(listings[0], url="https://shop.example/all")
    assert (page.page_type, page.facts) == ("product listing", [])
    prices = [(row["item"], row["number"]) for row in page.items if row["relation"] == "price"]
    assert prices == [(1, 20.5), (2, 27.5), (3, 34.5), (4, 41.5)]


def test_the_sample_settles_what_can_be_read_in_two_ways_and_a_new_label_does_not(tmp_path):
    pages = [library.page(n, {"Published": f"{13 + n}/03/2021", "Weight": f"{n},5 kg"}) for n in range(8)]
    openceres.learn(pages).save(tmp_path / "books.json")
    html = library.page(9, {"Published": "04/03/2021", "Weight": "1,250 kg", "Shipping weight": "1,250 kg"})
    facts = by_predicate(openceres.load(tmp_path / "books.json").extract(html))
    assert facts["Published"]["date"] == date(2021, 3, 4)
    assert (facts["Weight"]["number"], facts["Shipping weight"]["number"]) == (1.25, None)


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        (PAGES[0], "takes a list of pages"),
        (Path("pages"), "takes a list of pages"),
        (None, "takes a list of pages"),
        ([], "no pages"),
        (["", b" "], "only empty ones"),
        (["pages/0.html"], r"Give pathlib\.Path"),
        (["https://stacks.example/0"], "nothing is fetched"),
        ([Path("no-such-page.html")], "cannot be read"),
        ([Path(__file__).parent], "is a folder"),
        ([(PAGES[0], "https://stacks.example/0")], "the URL comes first"),
        ([7], "cannot be of the type int"),
    ],
    ids=lambda given: str(given)[:20],
)
def test_unusable_pages_are_refused_with_the_remedy(pages, message):
    with pytest.raises(InputError, match=message):
        openceres.learn(pages)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: text.replace('"tag"', '"tog"'), "damaged"),
        (lambda text: text.replace('".title"', '"title"'), "damaged"),
        (lambda text: text.replace('"learned"', '"other"'), "damaged"),
        (
            lambda text: text.replace(
                '"entries": [', '"entries": [{"predicate": {"name": "A"}, "cut": {"pattern": "("}},'
            ),
            "damaged",
        ),
        (lambda text: json.dumps(json.loads(text) | {"corrections": {"predicates": {"drop": 1}}}), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"openceres_wrapper": 99, "more": 1}), "newer OpenCeres"),
        (lambda text: '{"name": "package"}', "not an OpenCeres wrapper"),
        (lambda text: PAGES[0], "not an OpenCeres wrapper"),
    ],
)
def test_an_unusable_file_is_refused_with_the_remedy(saved, spoil, message):
    saved.write_text(spoil(saved.read_text()))
    with pytest.raises(InputError, match=message):
        openceres.load(saved)


def test_other_misuse_is_explained(wrapper, tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        openceres.load(tmp_path / "none.json")
    with pytest.raises(InputError, match="Give either"):
        openceres.load()
    with pytest.raises(InputError, match="cannot be saved"):
        wrapper.save(tmp_path / "no-folder" / "books.json")
    with pytest.raises(InputError, match=r"openceres\.learn"):
        openceres.run(PAGES[0], home=tmp_path / "home")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("making", "also_unwanted"),
    [
        ("learn(Path('pages').iterdir())", []),
        ("load('books.json')", ["numpy", "pydantic", "openceres.extract.learn", "openceres.extract.model"]),
    ],
)
def test_it_needs_no_home_and_imports_nothing_heavy(saved, tmp_path, making, also_unwanted):
    library.write_pages(tmp_path / "pages", range(4))
    code = (
        "import sys, openceres; from pathlib import Path\n"
        f"assert openceres.{making}.extract(Path('pages/1.html')).facts\n"
        "print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    unwanted = {"airflow", "great_expectations", "selenium", "duckdb", "torch", "pyarrow", *also_unwanted}
    assert unwanted.intersection(imported) == set()
    assert {path.name for path in tmp_path.iterdir()} == {"books.json", "pages"}


@pytest.mark.slow
def test_the_example_spider_crawls_a_site(saved, tmp_path):
    pytest.importorskip("scrapy")
    pages = {f"/books/{n}": library.page(n) for n in range(10, 14)}
    spider = Path(__file__).parents[2] / "examples" / "scrapy_spider.py"
    with WebServer({"/": link_page(pages), **pages}) as server:
        arguments = ["-a", f"start={server.url()}", "-a", f"wrapper={saved}", "-O", "things.jsonl"]
        settings = ["-s", "TELNETCONSOLE_ENABLED=False", "-s", "COOKIES_ENABLED=False"]
        command = [sys.executable, "-m", "scrapy", "runspider", spider, *arguments, *settings]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    things = map(json.loads, (tmp_path / "things.jsonl").read_text().splitlines())
    found = {(thing["name"], fact["predicate"], fact["object"]) for thing in things for fact in thing["facts"]}
    assert found == library.expected_facts(range(10, 14))
