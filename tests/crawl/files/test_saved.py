import gzip
import io
import os
import shutil
import tarfile
import zipfile
from email.message import EmailMessage

import pytest

from openceres.crawl.events import Validators
from openceres.crawl.files import containers
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES
from tests.support.crawling import Crawl, detail

STYLED = detail("Kettle", head='<LINK href="./Kettle%20page_files/main.css?v=1&amp;w=2" rel=stylesheet>')
PAGES = {
    "Kettle page.html": STYLED.encode(),
    "OLD.HTM": detail("Old").encode("utf-16"),
    "shop.test/item/bare": detail("Bare").encode(),
    "shop.test/item.php?id=3.zip": detail("Query").encode(),
    "packed.html.gz": gzip.compress(detail("Packed").encode()),
    "own_files/größe.html": detail("Size").encode(),
}
OTHERS = {
    "Kettle page_files/main.css": b'@import "../print.css" print; h1 {color: red}',
    "Kettle page_files/advert.html": detail("Advert").encode(),
    "print.css": b"a {color: blue}",
    ".DS_Store": b"\0\0\0\1Bud1",
    "._OLD.HTM": b"\0\5\x16\7",
    "logo.png": b"\x89PNG",
    "photo.html": b"\xff\xd8\xff\xe0",
    "README": b"Saved on Monday. See <a href=x>this</a>.",
    "index.html": b"<title>Index of /shop</title><a href=a>a</a>",
    "missing.html": b"<title>404 Not Found</title><h1>Not Found</h1>",
}


def write(folder, files):
    for name, body in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(body)
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_every_file_is_a_page_or_counted_with_a_reason(tmp_path, packing):
    source = write(tmp_path / "site", PAGES | OTHERS)
    result = Crawl(shutil.make_archive(tmp_path / "packed", packing, source) if packing else source)
    assert set(result.captured) == set(PAGES)
    assert set(result.skipped) == set(OTHERS)
    assert result.skipped["Kettle page_files/advert.html"] == "part of another saved page"
    assert result.texts("packed.html.gz")[0] == "Packed"
    assert result.captured["Kettle page.html"].style_sheets == (
        ("./Kettle%20page_files/main.css?v=1&w=2", b"@media print{a {color: blue}} h1 {color: red}"),
    )
    assert result.finished.exhaustive


def test_one_page_is_read_with_its_style_sheet(tmp_path):
    result = Crawl(write(tmp_path, PAGES | OTHERS) / "Kettle page.html")
    assert [(name, len(page.style_sheets)) for name, page in result.captured.items()] == [("Kettle page.html", 1)]


def test_a_single_file_web_archive_gives_its_page_address_and_style(tmp_path):
    message = EmailMessage()
    page = detail("Größe", head='<link rel=stylesheet href="/a.css">')
    message.add_related(page, subtype="html", headers=["Content-Location: https://shop.test/a"])
    message.add_related("p {}", subtype="css", headers=["Content-Location: https://shop.test/a.css"])
    result = Crawl(write(tmp_path, {"a.mhtml": bytes(message)}))
    assert result.texts("a.mhtml")[0] == "Größe"
    assert (result.captured["a.mhtml"].url, len(result.captured["a.mhtml"].style_sheets)) == ("https://shop.test/a", 1)


def test_a_bad_file_fails_alone(tmp_path):
    bomb = gzip.compress(b"<p>" + b" " * MAX_PAGE_BYTES, 1)
    write(tmp_path, {"good.html": STYLED.encode(), "empty.html": b"", "cut.html.gz": bomb[:30], "bomb.html.gz": bomb})
    os.mkfifo(tmp_path / "pipe.html")
    (tmp_path / "dangling.html").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(".")
    result = Crawl(tmp_path)
    assert set(result.captured) == {"good.html"}
    assert set(result.failed) == {"empty.html", "cut.html.gz", "bomb.html.gz", "pipe.html", "dangling.html"}
    assert result.failed["bomb.html.gz"] == "larger than 32 MB"
    assert set(result.skipped) == {"loop/"}


def test_a_page_that_became_an_error_page_is_gone_or_failed(tmp_path):
    write(tmp_path, {"a.html": OTHERS["missing.html"], "b.html": b"<h1>Down for maintenance</h1>"})
    result = Crawl(tmp_path, {"a.html": Validators(), "b.html": Validators()})
    assert (set(result.gone), set(result.failed)) == ({"a.html"}, {"b.html"})


def test_style_sheets_cannot_come_from_outside_the_source(tmp_path):
    hrefs = ["../secret.css", "%2e%2e/secret.css", f"file://{tmp_path}/secret.css", f"/%2F{tmp_path}/secret.css"]
    page = detail("A", head="".join(f'<link rel=stylesheet href="{href}">' for href in hrefs))
    write(tmp_path, {"secret.css": b"secret", "site/a.html": page.encode()})
    assert Crawl(tmp_path / "site").captured["a.html"].style_sheets == ()


def test_archive_paths_cannot_escape(tmp_path):
    names = ["../up.html", "/root.html", "a/../../up2.html", "..\\up3.html", "C:\\drive.html"]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped, tarfile.open(tmp_path / "a.tar", "w") as tarred:
        for name in [*names, "./good.html"]:
            zipped.writestr(name, STYLED)
            entry = tarfile.TarInfo(name)
            entry.size = len(STYLED)
            tarred.addfile(entry, io.BytesIO(STYLED.encode()))
        link = tarfile.TarInfo("link.html")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "a.zip")
        tarred.addfile(link)
    for archive in ("a.zip", "a.tar"):
        result = Crawl(tmp_path / archive)
        assert set(result.captured) == {"good.html"}
        assert list(result.skipped.values()).count("its path leads outside the archive") == len(names)
    assert {path.name for path in tmp_path.iterdir()} == {"a.zip", "a.tar"}


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch, packing):
    monkeypatch.setattr(containers, "MAX_UNPACKED_BYTES", 2**20)
    archive = shutil.make_archive(tmp_path / "bomb", packing, write(tmp_path / "site", {"a.html": b" " * 2**21}))
    with pytest.raises(InputError, match="unpack it yourself"):
        Crawl(archive)


@pytest.mark.parametrize(("packing", "length"), [("zip", 300), ("gztar", 300), ("tar", 3072), ("tar", 3200)])
def test_an_archive_that_breaks_off_is_never_taken_for_the_whole_site(tmp_path, packing, length):
    archive = shutil.make_archive(tmp_path / "cut", packing, write(tmp_path / "site", PAGES))
    os.truncate(archive, length)
    with pytest.raises(InputError):
        Crawl(archive)


def test_patterns_and_the_page_limit_apply_to_saved_pages(tmp_path):
    write(tmp_path, {f"{folder}/{n}.html": STYLED.encode() for folder in ("item", "news") for n in range(3)})
    assert set(Crawl(tmp_path, include=["^item/"], exclude=["0"]).captured) == {"item/1.html", "item/2.html"}
    limited, whole = Crawl(tmp_path, page_limit=2), Crawl(tmp_path, max_pages=6)
    assert (len(limited.captured), limited.finished.exhaustive) == (2, False)
    assert (len(whole.captured), whole.finished.exhaustive) == (6, True)
