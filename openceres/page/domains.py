"""Which site a URL belongs to, by the copy of the public suffix list that its package ships."""

from functools import cache, lru_cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

_suffixes = cache(PublicSuffixList)


def domain_of(url: str | None) -> str:
    """The registered domain, such as `shop.co.uk` for `www.shop.co.uk`. Empty for a URL with no host."""
    # Few links are alike, but most of their hosts are.
    return _domain_at("/".join((url or "").split("/", 3)[:3]))


@lru_cache(maxsize=1024)
def _domain_at(start: str) -> str:
    try:
        host = urlsplit(start).hostname or ""
    except ValueError:
        return ""
    is_address = host.replace(".", "").isdecimal()
    return host if is_address else _suffixes().privatesuffix(host) or host
