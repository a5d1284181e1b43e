"""The policy only decides. These tests give it a fake resolver and make no connection."""

from ipaddress import ip_address

import pytest

from openceres.crawl.http import addresses
from openceres.crawl.http.addresses import AddressPolicy, RefusedAddressError
from openceres.crawl.http.credentials import Proxy

PUBLIC = "93.184.216.34"
NAMES = {"shop.test": [PUBLIC], "cdn.test": [PUBLIC], "wiki.test": ["10.0.0.5"], "mixed.test": [PUBLIC, "10.0.0.5"]}


def policy(source, *allowed, names=NAMES, asked=None, login=None):
    def resolve(host):
        if asked is not None:
            asked.append(host)
        try:
            return names.get(host) or [str(ip_address(host))]
        except ValueError:
            raise OSError(host) from None

    return AddressPolicy([source], allowed, resolve, login)


def permits(policy, url):
    try:
        return bool(policy.check(url))
    except RefusedAddressError:
        return False


@pytest.mark.parametrize(
    "host",
    """wiki.test mixed.test 127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
    [::1] [::] [fd00::1] [fe80::1] [::ffff:127.0.0.1] [::7f00:1] [64:ff9b::a00:1] [2002:a00:1::]""".split(),  # noqa: SIM905
)
def test_a_public_site_reaches_nothing_private(host):
    assert not permits(policy("https://shop.test/"), f"http://{host}/")


def test_a_public_site_reaches_public_hosts_and_no_files():
    public = policy("https://shop.test/")
    assert public.check("https://cdn.test/a.css") == [PUBLIC]
    assert not permits(public, "file:///etc/hosts")


def test_a_private_source_opens_only_its_own_host_and_port():
    intranet = policy("http://wiki.test/")
    urls = ["https://wiki.test/a", "https://cdn.test/", "http://wiki.test:8080/", "http://10.0.0.6/"]
    assert [permits(intranet, url) for url in urls] == [True, True, False, False]


def test_a_site_on_loopback_does_not_even_look_up_other_hosts():
    asked = []
    local = policy("http://127.0.0.1:8000/", asked=asked)
    urls = ["http://127.0.0.1:8000/a", "http://127.0.0.1:8001/", "https://cdn.test/"]
    assert [permits(local, url) for url in urls] == [True, False, False]
    assert asked == ["127.0.0.1"]


def test_a_login_elsewhere_opens_its_own_host_alone():
    local = policy("http://127.0.0.1:8000/", login="https://shop.test/login")
    assert [permits(local, url) for url in ("https://shop.test/session", "https://cdn.test/")] == [True, False]


def test_a_pattern_allows_public_hosts_and_only_a_name_allows_a_private_one():
    urls = ["https://cdn.test/", "http://wiki.test/", "http://127.0.0.1:8001/"]
    assert [permits(policy("http://127.0.0.1:8000/", "*"), url) for url in urls] == [True, False, False]
    named = policy("http://127.0.0.1:8000/", "wiki.test", "127.0.0.1:8001")
    assert [permits(named, url) for url in urls] == [False, True, True]


def test_a_public_source_cannot_turn_private(monkeypatch):
    monkeypatch.setattr(addresses, "_CACHE_SECONDS", -1)
    names = dict(NAMES)
    public = policy("https://shop.test/", names=names)
    assert permits(public, "https://shop.test/")
    names["shop.test"] = ["127.0.0.1"]
    assert not permits(public, "https://shop.test/")


def test_a_proxy_does_not_lift_the_policy():
    public, proxy = policy("https://shop.test/"), Proxy("wiki.test", 3128)
    assert public.route("https://only-the-proxy-knows.test/", proxy) == ["10.0.0.5"]
    with pytest.raises(RefusedAddressError):
        public.route("http://10.0.0.6/", proxy)
