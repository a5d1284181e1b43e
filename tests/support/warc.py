"""WARC records for tests, dated in March 2024."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

SITE = "https://shop.test"


def request(path, method, warc):
    out = io.BytesIO()
    http = StatusAndHeaders(f"{method} {path} HTTP/1.1", [], is_http_request=True)
    writer = WARCWriter(out, gzip=False)
    writer.write_record(writer.create_warc_record(SITE + path, "request", http_headers=http, warc_headers_dict=warc))
    return out.getvalue()


def record(path, day, body="", status=200, headers=None, kind="response", warc=None):
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=False)
    body = body.encode() if isinstance(body, str) else body
    http = StatusAndHeaders(f"{status} X", list(({"Content-Type": "text/html"} | (headers or {})).items()), "HTTP/1.1")
    fields = {"WARC-Date": f"2024-03-{day:02}T10:00:00Z"} | (warc or {})
    made = writer.create_warc_record(
        SITE + path, kind, io.BytesIO(body), len(body), http_headers=http, warc_headers_dict=fields
    )
    writer.write_record(made)
    return out.getvalue()
