"""Which sites share a publisher, and so must be left out of training together."""

import hashlib
import re

FOLDS = 4
_DATED = re.compile(r".*-\d{4}")
# Forty British shops of that year are much alike.
_ONE_FAMILY = "-en-2014"


def publisher_of(site: str) -> str:
    """A site is named PUBLISHER-...-YEAR or, in SWDE, DOMAIN-PUBLISHER."""
    words = site.removeprefix("cia-").split("-")
    return words[0] if _DATED.fullmatch(site) else words[-1]


def fold_of(site: str) -> int:
    """Depends on the name alone, so that a new site moves no other."""
    family = _ONE_FAMILY if site.endswith(_ONE_FAMILY) else publisher_of(site)
    return hashlib.sha256(family.encode()).digest()[0] % FOLDS


def weight_of(site: str) -> float:
    """How much it counts in training."""
    return 0.4 if site.endswith(_ONE_FAMILY) else 1.0
