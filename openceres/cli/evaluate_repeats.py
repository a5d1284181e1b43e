"""`openceres evaluate repeats`: rebuilds the networks that find listings and records."""

import json
from pathlib import Path
from typing import Annotated

import typer

from openceres.errors import InputError


def evaluate_repeats(
    folder: Annotated[Path, typer.Argument(help="The unpacked benchmark.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights.")],
    without: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Leave out the sites with this in their name.")
    ] = None,
) -> None:
    """Train the networks that find listings and records."""
    from openceres.lab.datasets.repeats import known_samples
    from openceres.lab.training.repeat_training import train_repeat_networks

    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: create the folder {out.parent} first.")
    samples = known_samples(folder)
    if unknown := [text for text in without or () if not any(text in sample.site for sample in samples)]:
        raise InputError(f"--without names {unknown[0]}, which is in the name of no site in {folder}.")
    kept = [sample for sample in samples if not any(text in sample.site for text in without or ())]
    out.write_text(json.dumps(train_repeat_networks(kept).to_data(), separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Trained on {len({sample.site for sample in kept}):,} sites and on made-up ones. Wrote {out}.")
