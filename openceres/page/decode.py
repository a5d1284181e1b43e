"""From a page's bytes to its characters."""

from charset_normalizer import from_bytes


def decode(body: bytes, charset: str | None = None) -> str:
    """`charset` is what the HTTP header declared, if anything."""
    try:
        return body.decode(charset or "utf-8-sig")
    except (UnicodeDecodeError, LookupError):
        guess = from_bytes(body).best()
        return str(guess) if guess else body.decode("windows-1252", "replace")
