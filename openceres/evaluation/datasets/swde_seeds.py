"""Seeds for sites that bring none: from a folder of files, or from SWDE's own labels of one site, as in the paper."""

import csv
import html
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from openceres.errors import InputError
from openceres.evaluation.datasets.detail import LabelledSite, near

_NAME_ATTRIBUTES = ("name", "title", "model")


def with_seed_files(sites: Sequence[LabelledSite], seeds: Path) -> list[LabelledSite]:
    """`seeds` is one file for all sites, or a folder with files named after sites or domains."""
    if seeds.is_file():
        return [replace(site, seeds=seeds) for site in sites]
    if not seeds.is_dir():
        raise InputError(f"{seeds} does not exist. Name a seed file, or a folder of them.")
    files = {path.name.partition(".")[0]: path for path in sorted(seeds.iterdir()) if path.is_file()}
    if not any(site.name in files or site.domain in files for site in sites):
        raise InputError(f"No file in {seeds} is named after a site or domain, such as {sites[0].domain}.csv.")
    return [replace(site, seeds=files.get(site.name) or files.get(site.domain) or site.seeds) for site in sites]


def write_swde_seeds(folder: Path, site: str, out: Path) -> None:
    """From the files `groundtruth/DOMAIN/DOMAIN-SITE-ATTRIBUTE.txt` in or below `folder`, as CSV."""
    files = [path for path in near(folder, "*.txt", depth=4) if path.stem.rpartition("-")[0] == site]
    values = {path.stem.rpartition("-")[2]: _read_attribute(path) for path in sorted(files)}
    name = next((attribute for attribute in _NAME_ATTRIBUTES if attribute in values), None)
    if name is None:
        raise InputError(f"{folder} has no groundtruth file {site}-name.txt or {site}-title.txt. Check the name.")
    subjects = values.pop(name)
    with out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("subject", "predicate", "object"))
        for attribute, by_page in values.items():
            for page, objects in by_page.items():
                writer.writerows((subject, attribute, value) for subject in subjects.get(page, ()) for value in objects)


def _read_attribute(path: Path) -> dict[str, list[str]]:
    """After two header lines, a line per page: its number, how many values it has, and the values."""
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()[2:])
    return {row[0]: [html.unescape(value) for value in row[2:] if value != "<NULL>"] for row in rows}
