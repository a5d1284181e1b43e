"""Which addresses a crawl may connect to. A page must not be able to steer it into the operator's network."""

import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from openceres.crawl import urls
from openceres.crawl.http.credentials import Proxy
from openceres.crawl.scope import Hosts

Resolver = Callable[[str], Sequence[str]]

_CACHE_SECONDS = 300
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


class RefusedAddressError(Exception):
    """The message says why, and how to allow it."""


def system_resolver(host: str) -> list[str]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise OSError("not a host name") from error
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def is_public(address: str) -> bool:
    ip = _unwrapped(address)
    return ip.is_global and not ip.is_multicast and (ip.version == 4 or ip in _GLOBAL_UNICAST)


def _unwrapped(address: str) -> IPv4Address | IPv6Address:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    return ip


class AddressPolicy:
    """Public addresses, and the hosts and ports that the operator named. A site on loopback gets only the latter.

    Callers connect to the addresses that `check` returns and never resolve again, so DNS cannot change its answer.
    """

    def __init__(
        self,
        sources: Sequence[str],
        allowed: Sequence[str],
        resolve: Resolver = system_resolver,
        login: str | None = None,
    ) -> None:
        """The `login` may be reached as a source may, but has no say in whether the site is on loopback."""
        self._site_hosts = dict.fromkeys(urls.endpoint(url)[0] for url in sources)
        sources = [*sources, login] if login else sources
        self._source_hosts = {urls.endpoint(url)[0] for url in sources}
        self._sources = Hosts(sources)
        self._named = Hosts((), [entry for entry in allowed if "*" not in entry])
        self._matched = Hosts((), allowed)
        self._resolve = resolve
        self._answers: dict[str, tuple[float, Sequence[str]]] = {}
        self._first_public: dict[str, bool] = {}

    def check(self, url: str) -> Sequence[str]:
        """The addresses to connect to. It may block on DNS, and raises `OSError` for a name that does not resolve."""
        if not urls.origin(url):
            raise RefusedAddressError("not an http or https address")
        host, _ = urls.endpoint(url)
        is_source = url in self._sources and host in self._source_hosts
        if not is_source and url not in self._matched and self._confined:
            raise RefusedAddressError("a site on loopback reaches no other host unless crawl.allow_hosts names it")
        addresses = self.resolve(host)
        trusted = url in self._named or (is_source and not self._first_public[host])
        if not trusted and not all(map(is_public, addresses)):
            raise RefusedAddressError("a private or loopback address, which crawl.allow_hosts does not name")
        return addresses

    def route(self, url: str, proxy: Proxy | None) -> Sequence[str]:
        """As `check`, but gives the proxy's addresses if there is one. It may know names that we do not."""
        if proxy is None:
            return self.check(url)
        with suppress(OSError):
            self.check(url)
        return self.resolve(proxy.host)

    def resolve(self, host: str) -> Sequence[str]:
        expires, addresses = self._answers.get(host, (0, ()))
        if expires < time.monotonic():
            addresses = self._resolve(host)
            self._first_public.setdefault(host, all(map(is_public, addresses)))
            self._answers[host] = time.monotonic() + _CACHE_SECONDS, addresses
        return addresses

    def known_as_loopback(self, host: str) -> bool:
        return host in self._answers and all(_unwrapped(address).is_loopback for address in self._answers[host][1])

    @cached_property
    def _confined(self) -> bool:
        try:
            return all(self.resolve(host) and self.known_as_loopback(host) for host in self._site_hosts)
        except OSError:
            return False
