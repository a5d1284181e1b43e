"""A small book catalogue whose facts, looks and captures a test can change, and shorthands for running it."""

import io
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import openceres
from openceres.pipeline.runner import run_site
from openceres.site.file import make_site
from openceres.store.runs import RunOptions

_FIRST = ["Amber", "Hollow", "Silent", "Copper", "Winter", "Distant", "Paper"]
_SECOND = ["Harbour", "Orchard", "Lantern", "Meridian", "Bridge", "Almanac", "Garden", "Compass", "Tide"]
_GIVEN = ["Ines", "Tomas", "Wanjiru", "Oskar", "Mei", "Farid", "Lucia", "Henrik"]
_FAMILY = ["Valdane", "Korrin", "Abelow", "Thessaly", "Orrick", "Nakamure", "Quill"]
_PUBLISHERS = ["Gull Press", "Tern House", "Heron Books", "Plover and Sons", "Wren Editions"]


def book(n):
    """The title, and the values by label."""
    title = f"The {_FIRST[n % 7]} {_SECOND[n % 9]}" + (f" Volume {n // 63 + 1}" if n >= 63 else "")
    return title, {
        "Author": f"{_GIVEN[n % 8]} {_FAMILY[n * 3 % 7]}",
        "Publisher": _PUBLISHERS[n % 5],
        "Published": f"{1990 + n % 30}-{1 + n % 12:02}-{13 + n % 15}",
        "Pages": str(211 + 17 * n),
        "Price": f"${12 + n}.50",
    }


def page(n, changes=None, *, redesigned=False, token=""):
    """`changes` sets values by label, and None removes a row."""
    title, values = book(n)
    values = {label: value for label, value in (values | (changes or {})).items() if value is not None}
    if redesigned:
        row = '<div class="q1"><div class="q2"><em><span>{}:</span></em></div><div class="q3"><p>{}</p></div></div>'
        facts = f'<section class="q0"><div>{"".join(row.format(*pair) for pair in values.items())}</div></section>'
        heading = f'<div class="q4"><h1 class="q5"><span>{title}</span></h1></div>'
    else:
        row = '<tr><th class="label">{}:</th><td class="value">{}</td></tr>'
        facts = f'<table class="facts">{"".join(row.format(*pair) for pair in values.items())}</table>'
        heading = f'<h1 class="title">{title}</h1>'
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title} | Stacks</title>'
        f'<meta name="csrf" content="{token}"></head><body><nav><a href="/">Home</a></nav>'
        f"<main>{heading}{facts}</main><footer>Stacks is a made-up library.</footer></body></html>"
    )


def write_pages(folder, numbers, **looks):
    folder.mkdir(parents=True, exist_ok=True)
    for n in numbers:
        (folder / f"{n}.html").write_text(page(n, **looks))
    return folder


def expected_facts(numbers):
    return {(book(n)[0], label, value) for n in numbers for label, value in book(n)[1].items()}


def write_warc(path, captures):
    """`captures` are (time, URL, HTML or status)."""
    with Path(path).open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for time, url, content in captures:
            status, body = ("200 OK", content) if isinstance(content, str) else (f"{content} Error", "")
            headers = StatusAndHeaders(status, [("Content-Type", "text/html")], protocol="HTTP/1.1")
            payload, dated = io.BytesIO(body.encode()), {"WARC-Date": time}
            writer.write_record(
                writer.create_warc_record(url, "response", payload, http_headers=headers, warc_headers_dict=dated)
            )
    return path


def run(home, source, name="books", options=None, **settings):
    """Without the browser unless asked, as most tests are not about it."""
    site = make_site(name, {"source": str(source), "render": False, **settings})
    return run_site(home, site, RunOptions(**(options or {})))


def rows(home, sql="FROM triples ORDER BY id"):
    return openceres.query(sql, home=home.root).to_pylist()


def current_facts(home, site=None, as_of=None):
    table = openceres.triples(site, as_of=as_of, home=home.root)
    return {(row["subject"], row["predicate"], row["object"]) for row in table.to_pylist()}
