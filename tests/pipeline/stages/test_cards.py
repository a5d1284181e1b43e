import pytest

from openceres.extract.method import SamplePage
from openceres.extract.seed_index import SeedIndex
from openceres.pipeline.extraction import SiteExtractor
from openceres.pipeline.methods import load_method
from openceres.site.file import make_site
from tests.support import library
from tests.support.full_method import NAMES, parse
from tests.support.shop import card, grouped, listing, product

pytestmark = pytest.mark.slow

_ITEMS = "SELECT subject, id FROM current_triples WHERE item IS NOT NULL AND relation = 'price' ORDER BY subject"


def items(home):
    return {row["subject"].split()[0]: row["id"] for row in library.rows(home, _ITEMS)}


def write_listings(folder, order=range(5), dress=lambda html: html):
    folder.mkdir(exist_ok=True)
    for n, numbers in enumerate([order, range(5, 8), range(8, 10)]):
        (folder / f"page-{n}.html").write_text(dress(listing(map(card, numbers), f"Stools, page {n + 1}")))


def test_a_site_of_listings_is_followed_through_changes(home, tmp_path):
    folder = tmp_path / "shop"
    write_listings(folder)
    library.run(home, folder)
    first = items(home)
    assert list(first) == NAMES

    write_listings(folder, order=[3, 0, 4, 2, 1], dress=lambda html: html.replace('"card"', '"tile"'))
    assert library.run(home, folder).ran("train")
    assert items(home) == first
    assert not library.rows(home, "FROM triples WHERE retired_at IS NOT NULL")

    (folder / "stools").mkdir()
    for n in range(9):
        (folder / "stools" / f"{n}.html").write_text(product(n))
    assert "9 cards left to their own pages" in library.run(home, folder).stages["extract"].summary
    assert list(items(home)) == [NAMES[9]]

    (folder / "stools" / "2.html").unlink()
    library.run(home, folder)
    assert list(items(home)) == [NAMES[2], NAMES[9]]


@pytest.mark.parametrize(("kind", "names"), [("list", NAMES[:6]), ("detail", [])])
def test_the_sites_kind_decides_whether_a_page_may_be_a_listing(tmp_path, kind, names):
    site = make_site("shop", {"source": str(tmp_path), "kind": kind})
    [page] = parse([listing(map(card, range(6)))])
    extractor = SiteExtractor(site, None, tmp_path)
    if kind == "detail":
        method = load_method(site)
        extractor.wrapper = method.extractor(method.learn([SamplePage(page)], SeedIndex()).model)
    assert [item["name"].split()[0] for item in grouped(extractor.facts(page)[1], "item")] == names
