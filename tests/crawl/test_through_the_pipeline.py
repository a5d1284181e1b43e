"""Sources that need more than reading files, run through `openceres run`."""

import json
import subprocess
import sys
from pathlib import Path

from demo.sites import reelhouse
from tests.support.crawling import needs_browser
from tests.support.warc import record
from tests.support.web import WebServer

SHELL = """<!doctype html><body><script>fetch("/api" + location.pathname).then((reply) => reply.text()).then((html) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    document.documentElement.replaceWith(page.documentElement);
})</script>"""


def facts(source, folder):
    command = [Path(sys.executable).with_name("openceres"), "run", source, "--site", "films"]
    subprocess.run([*command, "--home", folder, "--out", folder.with_suffix(".jsonl")], check=True)
    rows = map(json.loads, folder.with_suffix(".jsonl").read_text("utf-8").splitlines())
    return {(row["page"].rpartition("/")[2], row["subject"], row["predicate"], row["object"]) for row in rows}


@needs_browser
def test_a_javascript_site_and_its_archived_twin_give_the_same_facts(tmp_path):
    pages = {f"/{path}": text for path, text in reelhouse().items() if path.endswith(".html")}
    (tmp_path / "a.warc").write_bytes(b"".join(record(path, 1, html) for path, html in pages.items()))
    with WebServer(dict.fromkeys(pages, SHELL) | {f"/api{path}": html for path, html in pages.items()}) as server:
        rendered = facts(server.url("/index.html"), tmp_path / "live")
    assert {page for page, *_ in rendered} == {path.rpartition("/")[2] for path in pages} - {"index.html"}
    assert rendered == facts(tmp_path / "a.warc", tmp_path / "archived")
