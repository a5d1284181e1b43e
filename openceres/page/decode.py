"""Bytes to text, as a browser does it: by the byte-order mark, the HTTP header, `meta`, and last by detection."""

from codecs import BOM_UTF8


def encoding_and_text(data: bytes, charset: str | None = None) -> tuple[str, str]:
    """`charset` is what the HTTP header declared, if anything."""
    # Its import costs more than many pages do, and `as_utf8` seldom needs it.
    from w3lib.encoding import html_to_unicode

    if not data.isascii() and _is_utf8(data):
        charset = "utf-8"
    return html_to_unicode(f"charset={charset}" if charset else None, data)


def decode(data: bytes, charset: str | None = None) -> str:
    return encoding_and_text(data, charset)[1]


def as_utf8(data: bytes, charset: str | None = None) -> bytes:
    """Most pages are that already. ASCII bytes stand for other text only in UTF-16 and after an escape."""
    if (b"\0" not in data and b"\x1b" not in data) if data.isascii() else _is_utf8(data):
        return data.removeprefix(BOM_UTF8)
    return decode(data, charset).encode("utf-8", "replace")


def _is_utf8(data: bytes) -> bool:
    """Scrapers save pages as UTF-8 and leave their `meta` as it was. No other encoding's text is valid UTF-8."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
