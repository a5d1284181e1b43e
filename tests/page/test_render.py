import os
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from lxml import etree

from openceres.page.browser import Browser, NoBrowserError, RenderError, find_browser
from openceres.page.document import parse_page
from openceres.page.render import Renderer
from tests.support.crawling import needs_browser, wait_until_ended
from tests.support.web import WebServer


@pytest.fixture(scope="module")
def renderer():
    with Renderer() as renderer:
        yield renderer


def boxes_by_text(renderer, html, sheets=()):
    page = parse_page(html.encode())
    return {page.fields[index].text: box for index, box in renderer.boxes(page, sheets).items()}


@needs_browser
def test_boxes_and_styles_come_from_the_stored_sheets(renderer):
    css = b"th {font: bold 20px monospace; text-align: right} table {position: absolute; left: 100px; top: 50px}"
    html = '<link rel="stylesheet" href="a.css"><table><tr><th>Label</th><td>Value</td></tr></table>'
    label, value = boxes_by_text(renderer, html, [("a.css", css)]).values()
    assert (label.font, label.size, label.weight, label.align) == ("monospace", 20, 700, "right")
    assert (value.size, value.weight, value.align) == (16, 400, "left")
    assert 100 < label.left < label.right <= value.left
    assert 50 < label.top < value.bottom


@needs_browser
def test_fields_keep_their_boxes_where_the_browser_builds_another_tree(renderer):
    html = "<table>stray<tr><td>cell</td></tr>late</table><b>a<p>b</b>c</p>d<script>x</script>e<xmp>f</xmp>g\x01"
    boxes = boxes_by_text(renderer, html)
    assert list(boxes) and len(boxes) == len(parse_page(html.encode()).fields)
    assert boxes["stray"].right <= boxes["late"].left + 1
    assert boxes["late"].bottom <= boxes["cell"].top
    assert boxes["d"].right == pytest.approx(boxes["e"].left, abs=1)


@needs_browser
def test_text_is_struck_out_by_any_element_that_holds_it(renderer):
    html = "<style>.q {text-decoration: line-through}</style><p>now<span class=q><b>before</b></span>"
    assert {text: box.is_struck for text, box in boxes_by_text(renderer, html).items()} == {
        "now": False,
        "before": True,
    }


@needs_browser
def test_only_what_is_shown_has_a_box(renderer):
    html = """<style>body {display: none} .a {display: none} .b {visibility: hidden}
    .c {position: absolute; left: -999em}
    </style><p class=a>gone<p class=b>unseen<p class=c>far</p><details><summary>more</summary>folded</details>"""
    assert set(boxes_by_text(renderer, html)) == {"more", "folded"}


@needs_browser
def test_rendering_makes_no_request_runs_no_script_and_leaves_the_page_alone(renderer):
    with WebServer() as server:
        url = server.url("/leak")
        page = parse_page(
            f"""<meta http-equiv=refresh content="0;url={url}"><link rel=stylesheet href={url}>
            <link rel=prefetch href={url}>
            <p>text</p><style>@import url({url}); p {{background: url({url})}}</style>
            <img src={url} onerror="p.remove()">
            <iframe src={url}></iframe><object data={url}></object><svg><image href={url} /></svg>
            <script>document.body.remove()</script><p id=p>after</p>""".encode()
        )
        before = etree.tostring(page.root)
        assert [len(renderer.boxes(page)) for _ in range(3)] == [2, 2, 2]
    assert server.requests == []
    assert etree.tostring(page.root) == before


@needs_browser
def test_a_hung_or_dead_browser_costs_one_page_and_nothing_is_left():
    page, others = parse_page(b"<p>text"), set(psutil.Process().children(recursive=True))
    started = set()
    with Renderer(timeout=4) as renderer:
        for fault in (signal.SIGSTOP, signal.SIGKILL):
            started |= (processes := set(psutil.Process().children(recursive=True)) - others)
            for process in processes:
                if "--type=renderer" in " ".join(process.cmdline()):
                    process.send_signal(fault)
            with pytest.raises(RenderError):
                renderer.boxes(page)
            assert len(renderer.boxes(page)) == 1
        started |= set(psutil.Process().children(recursive=True)) - others
    assert wait_until_ended(started) == []


@needs_browser
def test_the_browser_ends_with_a_killed_parent():
    script = "from openceres.page.render import Renderer\nwith Renderer(): print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        started = psutil.Process(parent.pid).children(recursive=True)
        flags = " ".join(word for process in started for word in process.cmdline())
        parent.kill()
    assert "--headless" in flags
    assert ("--no-sandbox" in flags) == (os.geteuid() == 0)
    assert wait_until_ended(started) == []


def test_a_missing_browser_says_how_to_install_one(monkeypatch, tmp_path):
    monkeypatch.delenv("OPENCERES_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoBrowserError, match="apt-get install chromium"), Renderer():
        pass


@needs_browser
def test_a_driver_whose_port_is_taken_is_started_again(tmp_path, monkeypatch):
    driver = tmp_path / "driver"
    refuse_once = 'mkdir "$0.tried" && echo "IPv4 port not available. Exiting..." && exit 1'
    driver.write_text(f'#!/bin/sh\n{refuse_once}\nexec {find_browser()[1]} "$@"\n')
    driver.chmod(0o755)
    monkeypatch.setenv("OPENCERES_CHROMEDRIVER", str(driver))
    with closing(Browser(None, (), 30)) as browser:
        assert browser.evaluate("1 + 1") == 2


@needs_browser
def test_a_browser_that_does_not_start_counts_as_missing():
    with pytest.raises(NoBrowserError, match="did not start"), Renderer("false"):
        pass


@needs_browser
@pytest.mark.parametrize(
    ("printed", "told", "not_told"),
    [
        ("[1:1:ERROR:zygote_host_impl_linux.cc:130] No usable sandbox!", "user namespaces", "Install Chromium"),
        ("libnss3.so: cannot open shared object file", "libnss3.so", "sandbox"),
    ],
)
def test_a_browser_that_exits_at_once_is_explained_by_what_it_printed(tmp_path, printed, told, not_told):
    browser = tmp_path / "browser"
    browser.write_text(f"#!/bin/sh\necho '{printed}' >&2\nexit 1\n")
    browser.chmod(0o755)
    with pytest.raises(NoBrowserError, match=told) as refusal, Renderer(str(browser)):
        pass
    assert not_told not in str(refusal.value)
