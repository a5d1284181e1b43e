import pytest

from openceres.crawl.scope import Hosts, Patterns
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.url_lists import read_url_list
from openceres.crawl.urls import identity, normalize

URLS = ["https://shop.test/a?x=1&y=2", "https://shop.test/b,c;d"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("HTTPS://Shop.Test:443", "https://shop.test/"),
        ("http://shop.test:80/a", "http://shop.test/a"),
        ("http://shop.test:8080/a#top", "http://shop.test:8080/a"),
        ("http://shop.test/a;jsessionid=9?utm_source=x&id=1&gclid=2", "http://shop.test/a?id=1"),
        ("http://me:pw@shop.test/%7euser/%c3%a4 b", "http://shop.test/~user/%C3%A4%20b"),
        ("http://bücher.test/ä", "http://xn--bcher-kva.test/%C3%A4"),
        ("http://[::1]:81/", "http://[::1]:81/"),
        ("http://shop.test:99999/", None),
        ("http://[broken/", None),
        ("file:///etc/hosts", None),
        ("javascript:void(0)", None),
    ],
)
def test_normalize(given, expected):
    assert normalize(given) == expected


def test_scheme_www_and_parameter_order_do_not_make_another_page():
    assert identity("http://www.shop.test/a?x=1&y=2") == identity("https://shop.test/a?y=2&x=1")
    assert identity("https://shop.test/a?x=1") != identity("https://shop.test/a?x=2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "layout",
    [
        "{0}\n{1}",
        "# shops\r\n\r\n  {0}  # first\r\n{1}\r\n",
        'url\r"{0}"\r"{1}"',
        'name,url,note\nA,{0},new\nB,"{1}",',
        'url;note\n{0};new\n"{1}";old\n;\n',
        "{0}\tA\n{1}\tB",
        '<?xml version="1.0"?><urlset xmlns="urn:s" xmlns:i="urn:i"><url><loc> {0} </loc><i:image><i:loc>https://shop.test/i'
        "</i:loc></i:image></url><url><loc><![CDATA[{1}]]></loc></url></urlset>",
        "<rss><channel><link>https://shop.test/</link><item><link>{0}</link></item><item><link>{1}</link></item>",
    ],
)
def test_lists_of_urls_as_people_save_them(layout, encoding):
    assert read_url_list(layout.format(*URLS).encode(encoding)).urls == URLS


def test_a_line_without_a_url_is_reported():
    assert read_url_list(f"{URLS[0]}\n\nshop.test/b\n".encode()).strays == [(3, "shop.test/b")]


def test_a_sitemap_cannot_read_files(tmp_path):
    (tmp_path / "secret").write_text("secret")
    xml = f'<!DOCTYPE u [<!ENTITY e SYSTEM "{tmp_path}/secret">]><urlset><url><loc>https://shop.test/&e;</loc></url></urlset>'
    assert read_url_list(xml.encode()).urls == ["https://shop.test/&e;"]


@pytest.mark.parametrize(
    "flaw",
    ["<title>a < b</title>", "<title>caf&eacute;</title>", "<!-- never closed", "<![CDATA[", "\x0b<b>", "</urlset>"],
)
def test_a_flaw_in_a_sitemap_costs_no_entry(flaw):
    listed = [f"https://shop.test/?a={n}&b=1&copy=2" for n in range(3000)]
    entries = [f"<url><loc>{url.replace('&b', '&amp;b')}</loc></url>" for url in listed]
    entries[10] = entries[10].replace("</url>", f"{flaw}</url>")
    assert read_url_list(f"<urlset>{''.join(entries)}</urlset>".encode()).urls == listed


def test_only_the_pages_of_a_sitemap_or_feed_are_listed():
    xml = """<urlset><!-- <url><loc>https://shop.test/old</loc></url> -->
        <url><image:image><image:loc>https://shop.test/a.jpg</image:loc></image:image>
        <xhtml:link rel="alternate" href="https://shop.test/de"/>
        <loc> <![CDATA[https://shop.test/a?b&amp]]> </loc></url>
        <entry><link rel='edit' href='https://shop.test/edit'/><link href="https://shop.test/caf&#233;"/></entry>"""
    assert read_url_list(xml.encode()).urls == ["https://shop.test/a?b&amp", "https://shop.test/café"]


@pytest.mark.parametrize(
    ("entry", "host"), [("bücher.test", "Bücher.test"), ("*.пример.test", "a.пример.test"), ("उदाहरण.test:81",) * 2]
)
def test_an_international_host_matches(entry, host):
    settings, url = CrawlSettings(hosts=[entry], include=["/größe/"]), normalize(f"http://{host}/größe/1")
    assert url.isascii() and url in Hosts([], settings.hosts) and Patterns(settings).refusal(url) is None
    assert "http://other.test/" not in Hosts([], settings.hosts)
