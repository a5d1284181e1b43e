import gzip
from datetime import date

import pytest
from pydantic import ValidationError

from openceres.crawl.settings import CrawlSettings
from openceres.crawl.source import locate, source_kind
from openceres.errors import InputError
from tests.support.crawling import Crawl


@pytest.mark.parametrize(
    ("name", "body", "kind"),
    [
        ("page", b"<html><p>a", "saved"),
        ("urls.txt", b"# shops\nhttps://shop.test/a\n", "live"),
        ("sitemap.xml.gz", gzip.compress(b"<urlset><url><loc>https://shop.test/</loc></url></urlset>"), "live"),
        ("capture.bin", gzip.compress(b"WARC/1.1\r\n"), "archive"),
    ],
)
def test_a_file_is_known_by_its_content(tmp_path, name, body, kind):
    (tmp_path / name).write_bytes(body)
    assert source_kind(str(tmp_path / name)) == kind


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "empty"),
        ("shop.test/books", "starts with https://"),
        ("ftp://shop.test/", "not ftp://"),
        ("https://shop.test:port/", "not a valid URL"),
        ("https://me:hunter2@shop.test/", "crawl.headers"),
        (__file__, "neither a page nor an archive"),
    ],
)
def test_a_source_that_cannot_be_used_says_why(source, message):
    with pytest.raises(InputError, match=message) as error:
        source_kind(source)
    assert "hunter2" not in str(error.value)


def test_sources_are_located_from_a_base(tmp_path):
    assert locate("a/../b", tmp_path) == locate((tmp_path / "b").as_uri()) == str(tmp_path / "b")
    assert locate(" https://shop.test/a ", tmp_path) == "https://shop.test/a"


def test_only_an_archive_has_a_past(tmp_path):
    with pytest.raises(InputError, match="Only WARC"):
        Crawl(tmp_path, as_of=date(2024, 1, 1))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"includes": []}, "Extra inputs"),
        ({"include": ["*/item"]}, "not a regular expression"),
        ({"hosts": ["https://shop.test"]}, "no scheme"),
        ({"headers": {"Authorization": "hunter2"}}, "may be secret"),
        ({"headers": {"User-Agent": {"env": "A"}}}, "contact"),
        ({"cookies": "hunter2"}, "stay out of site files"),
        ({"proxy": {"env": "A", "connection": "b"}}, "either env or connection"),
    ],
)
def test_bad_settings_are_refused_without_repeating_a_secret(settings, message):
    with pytest.raises(ValidationError, match=message) as error:
        CrawlSettings(**settings)
    assert "hunter2" not in str(error.value)
