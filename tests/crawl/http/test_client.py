import asyncio
import gzip
import zlib

import brotli
import pytest

from openceres.crawl.content import breaks_off, zstd
from openceres.crawl.http.client import Client, _trusted_authorities
from openceres.crawl.http.credentials import Credentials
from openceres.crawl.http.job import Job
from openceres.crawl.settings import CrawlSettings
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES
from tests.support.crawling import crawl_server, detail
from tests.support.web import Reply, WebServer, link_page, unframed

PAGE = detail("Kettle", "<p>Price: $697.37</p>").encode()
PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}


def crawl_all(pages, **options):
    with WebServer(pages | {"/": link_page([*pages, "/"])}, etags=False) as server:
        return crawl_server(server, retries=0, **options)


def test_the_connection_goes_to_the_checked_address_and_the_name_is_never_resolved():
    async def get(url):
        client = Client(Job([url], False, CrawlSettings(), Credentials(), {}, 1, None))
        reply = await client.request(url, ["127.0.0.1"], {}, 100)
        await client.close()
        return reply

    with WebServer({"/": "here"}) as server:
        assert asyncio.run(get(f"http://shop.invalid:{server.port}/")).body == b"here"
    assert server.requests[0].headers["Host"] == f"shop.invalid:{server.port}"


def test_a_long_header_is_read():
    assert set(crawl_all({"/a": Reply(PAGE, headers={"Content-Security-Policy": "x" * 70_000})}).captured) == {"/a"}


@pytest.mark.parametrize("encoding", PACKERS)
def test_a_compressed_body_is_whole_or_a_failure(encoding):
    pack = PACKERS[encoding]
    bodies = {"/whole": pack(PAGE), "/cut": pack(PAGE)[:-9], "/bomb": pack(b" " * (MAX_PAGE_BYTES + 1))}
    result = crawl_all({path: Reply(body, headers={"Content-Encoding": encoding}) for path, body in bodies.items()})
    assert {path: page.body for path, page in result.captured.items()} == {"/whole": PAGE}
    assert "broke off" in result.failed["/cut"]
    assert result.failed["/bomb"] == "larger than 32 MB"


def test_compression_as_careless_servers_send_it_is_read():
    sent = {
        "/stray-bytes": ("gzip", gzip.compress(PAGE) + b"\n<!-- cached -->"),
        "/two-members": ("gzip", gzip.compress(PAGE[:50]) + gzip.compress(PAGE[50:])),
        "/raw": ("deflate", zlib.compress(PAGE, wbits=-15)),
        "/not-packed": ("br", PAGE),
    }
    result = crawl_all({path: Reply(body, headers={"Content-Encoding": how}) for path, (how, body) in sent.items()})
    assert {path: page.body for path, page in result.captured.items()} == dict.fromkeys(sent, PAGE)


def test_a_body_with_no_length_is_whole_or_a_failure():
    closed = PAGE + b"<p>In stock</p></body></html>"
    chunked = {"Content-Length": None, "Transfer-Encoding": "chunked", "Connection": "close"}
    pages = {
        "/a": unframed(closed),
        "/no-end-tags": unframed(PAGE),
        "/cut": unframed(PAGE[:-9]),
        "/last-chunk-missing": Reply(b"%x\r\n%b\r\n" % (len(PAGE), PAGE), headers=chunked),
    }
    with WebServer(pages | {"/": link_page(pages)}, etags=False) as server:
        first = crawl_server(server, retries=0)
        server.pages["/a"] = unframed(PAGE)
        second = crawl_server(server, known=first.known, retries=0)
    assert (set(first.captured), set(first.failed)) == ({"/a", "/no-end-tags"}, {"/cut", "/last-chunk-missing"})
    assert set(second.captured) == {"/no-end-tags"}


def test_a_page_that_is_cut_anywhere_within_its_facts_breaks_off():
    page = b"<html><body><main><h1>A</h1><table><tr><th>Price<td>$697.37</tr></table></main></body></html>"
    assert all(breaks_off(page[:end]) for end in range(page.index(b"<h1>"), page.index(b"</main>")))
    assert not breaks_off(page + b"<!-- " + b"cached " * 100)


def test_a_private_authority_is_trusted_beside_the_public_ones(tmp_path, monkeypatch):
    (tmp_path / "none.pem").touch()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert len(_trusted_authorities().get_ca_certs()) > 50
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "typo.pem"))
    with pytest.raises(InputError, match=r"typo\.pem"):
        _trusted_authorities()


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Frame-Options ": "SAMEORIGIN"},
        {"X Powered By": "PHP", "Größe": "1"},
        {"X-Note": "one\r\nno colon here"},
        {"X-Note": "one\0two\r\n folded"},
        {"Transfer-Encoding": "identity"},
    ],
)
def test_a_header_that_browsers_forgive_is_forgiven(headers):
    result = crawl_all({"/a": Reply(PAGE, headers=headers), "/robots.txt": Reply("", headers=headers)})
    assert result.captured["/a"].body == PAGE
