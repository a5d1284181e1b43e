"""Turns the rules beside this file into sites like the corpus's, with the benchmark's own labelling verbs.

A table of a file is one site. `pages` are patterns below the unpacked benchmark, and each of its `rules` is a verb,
its arguments, and a table of its named arguments if it has any.
"""

import shutil
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from research.accuracy.corpus import Benchmark, CorpusSite, Kind
from research.publishers import publisher_of


def further_sites(benchmark: Benchmark) -> Iterator[CorpusSite]:
    """A publisher that has a sealed site is left out."""
    sealed = {publisher_of(site.name) for site in benchmark.sites() if site.is_sealed}
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if publisher_of(name) not in sealed:
                yield build_site(benchmark, name, entry)[0]


def build_site(benchmark: Benchmark, name: str, entry: Mapping[str, Any]) -> tuple[CorpusSite, dict[str, Any]]:
    """With its labelled pages, by name."""
    labelling = benchmark.module("label", "labelling")
    kind: Kind = "listings" if any(verb == "items" for verb, *_ in entry["rules"]) else "detail"
    folder = benchmark.pages / "further" / kind / name
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    pages = {}
    for source in sorted(path for pattern in entry["pages"] for path in benchmark.pages.glob(pattern)):
        pages[source.name] = page = labelling.Page(labelling.parse(Path(shutil.copy(source, folder / "pages"))))
        for verb, *given in entry["rules"]:
            named = given.pop() if isinstance(given[-1], dict) else {}
            getattr(page, verb)(*given, **named)
    labelling.write(folder, {"LANGUAGE": None, "__doc__": None}, pages)
    return CorpusSite(folder, kind, False), pages
