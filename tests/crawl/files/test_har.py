import json
from base64 import b64encode
from datetime import UTC, datetime

import pytest

from openceres.crawl.source import source_kind
from openceres.errors import InputError
from tests.support.crawling import Crawl, detail

SITE = "https://shop.test"


def entry(path, text=None, *, status=200, method="GET", kind="document", **stored):
    return {
        "startedDateTime": "2024-03-01T12:00:00.250+02:00",
        "_resourceType": kind,
        "request": {"method": method, "url": SITE + path},
        "response": {"status": status, "headers": [], "content": {"mimeType": "text/html", "text": text} | stored},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_pages_of_a_browser_session_are_read(tmp_path, encoding):
    page = detail("Чай", head='<meta charset=windows-1251><link rel=stylesheet href="/a.css">')
    entries = [
        entry("/text", page),
        entry("/bytes", b64encode(page.encode("cp1251")).decode(), encoding="base64"),
        entry("/cached", page, status=304),
        entry("/text", status=0),
        entry("/text", "<p>Thanks for your review</p>", method="POST"),
        entry("/fragment", "<p>More</p>", kind="xhr"),
        entry("/a.css", "h1 {}", kind="stylesheet", mimeType="text/css"),
        entry("/bare"),
        entry("/cut", page[:-9], size=len(page) + 50),
    ]
    (tmp_path / "session").write_text(json.dumps({"log": {"entries": entries}}, ensure_ascii=False), encoding)
    result = Crawl(tmp_path / "session", base=SITE)
    assert {path: result.texts(path)[0] for path in result.captured} == dict.fromkeys(
        ["/text", "/bytes", "/cached"], "Чай"
    )
    assert result.captured["/text"].style_sheets == (("/a.css", b"h1 {}"),)
    assert result.captured["/text"].captured_at == datetime(2024, 3, 1, 10, 0, 0, 250_000, UTC)
    assert "with content" in result.failed["/bare"] and "cut short" in result.failed["/cut"]


@pytest.mark.parametrize("text", ['{"log": {"entries": [', '{"log": {"entries": [7]}}', '{"log": null}'])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "a.har").write_text(text)
    with pytest.raises(InputError, match=r"a\.har.*damaged"):
        Crawl(tmp_path / "a.har")


def test_a_har_file_among_saved_pages_does_not_hide_them(tmp_path):
    (tmp_path / "a.har").write_text('{"log": {"entries": []}}')
    assert source_kind(str(tmp_path)) == "archive"
    (tmp_path / "b.html").write_text(detail("B"))
    assert source_kind(str(tmp_path)) == "saved"
