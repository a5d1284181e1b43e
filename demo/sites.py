"""Builds the demo sites. A site is its files' text by path, with relative links, so it can be served or saved."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from babel.dates import format_date
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from demo import catalogue
from demo.catalogue import Film, Roundup

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["long_date"] = lambda day, locale: format_date(day, "long", locale)


def reelhouse(films: Sequence[Film] | None = None) -> dict[str, str]:
    """An English film catalogue."""
    return _build("reelhouse", "films", "film", films or catalogue.films()[:16])


def kinokompass(films: Sequence[Film] | None = None) -> dict[str, str]:
    """A German one, in another layout, with most of the same films."""
    return _build("kinokompass", "film", "film", films or catalogue.films()[2:])


def counterspace(roundups: Sequence[Roundup] | None = None) -> dict[str, str]:
    """Product round-ups."""
    return _build("counterspace", "guides", "roundup", roundups or catalogue.roundups())


def counterspace_with_shop() -> dict[str, str]:
    """Its listing has every product. Only the kettles have pages there, with a bare price and a table."""
    roundups = catalogue.roundups()
    products, stocked = [product for roundup in roundups for product in roundup.products], roundups[0].products
    files = counterspace() | {
        "index.html": render("counterspace/index.html", root="", roundups=roundups, has_shop=True),
        "shop/index.html": render("shop/index.html", root="../", products=products, stocked=stocked),
    }
    return files | {f"shop/{own.slug}.html": render("shop/page.html", root="../", product=own) for own in stocked}


SITES: dict[str, Callable[[], dict[str, str]]] = {
    "reelhouse": reelhouse,
    "kinokompass": kinokompass,
    "counterspace": counterspace_with_shop,
}


def write_site(files: Mapping[str, str], folder: Path) -> Path:
    """A file that is already right keeps its date, so that a server can answer 304 for it."""
    for name, text in files.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    return folder


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def _build(site: str, folder: str, kind: str, entities: Sequence[Film | Roundup]) -> dict[str, str]:
    index = render(f"{site}/index.html", root="", **{f"{kind}s": entities})
    files = {"index.html": index, "style.css": render(f"{site}/style.css")}
    for position, entity in enumerate(entities):
        others = [*entities[position + 1 :], *entities[:position]][:3] or [entity]
        files[f"{folder}/{entity.slug}.html"] = render(f"{site}/page.html", root="../", others=others, **{kind: entity})
    return files
