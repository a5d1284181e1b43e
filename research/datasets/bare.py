"""Finds the benchmark's sites that can teach bare values, and reads what is known of their pages."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from openceres.errors import InputError
from openceres.evaluation.datasets.gold import read_json_object, score_key

# The gold files' names for the kinds of value.
_KINDS = {"old_price": "listPrice", "rating": "ratingValue", "rating_count": "ratingCount"}
_IN_DETAIL_GOLD = """price listPrice availability ratingValue ratingCount brand author date address telephone other
    description category image"""
# What a page of these sorts is taken not to have, though it may show another thing's.
_NOT_OF_ARTICLES = dict.fromkeys(
    ("price", "listPrice", "availability", "sku", "brand", "ratingValue", "ratingCount", "address", "telephone"), ()
)
_NOT_OF_PRODUCTS = dict.fromkeys(("address", "telephone", "date", "author"), ())


class BareGold(NamedTuple):
    """`values` has all of a page's values of the kinds that it names. Markup may label the others, less `unreliable`.

    `labelled` has the `score_key` of the page's other facts.
    """

    values: Mapping[str, Sequence[str]]
    labelled: Collection[str] = ()
    unreliable: Collection[str] = ()


class BareSite(NamedTuple):
    """`group` is the folder of the benchmark that it is in."""

    name: str
    group: str
    pages: Mapping[Path, BareGold]


def find_bare_sites(folder: Path) -> list[BareSite]:
    sites = [*_detail_sites(folder / "detail"), *_shops(folder / "products"), *_single_pages(folder / "lists")]
    if not sites:
        raise InputError(f"No site in {folder}. Expected the benchmark's detail/, products/ or lists/ there.")
    return sites


def _detail_sites(folder: Path) -> Iterator[BareSite]:
    for site in sorted(path.parent for path in folder.glob("*/gold.json")):
        pages = sorted((site / "pages").iterdir())
        if not (site / "unlabelled.json").exists():
            yield BareSite(site.name, "detail", dict.fromkeys(pages[:10], BareGold({})))
            continue
        bare, labelled, records = (read_json_object(site / f"{n}.json") for n in ("unlabelled", "gold", "records"))
        gold = {page: _detail_gold(*(own.get(page.name) for own in (bare, labelled, records))) for page in pages}
        yield BareSite(site.name, "detail", gold)


def _detail_gold(bare: Any, labelled: Any, tables: Any) -> BareGold:
    values: dict[str, Sequence[str]] = dict.fromkeys(_IN_DETAIL_GOLD.split(), ())
    values |= {_KINDS.get(name, name): own for name, own in (bare or {}).items()}
    texts = [value for own in (labelled or {}).values() for value in own]
    texts += [cell for table in tables or () for row in table["rows"] for cell in row]
    return BareGold(values, set(map(score_key, texts)))


def _shops(folder: Path) -> Iterator[BareSite]:
    """Their gold has an SKU or a brand only where it was found, and none that is certain to be all."""
    gold: Any = read_json_object(folder / "gold.json") if folder.is_dir() else {}
    for shop in sorted(folder.glob("*/pages")):
        pages = {}
        for page in sorted(shop.iterdir()):
            own = gold.get(page.name, {})
            values = {kind: own[kind] for kind in ("sku", "brand") if own.get(kind)}
            pages[page] = BareGold(
                _NOT_OF_PRODUCTS | values | {kind: own.get(kind, ()) for kind in ("price", "availability")}
            )
        yield BareSite(shop.parent.name, "products", pages)


def _single_pages(folder: Path) -> Iterator[BareSite]:
    """An article or a category page has no price of its own, and what it declares as its description is a teaser."""
    sites: dict[tuple[str, bool], dict[Path, BareGold]] = defaultdict(dict)
    index = folder / "pages.tsv"
    for row in csv.DictReader(index.read_text(encoding="utf-8").splitlines() if index.exists() else (), delimiter="\t"):
        is_product = row["kind"] == "product"
        gold = BareGold(_NOT_OF_PRODUCTS) if is_product else BareGold(_NOT_OF_ARTICLES, (), ("description",))
        sites[Path(row["file"]).name.partition("__")[0], is_product][folder / row["file"]] = gold
    return (BareSite(name, "shops" if is_product else "articles", pages) for (name, is_product), pages in sites.items())
