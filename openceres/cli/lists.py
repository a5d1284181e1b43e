"""`openceres lists`: correct and retrain the list models. Also `openceres evaluate lists`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from openceres.cli.options import SOURCE_HELP, HomeOption
from openceres.errors import InputError
from openceres.extract.roundups.markuplm.recipe import Recipe

app = typer.Typer(help="Correct and retrain the models for product list pages.", no_args_is_help=True)

Labels = Annotated[Path, typer.Argument(help="An annotation file, or a benchmark folder with gold.json and pages.tsv.")]
PagesOption = Annotated[str | None, typer.Option(metavar="SOURCE", help="The pages that were annotated.")]
SiteOption = Annotated[str | None, typer.Option(metavar="NAME", help="Take the pages and settings of this site.")]


@app.command()
def annotate(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write. It must not exist.")],
    source: Annotated[str | None, typer.Argument(help=SOURCE_HELP)] = None,
    site: SiteOption = None,
    home: HomeOption = None,
) -> None:
    """Write the items found on each page as annotations, for you to correct."""
    from openceres.cli.list_files import Origin, check_new, staged
    from openceres.extract.roundups.annotations import to_csv
    from openceres.extract.roundups.extractor import ListExtractor
    from openceres.extract.roundups.items import LabelledPage

    check_new(out)
    origin = Origin.of(source, site, home)
    extractor = ListExtractor(origin.lists, screen=False)
    with staged(out) as draft:
        pages = (LabelledPage(origin.publisher(page), page, extractor.items(page)) for page in origin.pages())
        # With the mark, spreadsheets read the file as UTF-8.
        draft.write_text(to_csv(pages), encoding="utf-8-sig", newline="")
    print(f"Wrote {out}. Correct it, then run `openceres lists train`.")


@app.command()
def train(
    labels: Labels,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model to write, as JSON.")],
    pages: PagesOption = None,
    site: SiteOption = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped weights.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Retrain the list models from annotations."""
    from openceres.cli.list_files import read_labelled, staged
    from openceres.evaluation.systems.list_systems import train_from_scratch
    from openceres.extract.roundups.model import ListModel
    from openceres.extract.roundups.training import retrain

    if out.exists():
        try:
            ListModel.load(out)
        except InputError as error:
            raise InputError(f"{out} exists and is not a list model. Choose another name.") from error
    with staged(out) as draft:
        labelled = read_labelled(labels, pages, site, home)
        model = train_from_scratch(labelled) if from_scratch else retrain(labelled, ListModel.load())
        draft.write_text(model.to_json(), encoding="utf-8")
    items = sum(len(page.items) for page in labelled)
    print(f"Wrote {out} (pages: {len(labelled):,}, items: {items:,}). Name it as `lists.model` in a site file.")


@app.command()
def train_markuplm(
    labels: Labels,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. It must not exist.")],
    pages: PagesOption = None,
    site: SiteOption = None,
    development: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Annotations that pick the best epoch. Default: 1 site in 7.")
    ] = None,
    checkpoint: Annotated[str, typer.Option(help="A name on Hugging Face, or a folder.")] = Recipe.checkpoint,
    epochs: Annotated[int, typer.Option(min=1)] = Recipe.epochs,
    batch_size: Annotated[int, typer.Option(min=1, help="Windows per step.")] = Recipe.batch_size,
    learning_rate: Annotated[float, typer.Option(min=0)] = Recipe.learning_rate,
    seed: int = Recipe.seed,
    home: HomeOption = None,
) -> None:
    """Train the PLAtE paper's MarkupLM extractor. Needs the `markuplm` extra."""
    from openceres.cli.list_files import check_new, read_labelled, staged
    from openceres.extract.roundups.markuplm.saved import require_extra

    require_extra()
    check_new(out)
    from openceres.extract.roundups.markuplm.training import split_development, train_tagger

    def report(epoch: int, loss: float, f1: float) -> None:
        print(f"Epoch {epoch}: loss {loss:.3f}, development F1 {f1:.3f}", flush=True)

    labelled = read_labelled(labels, pages, site, home)
    training, held = (
        (labelled, read_labelled(development, pages, site, home)) if development else split_development(labelled)
    )
    if not all(any(page.items for page in part) for part in (training, held)):
        raise InputError("Training and development each need a list page. Annotate more, or give --development.")
    with staged(out) as draft:
        kept = train_tagger(
            training, held, draft, Recipe(checkpoint, epochs, batch_size, learning_rate, seed=seed), report
        )
    print(f"Wrote epoch {kept.epoch} to {out}. Name it as `lists.markuplm` in a site file.")


def evaluate_lists(
    labels: Labels,
    pages: PagesOption = None,
    site: SiteOption = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate by site. Default for a benchmark folder: 10.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Also score this retrained model.")] = None,
    markuplm: Annotated[Path | None, typer.Option(metavar="DIR", help="Also score this MarkupLM extractor.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    home: HomeOption = None,
) -> None:
    """Score the list extractors with the PLAtE paper's metrics, beside its random baseline."""
    import json

    from openceres.cli.list_files import Origin, read_labelled
    from openceres.cli.list_tables import print_results
    from openceres.evaluation.systems.list_systems import score_cross_validated, score_extractor, score_random
    from openceres.hints.lists import ListSettings

    labelled = read_labelled(labels, pages, site, home)
    if not any(page.items for page in labelled):
        raise InputError(f"{labels} has no items to score against. Annotate at least one list page.")
    given = {"Linear, retrained": ListSettings(model=model), "MarkupLM": ListSettings(markuplm=markuplm)}
    given["Site's settings"] = Origin.of(pages, site, home).lists if site else ListSettings()
    others = [
        score_extractor(name, labelled, settings) for name, settings in given.items() if settings != ListSettings()
    ]
    # The shipped weights were trained on the benchmark, so their score on it would flatter them.
    if folds or labels.is_dir():
        linear = score_cross_validated(labelled, folds or 10)
    else:
        linear = score_extractor("Linear, shipped", labelled, ListSettings())
    results = [score_random(labelled), linear, *others]
    if as_json:
        print(json.dumps([asdict(result) for result in results]))
    else:
        print_results(results, labelled)
