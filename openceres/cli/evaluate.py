"""`openceres evaluate`: how far to trust the triples, and the experiments of the two papers."""

from pathlib import Path
from typing import Annotated

import typer

from openceres.cli.evaluate_options import (
    FolderArgument,
    GoldOption,
    Grouping,
    GroupingOption,
    JsonOption,
    OnlyOption,
    PlotOption,
    RandomSeedOption,
    SystemChoice,
    chosen_sites,
    chosen_systems,
)
from openceres.cli.lists import evaluate_lists
from openceres.cli.options import HomeOption, SiteOption
from openceres.errors import InputError

app = typer.Typer(help="Score the methods against labels, or judge a sample of a site's triples.", no_args_is_help=True)


@app.command()
def systems(
    folder: FolderArgument,
    system: Annotated[
        list[SystemChoice] | None, typer.Option(help="Run only this system. May be repeated. Default: all.")
    ] = None,
    only: OnlyOption = None,
    gold: GoldOption = None,
    seeds: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A seed file, or a folder of them named SITE.* or DOMAIN.*.")
    ] = None,
    seed_site: Annotated[
        list[str] | None, typer.Option(metavar="SITE", help="Seed this site's domain from its SWDE groundtruth files.")
    ] = None,
    seeded_only: Annotated[bool, typer.Option("--seeded-only", help="Leave out the sites without seeds.")] = False,
    embedding_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For the system `embeddings`: on Hugging Face, or a folder.")
    ] = None,
    markuplm: Annotated[Path | None, typer.Option(metavar="DIR", help="A trained MarkupLM list extractor.")] = None,
    by: GroupingOption = Grouping.ALL,
    plot: PlotOption = None,
    random_seed: RandomSeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score the systems side by side (Tables 2 and 3). The plot is precision against yield (Figure 5)."""
    from tempfile import TemporaryDirectory

    from openceres.cli import evaluate_output as output
    from openceres.cli.evaluate_options import with_seeds
    from openceres.evaluation.experiments.comparison import compare, summarise
    from openceres.evaluation.experiments.list_comparison import compare_list_systems
    from openceres.evaluation.experiments.plots import check_plot_path
    from openceres.extract.paper.embedding import DEFAULT_MODEL, EmbeddingFilter

    if plot:
        check_plot_path(plot)
    sites = chosen_sites(folder, gold, only)
    names = chosen_systems(system, has_lists=(folder / "lists").is_dir(), has_markuplm=markuplm is not None)
    with TemporaryDirectory(prefix="openceres-seeds-") as scratch:
        sites = with_seeds(sites, folder, seeds, seed_site or [], seeded_only, Path(scratch))
        model = embedding_model or DEFAULT_MODEL
        if SystemChoice.EMBEDDINGS in names and any(site.seeds for site in sites):
            EmbeddingFilter(model)  # A model that does not load should fail now, not an hour from now.
        lists = compare_list_systems(folder / "lists", markuplm) if SystemChoice.LISTS in names else []
        detail = [name.value for name in names if name is not SystemChoice.LISTS]
        outcomes = list(output.reporting(compare(sites, detail, random_seed, model), detail))
    if not outcomes and not lists:
        raise InputError("There is nothing to compare. Give the systems what they need, or choose others.")
    output.print_comparison(summarise(outcomes, by.group_of), lists, by, as_json)
    if plot:
        output.plot_precision_by_yield(outcomes, plot)


@app.command()
def candidates(
    folder: FolderArgument,
    k: Annotated[list[int] | None, typer.Option(min=1, help="May be repeated. Default: 3, 5, 7 and 11.")] = None,
    only: OnlyOption = None,
    gold: GoldOption = None,
    by: GroupingOption = Grouping.ALL,
    as_json: JsonOption = False,
) -> None:
    """Count the candidate pairs, and the gold facts among them, for each k (Table 4)."""
    from openceres.cli import evaluate_output as output
    from openceres.evaluation.experiments.parameters import candidates_by_k

    sites = chosen_sites(folder, gold, only)
    output.print_points(candidates_by_k(output.announcing(sites), k or (3, 5, 7, 11), by.group_of), by, as_json)


@app.command()
def goldprop(
    folder: FolderArgument,
    only: OnlyOption = None,
    gold: GoldOption = None,
    by: GroupingOption = Grouping.ALL,
    plot: PlotOption = None,
    random_seed: RandomSeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score the labels propagated from 10% to 100% of the gold predicates (Figure 4)."""
    from openceres.cli import evaluate_output as output
    from openceres.evaluation.experiments.parameters import goldprop_by_share
    from openceres.evaluation.experiments.plots import check_plot_path

    if plot:
        check_plot_path(plot)
    points = goldprop_by_share(output.announcing(chosen_sites(folder, gold, only)), random_seed, by.group_of)
    output.print_points(points, by, as_json)
    if plot:
        output.plot_goldprop(points, plot)


app.command("lists")(evaluate_lists)


@app.command()
def sample(
    site: SiteOption,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .xlsx, .csv or .tsv file.")],
    per_band: Annotated[int, typer.Option(min=1, metavar="N", help="Triples from each confidence band.")] = 100,
    random_seed: RandomSeedOption = 0,
    home: HomeOption = None,
) -> None:
    """Draw some of a site's triples from each confidence band, for a person to judge."""
    import pyarrow as pa

    from openceres.evaluation.scoring.judging import SHOWN_COLUMNS, write_sample
    from openceres.kb.reading import reading_facts
    from openceres.site.home import Home

    with reading_facts(Home.locate(home), "triples", site, None) as reader:
        schema = pa.schema(map(reader.schema.field, SHOWN_COLUMNS))
        triples = pa.Table.from_batches((batch.select(SHOWN_COLUMNS) for batch in reader), schema)
    rows = write_sample(triples, per_band, random_seed, out)
    print(
        f"Wrote {rows:,} triples to {out}. Fill in `correct` with yes or no, then run `openceres evaluate precision`."
    )


@app.command()
def precision(
    file: Annotated[Path, typer.Argument(help="A file from `evaluate sample`, with `correct` filled in.")],
    as_json: JsonOption = False,
) -> None:
    """Turn a judged sample into precision with its margin of error."""
    from openceres.cli.evaluate_precision import print_precision
    from openceres.evaluation.scoring.judging import read_judged

    print_precision(read_judged(file), as_json)
