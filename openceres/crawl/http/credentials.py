"""The headers, cookies and proxy that a site's settings point to. Their values go to the site and nowhere else."""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from openceres.crawl.events import Captured, Moved, PageEvent
from openceres.crawl.http.secrets import is_credential, patterns_of
from openceres.crawl.settings import CrawlSettings, Secret
from openceres.errors import InputError


@dataclass(frozen=True, repr=False)
class Proxy:
    host: str
    port: int
    authorization: str | None = None


@dataclass(frozen=True, repr=False)
class Credentials:
    """`logs_in` says that some header or cookie tells the site who we are."""

    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    proxy: Proxy | None = None
    secrets: tuple[re.Pattern[bytes], ...] = ()
    logs_in: bool = False

    def redact(self, body: bytes) -> bytes:
        """Pages echo tokens into forms and scripts, and pages are stored."""
        for secret in self.secrets:
            body = secret.sub(b"redacted", body)
        return body

    def redact_names(self, event: PageEvent) -> PageEvent:
        """A redirect may put a token into the URL."""
        if not self.secrets:
            return event
        name = self.redact(event.name.encode()).decode()
        if isinstance(event, Moved):
            return Moved(name, self.redact(event.to.encode()).decode())
        return replace(event, name=name, url=name) if isinstance(event, Captured) else replace(event, name=name)


@dataclass(frozen=True, repr=False)
class _Connection:
    host: str | None
    port: int | None
    login: str
    password: str


def read_credentials(settings: CrawlSettings) -> Credentials:
    headers: dict[str, str] = {}
    for name, given in settings.headers.items():
        headers[name] = given if isinstance(given, str) else _value(given, f"headers.{name}")
    jar = _value(settings.cookies, "cookies") if settings.cookies else ""
    jar += ";" + "".join(headers.pop(name) for name in list(headers) if name.lower() == "cookie")
    cookies = {name.strip(): value.strip() for name, _, value in (c.partition("=") for c in jar.split(";")) if value}
    if settings.cookies and not cookies:
        raise InputError("crawl.cookies must point to a value of the form name=value; other=value")
    proxy = _proxy(settings.proxy) if settings.proxy else None
    hidden = [(name, value) for name, value in headers.items() if isinstance(settings.headers[name], Secret)]
    logins = [value for name, value in (*hidden, *cookies.items()) if is_credential(name, value)]
    secrets = [*logins, *([proxy.authorization] if proxy and proxy.authorization else ())]
    patterns = patterns_of(part for secret in secrets for part in _telling_parts(secret))
    return Credentials(headers, cookies, proxy, patterns, bool(logins))


def _telling_parts(secret: str) -> Iterator[str]:
    """A page may echo a token without its scheme, or the password within a basic login."""
    scheme, _, token = secret.rpartition(" ")
    yield from (secret, token)
    if scheme.lower() == "basic":
        with suppress(ValueError):
            yield b64decode(token).decode().partition(":")[2]


def _value(secret: Secret, key: str) -> str:
    value = _variable(secret, key)
    if secret.connection:
        connection = _connection(value, key)
        value = connection.password
        if connection.login and key.lower() == "headers.authorization":
            value = _basic(connection)
    if not value or re.search(r"[^\t -~]", value):
        where = f"the password of connection {secret.connection}" if secret.connection else secret.env
        raise InputError(f"crawl.{key}: {where} must be one line of ASCII text.")
    return value


def _proxy(secret: Secret) -> Proxy:
    address = _variable(secret, "proxy")
    if secret.env and not address.startswith("http://") and "://" in address:
        raise InputError(f"crawl.proxy: {secret.env} must have the form http://user:password@host:port")
    connection = _connection(address if secret.connection or "://" in address else f"http://{address}", "proxy")
    if not connection.host:
        raise InputError("crawl.proxy names no host. Give it the form http://user:password@host:port")
    host = connection.host.removeprefix("http://")
    return Proxy(host, connection.port or 80, _basic(connection) if connection.login else None)


def _variable(secret: Secret, key: str) -> str:
    name = secret.env or f"AIRFLOW_CONN_{secret.connection}".upper()
    if value := os.environ.get(name, "").strip():
        return value
    if secret.env:
        raise InputError(f"crawl.{key} names the environment variable {name}, which is not set.")
    raise InputError(f"crawl.{key} names the connection {secret.connection}. Add it in Airflow, or set {name}.")


def _connection(text: str, key: str) -> _Connection:
    """In either of Airflow's forms, URI or JSON."""
    try:
        if text.startswith("{"):
            given = json.loads(text)
            port = int(given["port"]) if given.get("port") else None
            return _Connection(given.get("host"), port, given.get("login") or "", given.get("password") or "")
        # Airflow writes a host that has a scheme of its own as type://scheme://host.
        parts = urlsplit(re.sub(r"^[\w-]+://(?=\w+://)", "", text))
        return _Connection(parts.hostname, parts.port, unquote(parts.username or ""), unquote(parts.password or ""))
    except ValueError:
        raise InputError(f"crawl.{key} points to a value that is neither a URI nor a JSON connection.") from None


def _basic(connection: _Connection) -> str:
    return "Basic " + b64encode(f"{connection.login}:{connection.password}".encode()).decode()
