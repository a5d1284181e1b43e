from contextlib import closing
from http.client import HTTPConnection

import pytest

from openceres.crawl.browser.gateway import Gateway
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.credentials import Proxy
from tests.support.web import WebServer


def get(gateway, target, tunnel_port=None):
    with closing(HTTPConnection("127.0.0.1", gateway.port, timeout=60)) as connection:
        if tunnel_port:
            connection.set_tunnel("127.0.0.1", tunnel_port)
        connection.request("GET", target)
        response = connection.getresponse()
        return response.status, response.read()


def test_requests_and_tunnels_reach_only_what_the_policy_permits():
    with (
        WebServer({"/a?b": "own"}) as own,
        WebServer() as other,
        closing(Gateway(AddressPolicy([own.url()], []), None)) as gateway,
    ):
        assert get(gateway, own.url("/a?b")) == get(gateway, "/a?b", own.port) == (200, b"own")
        assert get(gateway, other.url()) == get(gateway, "/no-host") == (403, b"")
        with pytest.raises(OSError, match="403"):
            get(gateway, "/", other.port)
    assert other.requests == []


def test_the_sites_proxy_carries_the_browsers_requests():
    with WebServer(fallback="proxied") as proxy, WebServer() as own:
        upstream = Proxy("127.0.0.1", proxy.port, "Basic abc")
        with closing(Gateway(AddressPolicy([own.url()], []), upstream)) as gateway:
            assert get(gateway, own.url("/a")) == (200, b"proxied")
    assert [(r.path, r.headers["Proxy-Authorization"]) for r in proxy.requests] == [(own.url("/a"), "Basic abc")]
    assert own.requests == []
