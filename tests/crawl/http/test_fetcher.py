import asyncio
import ssl
import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from itertools import pairwise

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.credentials import Credentials
from openceres.crawl.http.fetcher import DEFAULT_DELAY_SECONDS, Fetcher
from openceres.crawl.http.job import Job
from openceres.crawl.http.pace import retry_after
from openceres.crawl.http.reply import Reply as Fetched
from openceres.crawl.settings import CrawlSettings
from openceres.errors import OpenCeresError
from tests.support.crawling import Crawl, crawl_server, detail
from tests.support.web import Reply, WebServer, link_page


def gaps(server, path=None):
    times = [request.time for request in server.requests if path in (None, request.path)]
    return [later - earlier for earlier, later in pairwise(times)]


def test_robots_txt_is_obeyed_with_its_mark_wildcards_and_delay():
    rules = (
        "\ufeffUser-agent: openceres\nDisallow: /private/\nAllow: /private/open\nDisallow: /*.php$\nCrawl-delay: 0.5\n"
    )
    pages = {path: detail(path) for path in ("/a", "/private/closed", "/private/open", "/b.php")}
    with WebServer(pages | {"/": link_page(pages), "/robots.txt": rules + "\nUser-agent: *\nDisallow: /"}) as server:
        result = crawl_server(server, contact="https://ops.example/bot")
    assert set(server.paths()) == {"/robots.txt", "/", "/sitemap.xml", "/a", "/private/open"}
    assert result.skipped["/b.php"] == result.skipped["/private/closed"] == "robots.txt disallows it"
    assert sum(gaps(server)) > 1.2
    agent = server.requests[0].headers["User-Agent"]
    assert agent.startswith("OpenCeres") and agent.endswith("(+https://ops.example/bot)")


def test_nothing_is_fetched_while_robots_txt_is_unreachable():
    with WebServer({"/robots.txt": Reply(status=500)}) as server, pytest.raises(OpenCeresError, match=r"robots\.txt"):
        crawl_server(server, retries=0)
    assert server.paths() == ["/robots.txt"]


def test_retries_back_off_and_obey_retry_after():
    replies = iter([Reply(status=429, headers={"Retry-After": "2"}), Reply(status=502), detail("A")])
    with WebServer({"/": lambda _: next(replies)}) as server:
        result = crawl_server(server)
    assert set(result.captured) == {"/"}
    assert [gap > 1.9 for gap in gaps(server, "/")] == [True, True]


def test_a_request_for_a_long_pause_ends_the_visit():
    pages = {f"/{n}": Reply(status=503, headers={"Retry-After": "86400"}) for n in range(5)}
    with WebServer(pages | {"/": link_page(pages)}) as server:
        result = crawl_server(server, concurrency=1)
    assert set(result.failed) == set(pages)
    assert len(server.paths(503)) == 1


def test_https_needs_a_trusted_certificate(tmp_path, monkeypatch):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=localhost"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, SHA256())
    )
    pem = tmp_path / "localhost.pem"
    pem.write_bytes(
        certificate.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with WebServer({"/": detail("A")}, tls=tls) as server:
        url = f"https://localhost:{server.port}/"
        with pytest.raises(OpenCeresError, match="certificate is not trusted"):
            Crawl(url, retries=0)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert set(Crawl(url).captured) == {url}


def test_retry_after_may_be_a_date_or_nonsense():
    assert retry_after(formatdate(time.time() + 100, usegmt=True)) == pytest.approx(100, abs=20)
    assert retry_after("soon") == retry_after("") == 0


def test_a_public_host_is_throttled_by_default():
    started = []

    async def download(url, addresses, headers, limit):
        started.append(time.monotonic())
        return Fetched(url, 404, {}, b"")

    async def fetch_two():
        job = Job(["https://shop.test/"], False, CrawlSettings(), Credentials(), {}, 10, None)
        fetcher = Fetcher(job, AddressPolicy(job.starts, [], lambda _: ["93.184.216.34"]), download)
        await asyncio.gather(fetcher.get("https://shop.test/a"), fetcher.get("https://shop.test/b"))

    asyncio.run(fetch_two())
    assert started[2] - started[0] > 1.8 * DEFAULT_DELAY_SECONDS
