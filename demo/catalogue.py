"""The films and products that the demo sites are about."""

import csv
import re
import zlib
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from openceres.site.yaml_text import from_yaml

_DATA = Path(__file__).parent / "data"
SEEDS = _DATA / "seeds.csv"


@dataclass(frozen=True)
class Film:
    title: str
    director: str
    writers: list[str]
    cast: list[str]
    genres: list[str]
    released: date
    minutes: int
    country: str
    studio: str
    budget: int | None
    synopsis: str
    handlung: str

    @property
    def slug(self) -> str:
        return _slug(self.title)

    @property
    def hue(self) -> int:
        return zlib.crc32(self.title.encode()) % 360


@dataclass(frozen=True)
class Product:
    award: str
    name: str
    price: int
    verdict: str
    drawback: str

    @property
    def slug(self) -> str:
        return _slug(self.name)


@dataclass(frozen=True)
class Roundup:
    slug: str
    title: str
    intro: str
    guide: str
    products: list[Product]


def films() -> list[Film]:
    with (_DATA / "films.csv").open(encoding="utf-8", newline="") as file:
        return [
            Film(
                **{key: row[key] for key in ("title", "director", "country", "studio", "synopsis", "handlung")},
                writers=row["writers"].split("|"),
                cast=row["cast"].split("|"),
                genres=row["genres"].split("|"),
                released=date.fromisoformat(row["released"]),
                minutes=int(row["minutes"]),
                budget=int(row["budget"]) if row["budget"] else None,
            )
            for row in csv.DictReader(file)
        ]


def roundups() -> list[Roundup]:
    entries = from_yaml((_DATA / "roundups.yaml").read_bytes())
    return [Roundup(**entry | {"products": [Product(*product) for product in entry["products"]]}) for entry in entries]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower().replace("'", ""))
