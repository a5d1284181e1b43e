"""The headers, cookies, login and proxy that a site's settings point to. They go to the site and nowhere else."""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from openceres.crawl import urls
from openceres.crawl.events import Captured, Moved, PageEvent
from openceres.crawl.http.secrets import is_credential, patterns_of
from openceres.crawl.settings import SECRET_FIELD, CrawlSettings, LoginSettings, Secret
from openceres.errors import InputError


@dataclass(frozen=True, repr=False)
class Proxy:
    host: str
    port: int
    authorization: str | None = None


class LoginError(InputError):
    """It is bad input, so that Airflow does not try again until the account is locked."""

    def __init__(self, url: str, problem: str) -> None:
        super().__init__(f"The login at {url} failed: {problem}. Nothing was changed.")


@dataclass(frozen=True, repr=False)
class FormValue:
    """A connection has a `user` as well, for the fields that show their text."""

    text: str
    user: str = ""
    is_written_out: bool = False


@dataclass(frozen=True, repr=False)
class LoginForm:
    """Only the page says which fields hold passwords, so `passwords` grows as the form is filled in."""

    url: str
    values: dict[str, FormValue]
    passwords: set[re.Pattern[bytes]] = field(default_factory=set)

    def typed_into(self, name: str, is_password: bool) -> str:
        value = self.values[name]
        if not is_password:
            return value.user or value.text
        if value.is_written_out:
            raise LoginError(self.url, f"login.fields.{name} is secret: write {{env: VARIABLE}} or {{connection: ID}}")
        self.passwords.update(patterns_of([value.text]))
        return value.text


@dataclass(frozen=True, repr=False)
class Credentials:
    """`logs_in` says that the `form` or some header or cookie tells the site who we are."""

    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    proxy: Proxy | None = None
    secrets: tuple[re.Pattern[bytes], ...] = ()
    logs_in: bool = False
    form: LoginForm | None = None

    def redact(self, body: bytes) -> bytes:
        """Pages echo tokens into forms and scripts, and pages are stored."""
        for secret in (*self.secrets, *(self.form.passwords if self.form else ())):
            body = secret.sub(b"redacted", body)
        return body

    def redact_names(self, event: PageEvent) -> PageEvent:
        """A redirect may put a token into the URL."""
        if not (self.secrets or self.form):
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


def read_credentials(settings: CrawlSettings, login: LoginSettings | None = None) -> Credentials:
    headers: dict[str, str] = {}
    for name, given in settings.headers.items():
        headers[name] = given if isinstance(given, str) else header_value(given, f"crawl.headers.{name}")
    jar = header_value(settings.cookies, "crawl.cookies") if settings.cookies else ""
    jar += ";" + "".join(headers.pop(name) for name in list(headers) if name.lower() == "cookie")
    cookies = {name.strip(): value.strip() for name, _, value in (c.partition("=") for c in jar.split(";")) if value}
    if settings.cookies and not cookies:
        raise InputError("crawl.cookies must point to a value of the form name=value; other=value")
    proxy = _proxy(settings.proxy) if settings.proxy else None
    hidden = [(name, value) for name, value in headers.items() if isinstance(settings.headers[name], Secret)]
    logins = [value for name, value in (*hidden, *cookies.items()) if is_credential(name, value)]
    secrets = [*logins, *([proxy.authorization] if proxy and proxy.authorization else ())]
    patterns = patterns_of(part for secret in secrets for part in _telling_parts(secret))
    if not login:
        return Credentials(headers, cookies, proxy, patterns, bool(logins))
    values = {name: _form_value(given, f"login.fields.{name}") for name, given in login.fields.items()}
    tokens = (value.text for name, value in values.items() if SECRET_FIELD.search(name))
    form = LoginForm(urls.normalize(login.url, keep_route=True) or login.url, values)
    return Credentials(headers, cookies, proxy, patterns + patterns_of(tokens), True, form)


def _form_value(given: Secret | str, key: str) -> FormValue:
    if isinstance(given, str):
        return FormValue(given, is_written_out=True)
    if given.env:
        return FormValue(_variable(given, key))
    connection = _connection(_variable(given, key), key)
    return FormValue(connection.password, connection.login)


def _telling_parts(secret: str) -> Iterator[str]:
    """A page may echo a token without its scheme, or the password within a basic login."""
    scheme, _, token = secret.rpartition(" ")
    yield from (secret, token)
    if scheme.lower() == "basic":
        with suppress(ValueError):
            yield b64decode(token).decode().partition(":")[2]


def header_value(secret: Secret, key: str) -> str:
    value = _variable(secret, key)
    if secret.connection:
        connection = _connection(value, key)
        value = connection.password
        if connection.login and key.lower() == "crawl.headers.authorization":
            value = _basic(connection)
    if not value or re.search(r"[^\t -~]", value):
        where = f"the password of connection {secret.connection}" if secret.connection else secret.env
        raise InputError(f"{key}: {where} must be one line of ASCII text.")
    return value


def _proxy(secret: Secret) -> Proxy:
    address = _variable(secret, "crawl.proxy")
    if secret.env and not address.startswith("http://") and "://" in address:
        raise InputError(f"crawl.proxy: {secret.env} must have the form http://user:password@host:port")
    connection = _connection(address if secret.connection or "://" in address else f"http://{address}", "crawl.proxy")
    if not connection.host:
        raise InputError("crawl.proxy names no host. Give it the form http://user:password@host:port")
    host = connection.host.removeprefix("http://")
    return Proxy(host, connection.port or 80, _basic(connection) if connection.login else None)


def _variable(secret: Secret, key: str) -> str:
    name = secret.env or f"AIRFLOW_CONN_{secret.connection}".upper()
    if value := os.environ.get(name, "").strip():
        return value
    if secret.env:
        raise InputError(f"{key} names the environment variable {name}, which is not set.")
    raise InputError(f"{key} names the connection {secret.connection}. Add it in Airflow, or set {name}.")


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
        raise InputError(f"{key} points to a value that is neither a URI nor a JSON connection.") from None


def _basic(connection: _Connection) -> str:
    return "Basic " + b64encode(f"{connection.login}:{connection.password}".encode()).decode()
