"""Makes a site of any size from a folder of saved pages."""

import argparse
import random
import re
import string
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

# Text between tags, and the tags by which a page states its own address.
_CONTENT = re.compile(rb"((?<=>)[^<>]*\w[^<>]*|<(?:link|meta)[^<>]*(?:canonical|og:url)[^<>]*(?=>))")
_WORD = re.compile(rb"(?<![&#\\\w\x80-\xff])([A-Za-z0-9]+)")
_TEMPLATE_SHARE = 0.1


def find_pages(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".html", ".htm") and path.is_file())


def require_pages(parser: argparse.ArgumentParser, folder: Path) -> list[Path]:
    if not (pages := find_pages(folder)):
        parser.error(f"{folder} holds no .html files")
    return pages


def write_corpus(pages: Sequence[Path], count: int, folder: Path) -> Path:
    """The pages themselves, then as many variants of them as make up `count`.

    A variant keeps its page's markup and the words that the site repeats, and has all other words enciphered. It so has
    the same template and size, but facts of its own, which no cache has seen.
    """
    folder.mkdir(parents=True)
    originals = pages[:count]
    copies = -(-count // len(originals))
    repeated = _repeated_words(originals) if copies > 1 else set()
    ciphers = [_cipher(copy) for copy in range(copies)]
    for position, page in enumerate(originals):
        body = page.read_bytes()
        (folder / f"{position:06}.html").write_bytes(body)
        numbers = range(position + len(originals), count, len(originals))
        pieces = _split(body, repeated) if numbers else []
        for copy, number in enumerate(numbers, 1):
            variant = [piece.translate(ciphers[copy]) if is_own else piece for piece, is_own in pieces]
            (folder / f"{number:06}.html").write_bytes(b"".join(variant) + b"<!-- %d -->" % copy)
    return folder


def _repeated_words(pages: Sequence[Path]) -> set[bytes]:
    sample = pages[:: max(1, len(pages) // 200)]
    counts: Counter[bytes] = Counter()
    for page in sample:
        counts.update(set(_WORD.findall(b" ".join(_CONTENT.findall(page.read_bytes())))))
    return {word for word, count in counts.items() if count > max(2, _TEMPLATE_SHARE * len(sample))}


def _split(body: bytes, repeated: set[bytes]) -> list[tuple[bytes, bool]]:
    """The page in pieces, each with whether it is a word of the page's own."""
    pieces, done = [], 0
    for content in _CONTENT.finditer(body):
        for word in _WORD.finditer(body, *content.span()):
            if word[0] not in repeated:
                pieces += [(body[done : word.start()], False), (word[0], True)]
                done = word.end()
    return [*pieces, (body[done:], False)]


def _cipher(seed: int) -> bytes:
    shuffle = random.Random(seed).sample
    letters, digits = "".join(shuffle(string.ascii_lowercase, 26)), "".join(shuffle(string.digits, 10))
    return bytes.maketrans(
        (string.ascii_letters + string.digits).encode(), (letters + letters.upper() + digits).encode()
    )
