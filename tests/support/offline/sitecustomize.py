"""Keeps a Python process on loopback. conftest.py loads this, and puts it on the path of every process a test starts.

A refusal is also written to a file, because the code under test may swallow the error.
"""

import ipaddress
import os
import socket
import sys

_LOG_VARIABLE = "OPENCERES_TEST_REFUSALS"
_EVENTS = frozenset({"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"})
_RESERVED_DOMAINS = (".test", ".example", ".invalid")


def _address(host):
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _refuse(what):
    with open(os.environ[_LOG_VARIABLE], "a") as log:  # noqa: PTH123 (pathlib would slow every process's start)
        log.write(f"{what} ({' '.join(sys.orig_argv)[:200]})\n")
    raise OSError(f"Tests stay on loopback: refused {what}")


def _guard(event, arguments):
    if event not in _EVENTS or not os.environ.get(_LOG_VARIABLE):
        return
    is_lookup = "get" in event
    if not is_lookup and not isinstance(arguments[1], tuple):
        return  # A Unix socket.
    host = arguments[0] if is_lookup else arguments[1][0]
    host = host.decode() if isinstance(host, bytes) else host
    if not isinstance(host, str) or host in ("", "localhost", socket.gethostname()):
        return
    if address := _address(host):
        if not (is_lookup or address.is_loopback or address.is_unspecified):
            _refuse(f"a connection to {host}")
    elif host.rstrip(".").endswith(_RESERVED_DOMAINS):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    else:
        _refuse(f"a look-up of {host}")


sys.addaudithook(_guard)
