"""One spelling for each address."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit, urlunsplit

import idna
from w3lib.url import safe_url_string

from openceres.page.origins import origin as origin

MAX_URL_LENGTH = 4000
DEFAULT_PORTS = {"http": 80, "https": 443}

_TRACKING = re.compile(
    r"utm_\w+|(?:mtm|pk|hsa)_(?:campaign|source|medium|kwd|keyword|content|cid)|[gd]clid|gclsrc|[gw]braid|gad_source"
    r"|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|mkt_tok|_ga|_gl|_hsenc|_hsmi|ref_src"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid",
    re.IGNORECASE,
)
# Most links are in their normal form already.
_PLAIN = re.compile(r"https?://[a-z0-9.-]{0,200}[a-z0-9](?::([1-9]\d{0,3}|[1-5]\d{4}))?/[\w/.,~+-]{0,2000}", re.ASCII)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_ESCAPED = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
_INDEX_FILE = re.compile(r"/(?:index|default)\.\w+$")
_ACTION = re.compile(r"[/=?&](?:log[-_]?o(?:ut|ff)|sign[-_]?out|add[-_]?to[-_]?(?:cart|basket))\b(?!-)", re.IGNORECASE)
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=2**14)
def normalize(url: str, dropped: frozenset[str] = frozenset(), keep_route: bool = False) -> str | None:
    """Without tracking parameters, credentials and fragment, or None for what is not a web address.

    `keep_route` keeps fragments such as `#/books/1`, by which a JavaScript site tells its pages apart.
    """
    if (plain := _PLAIN.fullmatch(url)) and plain[1] not in ("80", "443"):
        return url
    try:
        parts = urlsplit(safe_url_string(url.strip()))
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not re.fullmatch(r"[a-z0-9_.:-]+", host) or len(url) > MAX_URL_LENGTH:
        return None
    authority = (f"[{host}]" if ":" in host else host) + (
        "" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}"
    )
    path = _ESCAPED.sub(_plain, _SESSION_IN_PATH.sub("", parts.path)) or "/"
    pairs = (pair for pair in parts.query.split("&") if pair and not _is_noise(pair.partition("=")[0], dropped))
    route = parts.fragment if keep_route and parts.fragment.startswith(("/", "!")) and parts.fragment[1:] else ""
    return urlunsplit((parts.scheme, authority, path, "&".join(pairs), route))


def encode_query(link: str, encoding: str) -> str:
    """As a browser sends it: the query in the encoding of the page that holds the link, and the path in UTF-8."""
    address, hash_mark, fragment = link.partition("#")
    path, mark, query = address.partition("?")
    encoding = "utf-8" if encoding.lower().startswith(("utf-16", "utf-32")) else encoding

    def escape(text: re.Match[str]) -> str:
        return quote(text[0], "", encoding, "xmlcharrefreplace")

    return path + mark + _BEYOND_ASCII.sub(escape, query) + hash_mark + fragment


def _plain(escaped: re.Match[str]) -> str:
    character = chr(int(escaped[0][1:], 16))
    return character if _UNRESERVED.fullmatch(character) else escaped[0].upper()


def has_noise(url: str, dropped: frozenset[str]) -> bool:
    """Whether `normalize` would take a session id or a parameter out of it."""
    names = (pair.partition("=")[0] for pair in url.partition("#")[0].partition("?")[2].split("&"))
    return _SESSION_IN_PATH.search(url) is not None or any(_is_noise(name, dropped) for name in names)


def _is_noise(parameter: str, dropped: Iterable[str]) -> bool:
    return unquote(parameter) in dropped or parameter in dropped or _TRACKING.fullmatch(parameter) is not None


def identity(url: str) -> str:
    """Equal for normalized URLs that differ only in scheme, `www.` or the order of their parameters."""
    address, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    return address + mark + "&".join(sorted(query.split("&")))


def loose_identity(url: str) -> str:
    """Equal for URLs that often, but not always, name the same page."""
    return _INDEX_FILE.sub("", identity(url).partition("?")[0].lower()).rstrip("/")


def place(url: str) -> str:
    """All that follows the host."""
    return url[len(origin(url)) :]


def is_action(url: str) -> bool:
    """Whether asking for it would log out or fill a basket."""
    return _ACTION.search(place(url)) is not None


def path_of(url: str) -> str:
    return place(url).partition("#")[0].partition("?")[0]


def section(url: str) -> str:
    """The URL of the top-level folder that the page is in."""
    top, slash, _ = path_of(url)[1:].partition("/")
    return f"{origin(url)}/{top}/" if slash else f"{origin(url)}/"


def is_above(url: str, page: str) -> bool:
    """Whether the URL is that of the home page, or of a folder that holds the page."""
    folder = loose_identity(url) + "/"
    return loose_identity(page).startswith(folder)


def as_read(url: str) -> str:
    """As an address bar shows it, with the host and the path in their own script."""
    if "xn--" in (start := origin(url)):
        host = endpoint(url)[0]
        with suppress(UnicodeError):
            url = start.replace(host, idna.decode(host)) + place(url)
    return unquote(url)


def mask_digits(text: str) -> str:
    return _DIGITS.sub("0", text)


def endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(origin(url))
    return parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]
