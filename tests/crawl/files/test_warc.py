import gzip
import zipfile
import zlib
from datetime import UTC, date, datetime

import pytest

from openceres.crawl.source import capture_dates, source_kind
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES
from tests.support.crawling import Crawl, detail
from tests.support.warc import SITE, record, request

WHOLE = detail("A", "<p>Price: $697.37</p></body></html>")
NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"


def read(tmp_path, *records, known=None, **options):
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    return Crawl(tmp_path / "a.warc", known, base=SITE, **options)


def test_an_archive_is_replayed_as_of_a_day_whatever_the_order_of_its_files(tmp_path):
    late = [record("/a", 9, detail("New")), record("/b", 9, status=404), record("/c", 9, status=503)]
    early = [record(path, 1, detail("Old")) for path in ("/a", "/b", "/c")]
    (tmp_path / "1.warc.gz").write_bytes(b"".join(map(gzip.compress, late)))
    (tmp_path / "2.warc.gz").write_bytes(gzip.compress(b"".join(early)))
    assert source_kind(str(tmp_path)) == "archive"
    assert capture_dates(f"{tmp_path}/*.warc.gz") == [date(2024, 3, 1), date(2024, 3, 9)]

    first = Crawl(tmp_path, base=SITE, as_of=date(2024, 3, 8))
    assert [first.texts(path)[0] for path in first.captured] == ["Old"] * 3
    assert first.captured["/a"].captured_at == datetime(2024, 3, 1, 10, tzinfo=UTC)
    last = Crawl(tmp_path, first.known, base=SITE)
    assert {path: last.texts(path)[0] for path in last.captured} == {"/a": "New", "/c": "Old"}
    assert Crawl(tmp_path, base=SITE, as_of=date(2024, 3, 9)).gone == last.gone == {"/b": "HTTP 404"}
    assert not last.finished.exhaustive


def test_payloads_are_decoded_as_archivers_store_them(tmp_path):
    page = detail("Привет", head='<link rel=stylesheet href="/a.css">').encode("koi8-r")
    packed, koi = gzip.compress(page), {"Content-Type": "text/html; charset=koi8-r"}
    chunks = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    result = read(
        tmp_path,
        record("/wire", 1, chunks, headers=koi | {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}),
        record("/deflate", 1, zlib.compress(page), headers=koi | {"Content-Encoding": "deflate"}),
        record("/common-crawl", 1, page, headers=koi | {"X-Crawler-Content-Encoding": "gzip"}),
        record("/stale-header?utm_source=x", 1, page, headers=koi | {"Content-Encoding": "br"}),
        record("/bomb", 1, zlib.compress(b" " * (MAX_PAGE_BYTES + 1), 1), headers={"Content-Encoding": "deflate"}),
        record("/a.css", 1, "h1 {}", headers={"Content-Type": "text/css"}),
    )
    assert {
        path: (result.texts(path)[0], page.style_sheets) for path, page in result.captured.items()
    } == dict.fromkeys(["/wire", "/deflate", "/common-crawl", "/stale-header"], ("Привет", (("/a.css", b"h1 {}"),)))
    assert (result.failed, set(result.skipped)) == ({"/bomb": "larger than 32 MB"}, {"/a.css"})


def test_a_revisit_repeats_the_capture_it_refers_to(tmp_path):
    digest = {"WARC-Payload-Digest": "sha1:A"}
    result = read(
        tmp_path,
        record("/a", 1, detail("First"), warc=digest),
        record("/a", 2, detail("Second")),
        record("/a", 3, kind="revisit", warc=digest),
    )
    assert (result.texts("/a")[0], result.captured["/a"].captured_at.day) == ("First", 3)


def test_a_truncated_capture_does_not_replace_a_whole_one(tmp_path):
    cut = record("/a", 2, detail("A")[:60], warc={"WARC-Truncated": "length"})
    assert read(tmp_path, cut, known=read(tmp_path, record("/a", 1, detail("A"))).known).failed.keys() == {"/a"}


