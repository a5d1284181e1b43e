import json

import pytest

from openceres.crawl.http.credentials import Proxy, read_credentials
from openceres.crawl.settings import CrawlSettings, connection_ids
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
    assert connection_ids(settings, None) == ["shop"]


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


def redacted(monkeypatch, text, jar="", header=""):
    monkeypatch.setenv("JAR", jar or "a=b")
    name, _, value = (header or "X-A: b").partition(": ")
    monkeypatch.setenv("HEADER", value)
    credentials = read_credentials(CrawlSettings(cookies={"env": "JAR"}, headers={name: {"env": "HEADER"}}))
    return credentials.redact(text.encode()).decode()


@pytest.mark.parametrize(
    "value", ["Manchester", "Newcastle-upon-Tyne", "SW1A%201AA", "90210-1234", "2024-03-01", "wholesale"]
)
def test_a_preference_is_no_secret(monkeypatch, value):
    text = f"Made in {value}"
    assert redacted(monkeypatch, text, jar=f"store={value}", header=f"X-Branch: {value}") == text


@pytest.mark.parametrize(
    "cookie", ["sid=tradeaccount", "u=9f8e7d6c5b4a", "u=kQzPfXwRtL", "u=AB12C-3DE45-FG67H", "u=48213377"]
)
def test_a_credential_is_known_by_its_name_or_its_looks(monkeypatch, cookie):
    assert redacted(monkeypatch, f"<p>{cookie[2:].rpartition('=')[2]}</p>", jar=cookie) == "<p>redacted</p>"


@pytest.mark.parametrize(
    "echo",
    [
        "Zk81/pL+T&q==",
        "Zk81/pL&#x2B;T&amp;q==",
        "Zk81&#047;pL&plus;T&#38;q&equals;&equals;",
        r"Zk81\/pL\u002BT\u0026q\x3d\x3D",
        r"Zk81\\\/pL&amp;#43;T&amp;amp;q==",
        "Zk81%2fpL%2BT%26q%3D%3D",
        "Zk81%252FpL%252BT%2526q",
    ],
)
def test_a_secret_is_redacted_however_it_is_escaped(monkeypatch, echo):
    assert redacted(monkeypatch, f'"{echo}"', header="X-Api-Key: Zk81/pL+T&q==") == '"redacted"'
    assert redacted(monkeypatch, f'"{echo}"', jar="xsrf=Zk81%2FpL%2BT%26q%3D%3D") == '"redacted"'


def test_the_password_of_a_basic_login_is_redacted(monkeypatch):
    assert redacted(monkeypatch, "open-sesame", header="Authorization: Basic bWU6b3Blbi1zZXNhbWU=") == "redacted"
