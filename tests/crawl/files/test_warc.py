import gzip
import zlib
from datetime import UTC, date, datetime

import pytest

from openceres.crawl.source import capture_dates, source_kind
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES
from tests.support.crawling import Crawl, detail
from tests.support.warc import SITE, record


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


def test_damage_costs_only_what_follows_it(tmp_path):
    result = read(tmp_path, record("/a", 1, detail("A")), record("/b", 1, detail("B"))[:-40])
    assert (set(result.captured), set(result.failed)) == ({"/a"}, {"/b"})
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, b"WARC/9\r\n\r\n")
