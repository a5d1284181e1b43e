"""One HTTP exchange, with the site's credentials and the cookies it has set. It follows no redirect."""

import asyncio
import os
import ssl
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import certifi
import httpcore

from openceres.crawl import content, urls
from openceres.crawl.http.cookies import Cookies
from openceres.crawl.http.heads import MendingStream
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import FetchError, Reply
from openceres.errors import InputError

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_CONNECT_SECONDS = 5
_IDLE_SECONDS = 4


class _PinnedNetwork(httpcore.AnyIOBackend):
    """It never resolves a name. It connects only to the addresses that the policy has approved for that name."""

    def __init__(self) -> None:
        self.pins: dict[str, Sequence[str]] = {}

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        *first, last = self.pins[host]
        for address in first:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return MendingStream(await super().connect_tcp(address, port, _CONNECT_SECONDS))
        return MendingStream(await super().connect_tcp(last, port))


class Client:
    def __init__(self, job: Job) -> None:
        self.cookies = Cookies()
        self._job = job
        self._network = _PinnedNetwork()
        self._pool = httpcore.AsyncConnectionPool(
            _trusted_authorities(),
            _proxy_of(job),
            max_connections=None,
            keepalive_expiry=_IDLE_SECONDS,
            network_backend=self._network,
        )

    async def request(
        self, url: str, addresses: Sequence[str], headers: Mapping[str, str], limit: int, form: bytes | None = None
    ) -> Reply:
        """`addresses` are the host's or, if there is one, the proxy's. `limit` bounds the body, packed and unpacked.

        It is a POST if there is a `form` to send.
        """
        proxy = self._job.credentials.proxy
        self._network.pins[proxy.host if proxy else urls.endpoint(url)[0]] = addresses
        try:
            async with asyncio.timeout(self._job.settings.timeout):
                return await self._exchange(url, headers, limit, form)
        except content.TooLargeError as error:
            raise FetchError(str(error), transient=False) from None
        except (OSError, httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError) as error:
            raise FetchError(self._explain(error)) from None

    async def close(self) -> None:
        await self._pool.aclose()

    async def _exchange(self, url: str, extra: Mapping[str, str], limit: int, form: bytes | None) -> Reply:
        address, method = url.partition("#")[0], "GET" if form is None else "POST"
        async with self._pool.stream(method, address, headers=self._headers(address, extra), content=form) as response:
            lines = [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in response.headers]
            headers, body = dict(lines), bytearray()
            if response.status != 304 and int(headers.get("content-length", 0)) > limit:
                raise content.TooLargeError(limit)
            async for chunk in response.aiter_stream():
                body += chunk
                if len(body) > limit:
                    raise content.TooLargeError(limit)
        if cookies := [value for name, value in lines if name == "set-cookie"]:
            self.cookies.receive(address, cookies)
        # Nothing reads the body of a redirect or an error, so damage there does no harm.
        encoding = headers.get("content-encoding", "")
        unpacked = content.decompress(bytes(body), encoding, limit) if response.status < 300 else b""
        return Reply(url, response.status, headers, unpacked)

    def _headers(self, url: str, extra: Mapping[str, str]) -> list[tuple[str, bytes]]:
        job, host = self._job, urls.origin(url).partition("://")[2]
        headers = {"Host": host, "User-Agent": job.user_agent, "Accept": _ACCEPT, **extra}
        headers["Accept-Encoding"] = "gzip, deflate, br, zstd"
        from_jar, given = self.cookies.header(url), []
        if job.may_see_secrets(url) and not self.cookies.is_stranger:
            headers |= {name.title(): value for name, value in job.credentials.headers.items()}
            given = [f"{n}={value}" for n, value in job.credentials.cookies.items() if f" {n}=" not in f" {from_jar}"]
        if from_jar or given:
            headers["Cookie"] = "; ".join(filter(None, [*given, from_jar]))
        return [(name, value.encode("latin-1")) for name, value in headers.items()]

    def _explain(self, error: Exception) -> str:
        """In words of our own: the library's may quote a proxy's address or a header."""
        if isinstance(error, TimeoutError):
            return f"no answer within {self._job.settings.timeout:g} s"
        if isinstance(error, httpcore.ProxyError):
            return "the proxy refused the request"
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return "its TLS certificate is not trusted; SSL_CERT_FILE can name your own authority"
        if "SSL" in str(error):
            return "the TLS connection failed"
        if isinstance(error, httpcore.ConnectError):
            return "the proxy refused the connection" if self._job.credentials.proxy else "connection refused"
        return "the response broke off or is malformed"


def _trusted_authorities() -> ssl.SSLContext:
    """The public roots, and beside them the system's, which `SSL_CERT_FILE` replaces."""
    context = ssl.create_default_context(cafile=certifi.where())
    context.load_default_certs()
    if (named := os.environ.get("SSL_CERT_FILE")) and not os.access(named, os.R_OK):
        raise InputError(f"SSL_CERT_FILE names {named}, which cannot be read. Correct the path, or unset it.")
    return context


def _proxy_of(job: Job) -> httpcore.Proxy | None:
    if not (proxy := job.credentials.proxy):
        return None
    login = {"Proxy-Authorization": proxy.authorization} if proxy.authorization else {}
    address = httpcore.URL(scheme="http", host=proxy.host, port=proxy.port, target="/")
    return httpcore.Proxy(address, headers=list(login.items()))
