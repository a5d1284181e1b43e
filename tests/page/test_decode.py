import random

import pytest

from openceres.page.decode import as_utf8, decode
from openceres.page.document import parse_page

TEXTS = {
    "shift_jis": "この映画は東京の小さな書店を舞台にした物語です。監督と出演者の一覧はこちらをご覧ください。",
    "euc_jp": "この映画は東京の小さな書店を舞台にした物語です。監督と出演者の一覧はこちらをご覧ください。",
    "gbk": "这部电影讲述了一家小书店的故事。导演和演员的名单请看下面的表格。",
    "cp1251": "Этот фильм рассказывает о маленьком книжном магазине. Режиссёр и актёры указаны ниже.",
    "cp1252": "Der Film erzählt von einer kleinen Bücherei in Köln – für 12 € zu sehen.",
    "utf-8": "Größe – 東京 – Москва",
}


def html(text, charset=None):
    return (f'<meta charset="{charset}">' if charset else "") + f"<title>Film</title><p>{text}</p>"


@pytest.mark.parametrize("encoding", TEXTS)
@pytest.mark.parametrize("declared", [None, "no-such-charset"])
def test_a_missing_or_unknown_charset_is_detected(encoding, declared):
    page = html(TEXTS[encoding], declared)
    assert decode(page.encode(encoding)) == page
    assert decode(html(TEXTS[encoding]).encode(encoding), declared) == html(TEXTS[encoding])


def test_the_mark_beats_the_header_and_the_header_beats_the_page():
    page = html("Привет", "koi8-r")
    assert decode(page.encode("utf-16"), "windows-1251") == page
    assert decode(page.encode("utf-8-sig"), "windows-1251") == page
    assert decode(page.encode("cp1251"), "windows-1251") == page
    assert decode(page.encode("koi8-r")) == page


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("latin1", "cp1252", "“5 €”"),
        ("gb2312", "gbk", "喆"),
        ("x-sjis", "cp932", "①"),
        ("ks_c_5601-1987", "cp949", "똠"),
    ],
)
def test_labels_mean_what_they_mean_to_browsers(label, codec, text):
    assert decode(text.encode(codec), label) == text


@pytest.mark.parametrize("stale", ["iso-8859-1", "windows-1251", "shift_jis"])
def test_a_page_saved_as_utf8_is_read_so_whatever_it_still_declares(stale):
    page = html(TEXTS["utf-8"], stale)
    assert decode(page.encode()) == decode(page.encode(), stale) == page


def test_a_stray_byte_does_not_spoil_utf8():
    assert decode(html("Größe", "utf-8").encode() + b"\xc3") == html("Größe", "utf-8") + "\ufffd"


def test_any_bytes_decode_and_parse():
    chance = random.Random(7)
    pieces = [
        b"<",
        b">",
        b"</",
        b"<p>",
        b"<table>",
        b"<!--",
        b"<svg>",
        b"&#0;",
        b"&#xD800;",
        b"\0",
        b"\x1b$B",
        b"\xff\xfe",
    ]
    pieces += [b'<meta charset="utf-16">', b"<meta charset=hz-gb-2312>", b"<?xml encoding='x'?>", b"</html>"]
    for _ in range(1500):
        parts = (chance.choice([chance.choice(pieces), chance.randbytes(3)]) for _ in range(chance.randrange(30)))
        charset = chance.choice([None, "utf-8", "utf-16", "base64", "idna", "replacement", "x-user-defined", "\0", "é"])
        assert all(field.text.strip() for field in parse_page(b"".join(parts), charset=charset).fields)


@pytest.mark.parametrize(
    ("data", "charset"),
    [
        (b"<p>plain</p>", "windows-1251"),
        ("\ufeff<p>café</p>".encode(), None),
        ('<meta charset="latin1"><p>café</p>'.encode(), "latin1"),
        ("<p>café</p>".encode("latin1"), "latin1"),
        ("<p>日本</p>".encode("iso-2022-jp"), "iso-2022-jp"),
        ("<p>plain</p>".encode("utf-16-le"), "utf-16le"),
    ],
)
def test_the_short_cut_to_utf8_gives_what_decoding_does(data, charset):
    assert as_utf8(data, charset) == decode(data, charset).encode()


@pytest.mark.parametrize("shift", range(4))
def test_a_long_page_is_checked_to_its_end_wherever_its_characters_fall(shift):
    page = b'<meta charset="cp1252">' + b" " * shift + "😀".encode() * 5_000
    assert as_utf8(page) == page
    assert as_utf8(page + b"\xe9") == (page + b"\xe9").decode("cp1252").encode()
