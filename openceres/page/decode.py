"""From a page's bytes to its characters.

The order is a browser's: byte order mark, header, `meta`, detection. Unlike a browser, it overrules a declaration that
the bytes plainly contradict, since pages are often saved or served in another encoding than they name.
"""

from collections.abc import Iterator

from w3lib.encoding import html_body_declared_encoding, html_encoding, read_bom, resolve_encoding, to_unicode

_REPLACEMENT = "\ufffd"
# Stray bytes, such as a character cut in half by a teaser, do not disprove an encoding that reads the rest.
_TOLERATED_DAMAGE = 0.1
_DETECTION_BYTES = 2**18


def decode(body: bytes, charset: str | None = None) -> str:
    """`charset` is what the HTTP header declared, if anything."""
    encoding, mark = read_bom(body)
    if encoding:
        return to_unicode(body[len(mark or b"") :], encoding)
    if wide := _unmarked_utf16(body):
        return to_unicode(body, wide)
    # Text in a legacy encoding is next to never valid UTF-8, but for ISO-2022-JP.
    if b"\x1b" in body and b"\x1b$B" in body and body.isascii():
        return to_unicode(body, "iso-2022-jp")
    try:
        return body.decode()
    except UnicodeDecodeError:
        text = body.decode(errors="replace")
    if _damage(text) <= _TOLERATED_DAMAGE:
        return text
    for declared in _declarations(body, charset):
        text = to_unicode(body, declared)
        if _damage(text) <= _TOLERATED_DAMAGE and not _belied(body, text, declared):
            return text
        if declared == "utf-8" and _damage(text) <= 0.5 and _detect(body) == "cp1252":
            return text
    return to_unicode(body, _detect(body))


def _declarations(body: bytes, charset: str | None) -> Iterator[str]:
    in_header = resolve_encoding(charset) if charset and charset.isascii() else None
    if in_header and not in_header.startswith("utf-16"):
        yield in_header
    if in_page := html_body_declared_encoding(body):
        yield in_page


def _unmarked_utf16(body: bytes) -> str | None:
    start = body[:16]
    if len(start) == 16 and start.count(0) == 8:
        return "utf-16-le" if not any(start[1::2]) else "utf-16-be" if not any(start[::2]) else None
    return None


def _beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _damage(text: str) -> float:
    """The share of the characters beyond ASCII that could not be read."""
    return text.count(_REPLACEMENT) / max(_beyond_ascii(text), 1)


def _belied(body: bytes, text: str, declared: str) -> bool:
    """Latin-1 is many servers' default and reads any bytes. Western text has few accented letters in a row."""
    if declared != "cp1252":
        return False
    unreadable = sum(len(word) for word in text.split() if len(word) > 3 and _beyond_ascii(word) > 3)
    return unreadable > _beyond_ascii(text) / 2 and _detect(body) != declared


def _detect(body: bytes) -> str:
    """Firefox's detector, shown the pieces that are not plain ASCII and none of the page's declarations."""
    pieces = (piece for piece in body.replace(b">", b"<").split(b"<") if not piece.isascii())
    return html_encoding(None, b" ".join(pieces)[:_DETECTION_BYTES])
