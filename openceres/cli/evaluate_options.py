"""The options of `openceres evaluate`, and the sites and systems that they choose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openceres._logs import get_logger
from openceres.errors import InputError

if TYPE_CHECKING:
    from openceres.evaluation.datasets.detail import LabelledSite

_log = get_logger(__name__)


class SystemChoice(StrEnum):
    WEIR = "weir"
    COLON = "colon"
    CERES = "ceres"
    PAPER = "paper"
    EMBEDDINGS = "embeddings"
    GOLD = "gold"
    GOLDPROP = "goldprop"
    FULL = "full"
    LISTS = "lists"


class Grouping(StrEnum):
    ALL = "all"
    DOMAIN = "domain"
    SITE = "site"

    def group_of(self, site: LabelledSite) -> str:
        return {Grouping.ALL: "", Grouping.DOMAIN: site.domain, Grouping.SITE: site.name}[self]


FolderArgument = Annotated[Path, typer.Argument(help="Labelled sites, as SITE/pages/ and SITE/gold.json or as SWDE.")]
GoldOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Expanded SWDE's files, if not in FOLDER.")]
OnlyOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Score only this site or domain. May be repeated.")
]
GroupingOption = Annotated[Grouping, typer.Option(help="What each row is the mean of.")]
PlotOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Also plot to a .png, .svg or .pdf file.")]
RandomSeedOption = Annotated[int, typer.Option(min=0, metavar="N", help="The same number gives the same draws.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def chosen_sites(folder: Path, gold: Path | None, only: Sequence[str] | None) -> list[LabelledSite]:
    """Their labels are read here, so that a broken file is reported before any long run."""
    from openceres.evaluation.datasets.detail import find_sites

    sites = find_sites(folder, gold)
    if unknown := set(only or ()) - {name for site in sites for name in (site.name, site.domain)}:
        raise InputError(f"No site or domain is named {min(unknown)}. The sites: {', '.join(s.name for s in sites)}.")
    sites = [site for site in sites if not only or site.name in only or site.domain in only]
    for site in sites:
        if not any(page.by_object for page in site.gold.pages.values()):
            raise InputError(f"{site.gold_file} has no facts to score against. Label at least one page.")
    return sites


def with_seeds(
    sites: list[LabelledSite],
    folder: Path,
    seeds: Path | None,
    seed_sites: Sequence[str],
    required: bool,
    scratch: Path,
) -> list[LabelledSite]:
    """Files made from `seed_sites` go into `scratch`. Where seeds are `required`, sites without any are left out."""
    from openceres.evaluation.datasets.swde_seeds import with_seed_files, write_swde_seeds

    if seeds:
        sites = with_seed_files(sites, seeds)
    if len({name.partition("-")[0] for name in seed_sites}) < len(seed_sites):
        raise InputError("Give --seed-site once for each domain.")
    for number, name in enumerate(seed_sites):
        file = scratch / f"{number}.csv"
        write_swde_seeds(folder, name, file)
        sites = [replace(site, seeds=file) if site.domain == name.partition("-")[0] else site for site in sites]
    if required and not (sites := [site for site in sites if site.seeds]):
        raise InputError("No site has seeds. Give --seeds or --seed-site, or leave out --seeded-only.")
    return sites


def chosen_systems(named: Sequence[SystemChoice] | None, has_lists: bool, has_markuplm: bool) -> list[SystemChoice]:
    """Those named, or else all that can be run here."""
    systems = [system for system in SystemChoice if not named or system in named]
    if not named and not has_lists:
        systems.remove(SystemChoice.LISTS)
    if not named and not (find_spec("torch") and find_spec("transformers")):
        _log.warning("The system `embeddings` is left out. It needs the extra `embeddings`.")
        systems.remove(SystemChoice.EMBEDDINGS)
    if has_markuplm and SystemChoice.LISTS not in systems:
        raise InputError("--markuplm is scored with the system `lists`, on FOLDER/lists. Add them, or leave it out.")
    return systems