@pytest.mark.parametrize(
    "mishap",
    [
        record("/a", 2, WHOLE[:60], warc={"WARC-Truncated": "disconnect"}),
        record("/a", 2, WHOLE[:-19], headers={"Content-Length": str(len(WHOLE))}),
        record("/a", 2, WHOLE[:-19]),
        record("/a", 2, gzip.compress(WHOLE.encode(), mtime=0)[:-30], headers={"Content-Encoding": "gzip"}),
        record("/a", 2, f"3c\r\n{WHOLE[:60]}\r\n", headers={"Transfer-Encoding": "chunked"}),
        record("/a", 2, kind="revisit", warc={"WARC-Profile": NOT_MODIFIED, "WARC-Payload-Digest": "sha1:EMPTY"}),
        record("/a", 2, kind="revisit", status=304, warc={"WARC-Profile": NOT_MODIFIED}),
        record("/a?utm_source=mail", 2, status=301, headers={"Location": "/a"}),
        record("/a?fbclid=1", 2, status=404),
        record("/a", 2, status=301, headers={"Location": f"{SITE}/a;jsessionid=1"}),
        record("/a", 2, status=302, headers={"Location": "/queue"}),
        record("/a", 2, "<title>Just a moment...</title>"),
        record("/a", 2, ""),
    ],
    ids=range(13),
)
def test_a_mishap_does_not_hide_the_good_capture(tmp_path, mishap):
    first = read(tmp_path, record("/a", 1, WHOLE), mishap)
    again = read(tmp_path, mishap, record("/a", 1, WHOLE), known=first.known)
    alone = read(tmp_path, mishap, known=first.known)
    assert first.captured["/a"].body == again.captured["/a"].body == WHOLE.encode()
    assert not alone.gone and not alone.captured


def test_pages_that_come_to_share_one_body_keep_their_earlier_captures(tmp_path):
    good = [record(f"/{name}", 1, detail(name)) for name in "abc"]
    later = [record(f"/{name}", 2, f"<h1>Hægðu á þér</h1><p>Bíddu í {n} s.</p>") for n, name in enumerate("ab")]
    both = read(tmp_path, *good, *later)
    assert [both.texts(path)[0] for path in both.captured] == ["a", "b", "c"]
    assert set(read(tmp_path, *later, known=both.known).failed) == {"/a", "/b"}


def test_a_page_that_redirects_to_a_new_one_has_moved(tmp_path):
    known = read(tmp_path, *(record(path, 1, detail(path)) for path in ("/a", "/b"))).known
    redirects = [record(old, 2, status=301, headers={"Location": new}) for old, new in [("/a", "/x"), ("/b", "/")]]
    result = read(tmp_path, *redirects, record("/x", 2, detail("A")), known=known)
    assert (result.moved, set(result.gone)) == ({"/a": "/x"}, {"/b"})


def test_a_wacz_gives_the_captures_of_all_its_warc_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "crawl.wacz", "w") as package:
        package.writestr("archive/1.warc.gz", gzip.compress(record("/a", 1, detail("A"))))
        package.writestr("archive/2.warc", record("/b", 2, detail("B")), zipfile.ZIP_DEFLATED)
        package.writestr("datapackage.json", "{}")
    assert set(Crawl(tmp_path / "crawl.wacz", base=SITE).captured) == {"/a", "/b"}
    assert capture_dates(str(tmp_path)) == [date(2024, 3, 1), date(2024, 3, 2)]
    (tmp_path / "crawl.wacz").write_bytes((tmp_path / "crawl.wacz").read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        Crawl(tmp_path / "crawl.wacz")


def test_damage_costs_only_what_follows_it(tmp_path):
    result = read(tmp_path, record("/a", 1, detail("A")), record("/b", 1, detail("B"))[:-40])
    assert (set(result.captured), set(result.failed)) == ({"/a"}, {"/b"})
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, b"WARC/9\r\n\r\n")


@pytest.mark.parametrize("status", [200, 404])
@pytest.mark.parametrize("request_first", [True, False])
@pytest.mark.parametrize("names_other", ["request", "response", "neither"])
def test_the_answer_to_a_form_is_not_the_page(tmp_path, names_other, request_first, status):
    def exchange(day, method, name, status=200):
        ids = {kind: f"<urn:test:{kind}-{day}>" for kind in ("request", "response")}
        fields = {kind: {"WARC-Record-ID": own} for kind, own in ids.items()}
        if names_other in ids:
            fields[names_other]["WARC-Concurrent-To"] = ids["response" if names_other == "request" else "request"]
        pair = [
            request("/a", method, fields["request"]),
            record("/a", day, detail(name), status, warc=fields["response"]),
        ]
        return pair if request_first else pair[::-1]

    result = read(
        tmp_path, *exchange(1, "POST", "Early"), *exchange(2, "GET", "Page"), *exchange(3, "POST", "Thanks", status)
    )
    assert result.texts("/a")[0] == "Page"


@pytest.mark.parametrize(
    ("target", "days", "is_gone"), [("/", 3, True), ("/p/", 3, True), ("/", 2, False), ("/queue", 5, False)]
)
def test_a_page_that_keeps_redirecting_to_an_index_is_gone(tmp_path, target, days, is_gone):
    away = [record("/p/a", 2 + n, status=302, headers={"Location": target}) for n in range(days)]
    result = read(tmp_path, record("/p/a", 1, detail("A")), *away)
    assert ("/p/a" in result.gone, "/p/a" in result.captured) == (is_gone, not is_gone)
