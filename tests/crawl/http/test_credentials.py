import json

import pytest

from openceres.crawl.http.credentials import Proxy, read_credentials
from openceres.crawl.settings import CrawlSettings
from openceres.errors import InputError
from tests.support.crawling import Crawl, crawl_server, detail
from tests.support.web import WebServer, redirect

BASIC = "Basic bWU6cEBzcw=="


def test_secrets_go_to_the_site_alone_and_into_no_event(monkeypatch, capfd):
    monkeypatch.setenv("TOKEN", "Bearer token-0123456789")
    monkeypatch.setenv("AIRFLOW_CONN_SHOP", "generic://:session%3Dcookie-0123456789@")
    with WebServer(fallback="p {}") as cdn, WebServer() as server:
        sheet = f'<link rel=stylesheet href="{cdn.url("/a.css")}">'
        server.pages["/"] = redirect("/?key=token-0123456789")
        server.pages["/?key=token-0123456789"] = lambda request: detail("A", f"{request.headers}", sheet)
        result = crawl_server(
            server,
            headers={"Authorization": {"env": "TOKEN"}, "Accept-Language": "de"},
            cookies={"connection": "shop"},
            allow_hosts=[f"127.0.0.1:{cdn.port}"],
        )
    sent = [server.requests[-1].headers[name] for name in ("Authorization", "Cookie", "Accept-Language")]
    assert sent == ["Bearer token-0123456789", "session=cookie-0123456789", "de"]
    assert "/a.css" in cdn.paths()
    assert "0123456789" not in repr(
        [result.events, [str(request.headers) for request in cdn.requests], capfd.readouterr()]
    )


def test_a_proxy_carries_the_requests(monkeypatch):
    with WebServer({"http://shop.test/": detail("A")}) as proxy:
        monkeypatch.setenv("PROXY", f"http://me:p%40ss@127.0.0.1:{proxy.port}")
        result = Crawl("http://shop.test/", proxy={"env": "PROXY"}, delay=0)
    assert set(result.captured) == {"http://shop.test/"}
    assert {request.headers["Proxy-Authorization"] for request in proxy.requests} == {BASIC}


@pytest.mark.parametrize(
    "connection",
    [
        "http://me:p%40ss@proxy.test:3128",
        "http://http://me:p%40ss@proxy.test:3128",
        json.dumps({"login": "me", "password": "p@ss", "host": "proxy.test", "port": 3128}),
    ],
)
def test_connections_are_read_in_both_of_airflows_forms(monkeypatch, connection):
    monkeypatch.setenv("AIRFLOW_CONN_SHOP", connection)
    settings = CrawlSettings(headers={"Authorization": {"connection": "shop"}}, proxy={"connection": "shop"})
    credentials = read_credentials(settings)
    assert (credentials.headers, credentials.proxy) == ({"Authorization": BASIC}, Proxy("proxy.test", 3128, BASIC))
    assert settings.connection_ids() == ["shop"]


@pytest.mark.parametrize(
    ("settings", "value", "message"),
    [
        ({"cookies": {"env": "SECRET"}}, "", "SECRET, which is not set"),
        ({"cookies": {"connection": "shop"}}, "", "AIRFLOW_CONN_SHOP"),
        ({"cookies": {"env": "SECRET"}}, "hunter2", "name=value"),
        ({"headers": {"X-Key": {"env": "SECRET"}}}, "hunter2\nX: y", "one line"),
        ({"proxy": {"env": "SECRET"}}, "socks5://me:hunter2@proxy.test", "http://user"),
        ({"proxy": {"env": "SECRET"}}, "http://me:hunter2", "neither a URI"),
    ],
)
def test_an_unusable_secret_is_named_but_not_shown(monkeypatch, settings, value, message):
    monkeypatch.setenv("SECRET", value)
    with pytest.raises(InputError, match=message) as error:
        read_credentials(CrawlSettings(**settings))
    assert "hunter2" not in str(error.value)
