"""`openceres evaluate values`: the rebuilding of the network that judges bare values."""

import json
from pathlib import Path
from typing import Annotated

import typer

from openceres.errors import InputError


def train_values(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The benchmark: detail/, products/ and lists/.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights.")],
    without: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Leave out the sites whose names match, as 'shop*'.")
    ] = None,
) -> None:
    """Train the network that judges values without a label."""
    from fnmatch import fnmatchcase

    from openceres.lab.datasets.bare import find_bare_sites
    from openceres.lab.training.bare_training import fit_bare_network, made_up_examples, site_examples

    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: create the folder {out.parent} first.")
    sites = [site for site in find_bare_sites(folder) if not any(fnmatchcase(site.name, p) for p in without or ())]
    network = fit_bare_network([*(own for site in sites for own in site_examples(site)), *made_up_examples()])
    out.write_text(json.dumps(network.weights, separators=(",", ":")) + "\n", encoding="utf-8")
