"""`openceres evaluate prior`: the full method's honest scores, and the rebuilding of its shipped weights."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from openceres.cli.evaluate_options import FolderArgument, GoldOption, chosen_sites
from openceres.errors import InputError

if TYPE_CHECKING:
    from openceres.lab.training.prior_validation import HeldOutScore


def evaluate_prior(
    folder: FolderArgument,
    gold: GoldOption = None,
    together: Annotated[
        list[str] | None, typer.Option(metavar="SITE,SITE", help="Sites of one publisher, to leave out as one.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Train on all the sites and write the weights, without scoring.")
    ] = None,
    folds: Annotated[
        int, typer.Option(min=2, help="Deal the publishers into this many groups, each left out once.")
    ] = 5,
    sealed: Annotated[
        str | None, typer.Option(metavar="SITE,SITE", help="Sites that no fold trains on, scored and averaged apart.")
    ] = None,
) -> None:
    """Score the full method on sites left out of its training, with an ablation, or rebuild its weights."""
    from openceres.cli.evaluate_output import announcing
    from openceres.lab.training.prior_training import Training
    from openceres.lab.training.prior_validation import deal_folds, score_variants

    sites = chosen_sites(folder, gold, None)
    families = [frozenset(names.split(",")) for names in together or ()]
    set_aside = frozenset(sealed.split(",") if sealed else ())
    for option, named in (("--together", frozenset().union(*families)), ("--sealed", set_aside)):
        if unknown := named - {site.name for site in sites}:
            raise InputError(f"{option} names {min(unknown)}, which is not a site in {folder}.")
    if out and not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: create the folder {out.parent} first.")

    def kin(name: str) -> frozenset[str]:
        return frozenset({name}).union(*(family for family in families if name in family))

    set_aside = frozenset().union(*map(kin, set_aside))
    dealt = deal_folds([site for site in sites if site.name not in set_aside], kin, folds)
    if not dealt:
        raise InputError("--sealed leaves no site to train on. Name fewer.")
    training = Training(dealt)
    if out:
        out.write_text(json.dumps(training.prior().to_data(), separators=(",", ":")) + "\n", encoding="utf-8")
        return
    scores = []
    for fold, unseen in (*enumerate(dealt), (None, [site for site in sites if site.name in set_aside])):
        if unseen:
            prior = training.prior(without=fold)
            scores += [score for site in announcing(unseen) for score in score_variants(site, prior)]
    _print_scores(sorted(scores, key=lambda score: score.site), set_aside)


def _print_scores(scores: Sequence[HeldOutScore], sealed: frozenset[str]) -> None:
    from openceres.cli.terminal import print_table

    variants = list(dict.fromkeys(score.variant for score in scores))
    rows = []
    for site in dict.fromkeys(score.site for score in scores):
        own = [score for score in scores if score.site == site]
        rows.append([site, *_summary(own[:1])[:4], *(f"{score.triples.f1:.3f}" for score in own[1:])])
    print_table(["Site", "P", "R", "F1", "Subject", *(f"F1, {variant}" for variant in variants[1:])], rows)
    print()
    groups = {variant: [score for score in scores if score.variant == variant] for variant in variants}
    for name, is_sealed in (("open", False), ("sealed", True)) if sealed else ():
        groups[name] = [score for score in groups[variants[0]] if (score.site in sealed) == is_sealed]
    print_table(
        ["Mean over sites", "P", "R", "F1", "Subject", "Worst F1", "Right at 0.9"],
        [[name, *_summary(own)] for name, own in groups.items()],
    )


def _summary(scores: Sequence[HeldOutScore]) -> list[str]:
    subjects = [score.subject for score in scores if score.subject is not None]
    sure = sum(score.sure for score in scores)
    figures = (
        fmean(score.triples.precision for score in scores),
        fmean(score.triples.recall for score in scores),
        fmean(score.triples.f1 for score in scores),
        fmean(subjects) if subjects else None,
        min(score.triples.f1 for score in scores),
        sum(score.sure_and_right for score in scores) / sure if sure else None,
    )
    return ["" if figure is None else f"{figure:.3f}" for figure in figures]
