"""Bytes to text, as a browser does it: by the byte-order mark, the HTTP header, `meta`, and last by detection."""

from w3lib.encoding import html_to_unicode


def encoding_and_text(data: bytes, charset: str | None = None) -> tuple[str, str]:
    """`charset` is what the HTTP header declared, if anything."""
    # Scrapers save pages as UTF-8 and leave their `meta` as it was. No other encoding's text is valid UTF-8.
    if not data.isascii() and len(data.decode(errors="ignore").encode()) == len(data):
        charset = "utf-8"
    return html_to_unicode(f"charset={charset}" if charset else None, data)


def decode(data: bytes, charset: str | None = None) -> str:
    return encoding_and_text(data, charset)[1]
