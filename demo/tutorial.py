"""Saves the pages of the tutorial's shop into a folder."""

import argparse
from dataclasses import replace
from pathlib import Path

from demo import catalogue
from demo.sites import render, write_site


def shop(tomorrow: bool = False) -> dict[str, str]:
    """Tomorrow, the first two products are $10 cheaper."""
    products = [product for roundup in catalogue.roundups() for product in roundup.products]
    if tomorrow:
        products[:2] = [replace(product, price=product.price - 10) for product in products[:2]]
    return {
        f"{product.slug}.html": render("tutorial/page.html", product=product, number=number)
        for number, product in enumerate(products)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m demo.tutorial", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tomorrow", action="store_true", help="the shop as it is a day later")
    options = parser.parse_args()
    write_site(shop(options.tomorrow), options.folder)
