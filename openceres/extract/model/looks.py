"""What a text, a link and an element look like, as numbers and as codes for the network's table."""

import math
import re
import unicodedata
import zlib
from functools import lru_cache

from openceres.page.origins import origin
from openceres.page.strings import ends_sentence, width

CODES = 2048
_TAGS = """a b strong span div p li ul ol dl dt dd td th tr table thead h1 h2 h3 h4 h5 h6 label button em i small time
img section article header footer nav aside main form font sup del summary figcaption caption address pre"""
TAGS = {tag: number for number, tag in enumerate(_TAGS.split(), 1)}

_RUN = re.compile(r"(.)\1+")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DECIMALS = re.compile(r"\d[.,]\d\d(?!\d)")
_DIGITS = re.compile(r"\d+")
_OPENING = 100
_LONGEST_SHAPE = 6


class _Classes(dict[int, str]):
    """A table for `str.translate` that leaves of a character only its class."""

    def __missing__(self, point: int) -> str:
        character = unicodedata.normalize("NFKC", chr(point))[0]
        kind = {"Nd": "9", "Lu": "A", "Ll": "a", "Lo": "o", "Lm": "o", "Mn": "", "Mc": "", "Sc": "$"}
        return self.setdefault(point, kind.get(unicodedata.category(character), character))


_CLASSES = _Classes()


@lru_cache(maxsize=65536)
def code(*names: str | int) -> int:
    """0 stands for none."""
    return 1 + zlib.crc32(repr(names).encode()) % (CODES - 1)


@lru_cache(maxsize=65536)
def text_look(text: str) -> tuple[list[float], list[int]]:
    classes = text[:_OPENING].translate(_CLASSES) or " "
    size, words, digits = width(text), classes.count(" ") + 1, classes.count("9")
    shape = _RUN.sub(r"\1", classes)
    letters = sum(map(classes.count, "Aao"))
    numbers = [
        *(math.log1p(size) / 3, size < 4, size > 25, size > 60, size > 150, math.log(words) / 2, words == 1),
        *(digits / len(classes), digits > 0, not letters, "A" in classes and "a" not in classes, "$" in classes),
        *(min(classes.count(" A") / max(words - 1, 1), 1), min(classes.count(","), 3) / 2, ends_sentence(text)),
        *("%" in classes, "@" in classes, "(" in classes, "/" in classes, "9:9" in classes, "9" * 6 in classes),
        *(bool(_YEAR.search(text, 0, _OPENING)), bool(_DECIMALS.search(text, 0, _OPENING))),
    ]
    last = text[-1:].translate(_CLASSES)
    return numbers, [code("<", classes[0]), code(">", last), code("=", shape if len(shape) <= _LONGEST_SHAPE else "")]


@lru_cache(maxsize=4096)
def gap_code(side: str, gap: str) -> int:
    """For the spaces and punctuation on one side of a text."""
    return code(side, (gap.strip() or gap)[:1].translate(_CLASSES))


@lru_cache(maxsize=65536)
def link_look(link: str | None, address: str) -> list[float]:
    """Where it leads from the page at this address. A link that is shaped like the address leads to another thing."""
    if link is None:
        return [0.0] * 9
    host = origin(link)
    path, own = link.removeprefix(host).partition("#")[0], address.removeprefix(origin(address))
    steps, own_steps = (_DIGITS.sub("0", own).partition("?")[0].strip("/").split("/") for own in (path, own))
    is_known = len(own) > 1
    return [
        *(1, not path or link.startswith("javascript"), bool(host and address) and host != origin(address)),
        *(bool(host), "?" in path, path == "/", is_known and own in path),
        *(
            is_known and len(steps) == len(own_steps) and steps[:-1] == own_steps[:-1],
            "000" in re.sub(r"\d", "0", path),
        ),
    ]
