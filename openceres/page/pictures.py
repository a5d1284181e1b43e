"""The address of the picture that an element shows."""

import re
from functools import lru_cache

from lxml.etree import _Element

# A page that loads its pictures late keeps their addresses in one of the first few.
_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-lazy", "src", "data-srcset", "srcset")
_STAND_IN = re.compile(
    r"^data:|\{\w+\}|(?:blank|spacer|pixel|transparent|loading|loader|placeholder)[\w-]*\.\w+$|\.svg\b"
)
_SIZE_SUFFIX = re.compile(r"(?:[_-](?:\d+x\d*|x\d+|small|medium|large|grande|thumb))?(?:@\dx)?(?:\.\w{3,4})+$")


def address_of(picture: _Element) -> str | None:
    """What is shown in the end. A preview of the same picture is as good as the one that replaces it."""
    given = dict(picture.items())
    stated = (
        given[name].strip().partition(" " if name.endswith("set") else "\n")[0] for name in _SOURCES if name in given
    )
    addresses = [address for address in stated if address and not _STAND_IN.search(address)]
    shown = given.get("src", "").strip()
    if shown in addresses[1:] and picture_name(shown) == picture_name(addresses[0]):
        return shown
    return addresses[0] if addresses else None


@lru_cache(maxsize=1024)
def picture_name(address: str) -> str:
    """The file's name, less what only tells its size or format."""
    return _SIZE_SUFFIX.sub("", address.partition("?")[0].rstrip("/").rpartition("/")[2].lower())
