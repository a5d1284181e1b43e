"""Which pages were made from the same template.

A page's signature is the set of its (grandparent, parent, tag) shingles, hashed into a fixed number of bits. Class
names play no part, so hashed ones do no harm, and neither the length of a list nor its place on the page matters.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

from openceres.errors import InputError
from openceres.page.document import Page

SIGNATURE_BYTES = 256
MIN_SIMILARITY = 0.55
MAX_TEMPLATES = 64

_FORMAT = 1
_PROBES = 200
# Every template of a site shares these, so they would only make its templates look alike.
_SITE_FURNITURE = frozenset({"nav", "footer"})


def signature(page: Page) -> bytes:
    """Walks `page.tree`, which extraction needs anyway, and adds about a tenth of a parse."""
    shingles = set()
    pending = [("", page.tree)]
    while pending:
        above, node = pending.pop()
        for child in node.children:
            if child.tag not in _SITE_FURNITURE:
                shingles.add((above, node.tag, child.tag))
                if child.children:
                    pending.append((node.tag, child))
    bits = 0
    for shingle in shingles:
        bits |= _bit(shingle)
    return bits.to_bytes(SIGNATURE_BYTES)


@dataclass(frozen=True)
class Templates:
    """A template's number is its position in `cores`, and its core is the shingles that most of its pages have."""

    cores: tuple[int, ...]

    def assign(self, signature: bytes) -> int | None:
        """The template that the page is most like, or None where it is like none."""
        best = self.nearest(signature)
        return best if best is not None and _alike(int.from_bytes(signature), self.cores[best]) else None

    def nearest(self, signature: bytes) -> int | None:
        """The template that the page is most like, however little."""
        bits = int.from_bytes(signature)
        return max(range(len(self.cores)), key=lambda n: _similarity(bits, self.cores[n]), default=None)

    def __len__(self) -> int:
        return len(self.cores)

    def to_data(self) -> dict[str, Any]:
        return {"format": _FORMAT, "cores": [f"{core:x}" for core in self.cores]}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Templates:
        if data["format"] > _FORMAT:
            raise InputError("The site's templates were stored by a newer OpenCeres. Upgrade this one.")
        return cls(tuple(int(core, 16) for core in data["cores"]))


def cluster(signatures: Iterable[bytes]) -> Templates:
    """The site's templates, largest first, whatever the order of its pages.

    Every page given is assigned to one of them, unless the site has more than `MAX_TEMPLATES`.
    """
    pages = Counter(map(int.from_bytes, signatures))
    unplaced = sorted(pages)
    cores: list[int] = []
    while unplaced and len(cores) < MAX_TEMPLATES:
        cores.append(_densest_core(unplaced, pages))
        unplaced = [bits for bits in unplaced if not _alike(bits, cores[-1])]
    found = Templates(tuple(cores))
    sizes: Counter[int] = Counter()
    for bits, count in pages.items():
        if (number := found.assign(bits.to_bytes(SIGNATURE_BYTES))) is not None:
            sizes[cores[number]] += count
    return Templates(tuple(sorted(sizes, key=lambda core: (-sizes[core], core))))


def core_of(signatures: Iterable[bytes]) -> int:
    """The core of pages that are known to share a template."""
    return _majority(Counter(map(int.from_bytes, signatures)))


def _densest_core(unplaced: list[int], pages: Counter[int]) -> int:
    """Comparing a fixed number of probes, not all pairs of pages, keeps clustering linear."""
    probes = unplaced[:: -(-len(unplaced) // _PROBES)]
    centre = max(probes, key=lambda a: sum(pages[b] * _similarity(a, b) for b in probes if _alike(a, b)))
    core = _majority({bits: pages[bits] for bits in probes if _alike(bits, centre)})
    return core if _alike(core, centre) else centre


def _majority(pages: Mapping[int, int]) -> int:
    votes: Counter[int] = Counter()
    for bits, count in pages.items():
        rest = bits
        while rest:
            lowest = rest & -rest
            votes[lowest] += count
            rest ^= lowest
    voters = sum(pages.values())
    return sum(bit for bit, count in votes.items() if 2 * count >= voters)


@lru_cache(maxsize=8192)
def _bit(shingle: tuple[str, str, str]) -> int:
    return 1 << crc32(" ".join(shingle).encode()) % (8 * SIGNATURE_BYTES)


def _similarity(a: int, b: int) -> float:
    either = (a | b).bit_count()
    return (a & b).bit_count() / either if either else 1.0


def _alike(a: int, b: int) -> bool:
    return _similarity(a, b) >= MIN_SIMILARITY
