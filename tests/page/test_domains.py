import pytest

from openceres.page.domains import domain_of


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://www.shop.co.uk/a", "shop.co.uk"),
        ("https://img.shop.ne.jp:8443/", "shop.ne.jp"),
        ("//Go.Shop.COM?to=x.y", "shop.com"),
        ("https://ada.github.io/", "ada.github.io"),
        ("http://127.0.0.1:8000/", "127.0.0.1"),
        ("http://localhost/", "localhost"),
        ("/a//b.c", ""),
        ("http://[broken/", ""),
        (None, ""),
    ],
)
def test_a_site_is_its_registered_domain(url, domain):
    assert domain_of(url) == domain
