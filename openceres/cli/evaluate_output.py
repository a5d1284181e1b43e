"""The tables, plots and progress lines of the experiments in `openceres evaluate`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from pathlib import Path

from openceres._logs import get_logger
from openceres.cli.evaluate_options import Grouping
from openceres.cli.terminal import messages, plain, print_table
from openceres.evaluation.datasets.detail import LabelledSite
from openceres.evaluation.experiments.comparison import Outcome, Scores, Summary, precision_by_yield
from openceres.evaluation.experiments.list_comparison import ListScore
from openceres.evaluation.experiments.parameters import Point
from openceres.evaluation.experiments.plots import plot_lines
from openceres.evaluation.scoring.triples import Score
from openceres.evaluation.systems.detail import SYSTEMS

_COLUMNS = ("Sites", "P", "R", "F1", "Predicate P", "Predicate R", "Predicate F1", "Subject", "New:existing")
_TRAINING_SCORE = (
    "The weights that `full` ships were trained on the project's benchmark, so there its row is a training score. "
    "docs/accuracy.md has its scores on unseen sites."
)

_log = get_logger(__name__)


def announcing(sites: Sequence[LabelledSite]) -> Iterator[LabelledSite]:
    for number, site in enumerate(sites, 1):
        messages.print(plain(f"{number}/{len(sites)} {site.name}", "dim"))
        yield site


def reporting(outcomes: Iterable[Outcome], systems: Sequence[str]) -> Iterator[Outcome]:
    ran = set()
    for outcome in outcomes:
        messages.print(plain(f"{outcome.site.name}, {outcome.system}: F1 {outcome.scores.triples.f1:.2f}", "dim"))
        ran.add(outcome.system)
        yield outcome
    for system in systems:
        if system not in ran:
            need = "seeds (--seeds)" if SYSTEMS[system].needs_seeds else "two sites of a domain that share entities"
            _log.warning("The system `%s` could be run on no site. It needs %s.", system, need)


def print_comparison(summaries: Sequence[Summary], lists: Sequence[ListScore], by: Grouping, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"detail": list(map(asdict, summaries)), "lists": list(map(asdict, lists))}))
        return
    rows: list[list[object]] = [[s.group, SYSTEMS[s.system].title, s.sites, *_cells(s.scores)] for s in summaries]
    rows += [["lists", s.title, s.sites, *(f"{value:.2f}" for value in astuple(s.score)), *[""] * 5] for s in lists]
    _print_grouped(("System", *_COLUMNS), rows, by)
    print("\nMeans over sites, lenient (strict)." + (" List pages are scored by text node." if lists else ""))
    if any(summary.system == "full" for summary in summaries):
        print(_TRAINING_SCORE)


def _cells(scores: Scores) -> list[str]:
    return [
        *_lenient_and_strict(scores.triples, scores.strict_triples),
        *_lenient_and_strict(scores.predicates, scores.strict_predicates),
        "" if scores.subject is None else f"{scores.subject:.2f}",
        f"{scores.new / scores.existing:.1f} : 1" if scores.existing else "",
    ]


def _lenient_and_strict(lenient: Score, strict: Score) -> list[str]:
    return [f"{a:.2f} ({b:.2f})" for a, b in zip(astuple(lenient), astuple(strict), strict=True)]


def print_points(points: Sequence[Point], by: Grouping, as_json: bool) -> None:
    if as_json:
        print(json.dumps([{"group": point.group, **point.figures} for point in points]))
        return
    rows = [[p.group, *(x if isinstance(x, int) else f"{x:.2f}" for x in p.figures.values())] for p in points]
    _print_grouped([name.replace("_", " ") for name in points[0].figures], rows, by)


def _print_grouped(columns: Sequence[str], rows: Sequence[Sequence[object]], by: Grouping) -> None:
    """A row begins with its group, which is not shown when there is only one."""
    skipped = int(by is Grouping.ALL)
    print_table([by.value.capitalize(), *columns][skipped:], [row[skipped:] for row in rows])


def plot_precision_by_yield(outcomes: Sequence[Outcome], out: Path) -> None:
    lines = {system.title: precision_by_yield(outcomes, name) for name, system in SYSTEMS.items()}
    for name in ("paper", "full"):
        lines[f"{SYSTEMS[name].title}, new predicates"] = precision_by_yield(outcomes, name, only_new=True)
    plot_lines(lines, "Triples extracted, at thresholds from 0.95 down to 0.5", "Precision", out)


def plot_goldprop(points: Sequence[Point], out: Path) -> None:
    lines: dict[str, list[tuple[float, float]]] = {}
    for group, figures in points:
        for name in ("precision", "recall"):
            lines.setdefault(f"{group} {name}".strip(), []).append((figures["percent_of_predicates"], figures[name]))
    plot_lines(lines, "Gold predicates given as seeds (%)", "Training labels after propagation", out)
