"""Serves the tutorial's three sites on loopback: a shop with variants, a German shop, and a portal with a login."""

import argparse
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs

from demo import catalogue
from demo.catalogue import Product
from demo.sites import render

_LOGIN = {"user": ["ann"], "password": ["open-sesame"]}
_SESSION = "session=signed-in-as-ann"


def _products(numbers: range) -> dict[int, Product]:
    products = [product for roundup in catalogue.roundups() for product in roundup.products]
    return {number: products[number] for number in numbers}


def _site(name: str, products: Mapping[int, Product], more: Callable[[int], dict[str, Any]]) -> dict[str, str]:
    paths = {number: f"/products/{product.slug}" for number, product in products.items()}
    index = render("tutorial/index.html", products={paths[n]: products[n] for n in paths}, is_private=name == "portal")
    page = partial(render, f"tutorial/{name}.html")
    return {"/": index} | {paths[n]: page(product=products[n], number=n, **more(n)) for n in paths}


def shop(is_tomorrow: bool) -> dict[str, str]:
    """The first three come in two colours. Tomorrow one of those costs more."""
    products = _products(range(12))
    colours = {n: {"White": products[n].price, "Copper": products[n].price + 10} for n in range(3)}
    colours[0]["Copper"] += 6 * is_tomorrow
    return _site("shop", products, lambda n: {"colours": colours.get(n)})


def laden(is_tomorrow: bool) -> dict[str, str]:
    """Tomorrow one product is on sale."""
    products = _products(range(6, 16))
    products[6] = replace(products[6], price=products[6].price - 20 * is_tomorrow)
    return _site("laden", products, lambda n: {"is_on_sale": is_tomorrow and n == 6})


def portal(is_tomorrow: bool) -> dict[str, str]:
    """Tomorrow its last product is gone."""
    return _site("portal", _products(range(8, 18 - is_tomorrow)), lambda _: {})


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, pages: Callable[[], Mapping[str, str]], is_private: bool, *connection: Any) -> None:
        self._pages, self._is_private = pages, is_private
        super().__init__(*connection)

    def do_GET(self) -> None:
        if self._is_private and self.path == "/login":
            self._answer(200, render("tutorial/login.html"))
        elif (page := self._pages().get(self.path)) is None:
            self._answer(404)
        elif self._is_private and _SESSION not in self.headers.get("Cookie", ""):
            self._answer(302, Location="/login")
        else:
            self._answer(200, page)

    def do_POST(self) -> None:
        is_right = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()) == _LOGIN
        self._answer(303, Location="/", **({"Set-Cookie": _SESSION} if is_right else {}))

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _answer(self, status: int, html: str = "", **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(html.encode()), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(html.encode())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m demo.tutorial", description=__doc__)
    parser.add_argument("ports", type=int, nargs=3, metavar="PORT", help="of the shop, the German shop and the portal")
    tomorrow = threading.Event()
    for port, site in zip(parser.parse_args().ports, (shop, laden, portal), strict=True):
        handler = partial(_Handler, lambda site=site: site(tomorrow.is_set()), site is portal)  # type: ignore[misc]
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), handler)
        except OSError as error:
            parser.error(f"port {port}: {error.strerror}. Choose another, here and in the site's file.")
        threading.Thread(target=server.serve_forever, daemon=True).start()
    print("The sites are up. Press Enter to make it tomorrow, and Ctrl-C to stop.", flush=True)
    with suppress(KeyboardInterrupt):
        if sys.stdin.readline():
            tomorrow.set()
            print("It is tomorrow.", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
