import pytest

import openceres
from openceres.extract.page_types.nouns import noun_in_address
from tests.support import library


@pytest.mark.parametrize(
    ("address", "is_listing", "noun"),
    [
        ("https://forge.test/ann/kiln/issues/12", False, "issue"),
        ("https://forge.test/ann/kiln/issues?state=open", True, "issue"),
        ("https://forge.test/ann/kiln/releases/tag/v1", False, "release"),
        ("https://forge.test/ann/book", False, ""),
        ("https://portal.test/admin/yard/suppliers/3/change/", False, "supplier"),
        ("https://portal.test/users/3/orders/5", False, "order"),
        ("https://shop.test/collections/all/products/kettle", False, "product"),
        ("https://shop.test/de/produkte/kessel.html", False, "product"),
        ("https://shop.test/dataset.php?id=7", False, "dataset"),
        ("https://news.test/kitchen/2021/a-story", False, ""),
        ("https://news.test/node/7", False, ""),
        ("tickets/12.html", False, "issue"),
        ("0001.html", False, ""),
    ],
)
def test_an_address_may_say_what_its_page_is_about(address, is_listing, noun):
    assert noun_in_address(address, is_listing) == noun


def test_a_declared_type_names_all_pages_of_its_kind():
    declared = '<script type="application/ld+json">{{"@type": "Book", "name": "{}"}}</script></head>'
    pages = [library.page(n).replace("</head>", declared.format(library.book(n)[0])) for n in range(6)]
    page = openceres.learn(pages).extract(library.page(20))
    assert {page.page_type, *(fact["page_type"] for fact in page.facts)} == {"book"}
