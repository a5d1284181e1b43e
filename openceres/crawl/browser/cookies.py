"""Handing a visit's cookies to the browser, and taking back those that the page sets."""

from collections.abc import Iterable, Mapping
from http.cookiejar import Cookie
from typing import Any

from openceres.crawl import urls
from openceres.page.browser import Browser

_Key = tuple[str, str, str]


def hand_over(browser: Browser, url: str, given: Mapping[str, str], from_site: Iterable[Cookie]) -> dict[_Key, str]:
    """Makes these the browser's only cookies, and returns their values. The site's own replace `given` namesakes."""
    host = urls.endpoint(url)[0]
    own = [_for_browser(cookie, host) for cookie in from_site]
    replaced = {cookie["name"] for cookie in own if f".{host}".endswith("." + cookie["domain"].lstrip("."))}
    # HttpOnly keeps the operator's cookies from the page's third-party scripts.
    operators = [
        {"name": name, "value": value, "domain": host, "path": "/", "httpOnly": True}
        for name, value in given.items()
        if name not in replaced
    ]
    browser.command("Network.clearBrowserCookies")
    if operators or own:
        browser.command("Network.setCookies", cookies=[*operators, *own])
    return {_key(cookie): cookie["value"] for cookie in (*operators, *own)}


def take_back(browser: Browser, url: str, handed_over: Mapping[_Key, str]) -> list[str]:
    """The page's new and changed cookies, as `Set-Cookie` lines."""
    cookies = browser.command("Network.getCookies", urls=[url])["cookies"]
    return [
        _as_line(cookie) for cookie in cookies if handed_over.get(_key(cookie)) != cookie["value"] and cookie["name"]
    ]


def _for_browser(cookie: Cookie, host: str) -> dict[str, Any]:
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        # Python adds .local to a host name without a dot.
        "domain": host if cookie.domain.lstrip(".") == f"{host}.local" else cookie.domain,
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly", "HTTPOnly"))),
    }


def _as_line(cookie: Mapping[str, Any]) -> str:
    attributes = {
        f"Path={cookie['path']}": True,
        f"Domain={cookie['domain']}": cookie["domain"].startswith("."),
        "Secure": cookie["secure"],
        "HttpOnly": cookie["httpOnly"],
    }
    pair = f"{cookie['name']}={cookie['value']}".encode().decode("latin-1")
    return "; ".join([pair, *(attribute for attribute, applies in attributes.items() if applies)])


def _key(cookie: Mapping[str, Any]) -> _Key:
    return cookie["domain"], cookie["path"], cookie["name"]
