"""The crawl's process. Scrapy speaks HTTP, and `Crawler` decides what to ask for."""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from scrapy import Request, Spider, exceptions
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.crawler import Crawler as ScrapyCrawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.resolver import HostResolution
from twisted.internet.address import IPv4Address, IPv6Address

from openceres.crawl import urls
from openceres.crawl.content import TooLargeError
from openceres.crawl.http.crawler import Crawler
from openceres.crawl.http.fetcher import FetchError, Reply
from openceres.crawl.http.job import Job
from openceres.crawl.http.process import EventWriter
from openceres.errors import OpenCeresError

_SCRAPY_SETTINGS = {
    "CONCURRENT_REQUESTS": 128,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 64,
    "DOWNLOAD_DELAY": 0,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
    "DOWNLOAD_WARNSIZE": 0,
    # Redirects and retries must pass the address policy and the throttle, so `Fetcher` makes them. The cookie
    # middleware would download a list of public suffixes.
    "DOWNLOADER_MIDDLEWARES_BASE": {"scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590},
    # Two of the default extensions listen on ports.
    "EXTENSIONS_BASE": {},
    "LOG_LEVEL": "ERROR",
}
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class PinnedResolver:
    """Twisted's name resolver. It knows only the addresses that the policy has approved."""

    def __init__(self) -> None:
        self.pins: dict[str, Sequence[str]] = {}

    def resolveHostName(self, resolutionReceiver: Any, hostName: str, portNumber: int = 0, **_: object) -> Any:
        resolutionReceiver.resolutionBegan(HostResolution(hostName))
        for address in self.pins.get(hostName, ()):
            kind = IPv6Address if ":" in address else IPv4Address
            resolutionReceiver.addressResolved(kind("TCP", address, portNumber))
        resolutionReceiver.resolutionComplete()
        return resolutionReceiver


class Downloader:
    """One HTTP exchange through Scrapy, with the site's credentials and the cookies it has set."""

    def __init__(self, scrapy: ScrapyCrawler, job: Job) -> None:
        from twisted.internet import reactor

        self._scrapy = scrapy
        self._job = job
        self._jar = CookieJar()
        self._resolver = PinnedResolver()
        reactor.installNameResolver(self._resolver)

    async def __call__(self, url: str, addresses: Sequence[str], headers: Mapping[str, str], limit: int) -> Reply:
        proxy = self._job.credentials.proxy
        self._resolver.pins[proxy.host if proxy else urls.endpoint(url)[0]] = addresses
        request = self._request(url, headers, limit)
        assert self._scrapy.engine
        try:
            response = await self._scrapy.engine.download_async(request)
        except (exceptions.DownloadCancelledError, exceptions.IgnoreRequest) as error:
            raise FetchError(str(TooLargeError(limit)), transient=False) from error
        except Exception as error:
            raise self._explain(error) from error
        if cookies := [line.decode("latin-1") for line in response.headers.getlist("Set-Cookie")]:
            self._jar.extract_cookies(response, request)
        return Reply(url, response.status, _headers_of(response), response.body, cookies)

    def _request(self, url: str, headers: Mapping[str, str], limit: int) -> Request:
        job, proxy = self._job, self._job.credentials.proxy
        request = Request(
            url.partition("#")[0],
            headers={"User-Agent": job.user_agent, "Accept": _ACCEPT, **headers},
            meta={"download_maxsize": limit, "download_timeout": job.settings.timeout},
        )
        if len(self._jar):
            self._jar.add_cookie_header(request)
        if job.may_see_secrets(url):
            request.headers.update(job.credentials.headers)
            from_jar = (request.headers.get("Cookie") or b"").decode("latin-1")
            given = [f"{n}={value}" for n, value in job.credentials.cookies.items() if f" {n}=" not in f" {from_jar}"]
            if given:
                request.headers["Cookie"] = "; ".join(filter(None, [*given, from_jar])).encode("latin-1")
        if proxy:
            request.meta["proxy"] = f"http://{f'[{proxy.host}]' if ':' in proxy.host else proxy.host}:{proxy.port}"
            if proxy.authorization:
                request.headers["Proxy-Authorization"] = proxy.authorization
        return request

    def _explain(self, error: Exception) -> FetchError:
        """In words of our own: the library's may quote a proxy's address or a header."""
        if isinstance(error, exceptions.DownloadTimeoutError):
            return FetchError(f"no answer within {self._job.settings.timeout:g} s")
        if isinstance(error, exceptions.DownloadConnectionRefusedError):
            return FetchError(
                "the proxy refused the connection" if self._job.credentials.proxy else "connection refused"
            )
        if isinstance(error, exceptions.ResponseDataLossError):
            return FetchError("the response broke off")
        if "certificate" in str(error).lower() or "VerificationError" in str(error):
            return FetchError("its TLS certificate is not trusted; SSL_CERT_FILE can name your own authority")
        return FetchError(f"the download failed ({type(error).__name__})")


def _headers_of(response: Response) -> dict[str, str]:
    return {
        name.decode("latin-1").lower(): values[-1].decode("latin-1")
        for name, values in response.headers.items()
        if values
    }


class SiteSpider(Spider):
    name = "openceres"
    job: Job
    writer: EventWriter

    async def start(self) -> AsyncIterator[Any]:
        try:
            await Crawler(self.job, Downloader(self.crawler, self.job), self.writer.write).run()
        except OpenCeresError as error:
            self.writer.write(error)
        except Exception:
            traceback.print_exc()
        return
        yield


def _exit_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(1)


def main() -> None:
    writer = EventWriter(os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    job: Job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    process = AsyncCrawlerProcess(_SCRAPY_SETTINGS | {"DOWNLOAD_VERIFY_CERTIFICATES": True})
    process.crawl(SiteSpider, job=job, writer=writer)
    process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main()
