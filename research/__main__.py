"""`python -m research`: scores the corpus, and trains the model."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from openceres.errors import InputError
from openceres.extract.model.network import Shape
from openceres.extract.model.weights import SHIPPED, save_networks
from research.accuracy import report, reviewing
from research.accuracy.corpus import Benchmark
from research.accuracy.induction import score_induction
from research.accuracy.redesigns import REDESIGNS
from research.accuracy.relearning import UNCHANGED, print_outcomes, relearn
from research.accuracy.running import score, start_worker
from research.labels.building import further_sites
from research.model.scoring import score_marks
from research.publishers import FOLDS, fold_of

T = TypeVar("T")
R = TypeVar("R")

_ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    places = argparse.ArgumentParser(add_help=False)
    places.add_argument("--benchmark", type=Path, default=_ROOT.parent / "shared/bench", help="the folder of bench.py")
    places.add_argument("--pages", type=Path, default=_ROOT / ".benchmark", help="where its pages are unpacked")
    parser = argparse.ArgumentParser(prog="python -m research", description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(work: Callable[[Benchmark, argparse.Namespace], None], name: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, parents=[places], help=work.__doc__)
        own.set_defaults(work=work)
        return own

    accuracy = command(_accuracy, "accuracy")
    accuracy.add_argument("--only", nargs="+", metavar="SITE", help="open sites to score, in place of all")
    accuracy.add_argument("--fold", type=int, choices=range(FOLDS), help="score only this fold of the open sites")
    accuracy.add_argument("--open", action="store_true", help="leave out the sealed sites")
    accuracy.add_argument("--sites", action="store_true", help="also print each open site's scores")
    accuracy.add_argument("--floor", nargs="+", default=[], type=_floor, metavar="MEASURE=LEAST", help="fail below it")
    command(_induction, "induction").add_argument("--only", nargs="+", metavar="SITE", help="open sites to score")
    relearning = command(_relearning, "relearning")
    relearning.add_argument("--only", nargs="+", metavar="SITE", help="open sites to try")
    relearning.add_argument("--every", type=int, default=1, metavar="N", help="try only every Nth site")
    trials = [UNCHANGED, *REDESIGNS]
    relearning.add_argument("--trials", nargs="+", choices=trials, default=trials)
    review = command(_review, "review")
    review.add_argument("folder", type=Path, help="where the sheets and their answers are")
    review.add_argument("--open", action="store_true", help="take open sites, in place of sealed ones")
    review.add_argument("--sites", type=int, default=20, metavar="N")
    command(_words, "words")
    training, scoring = command(_train, "train"), command(_marks, "marks")
    for own in (training, scoring):
        own.add_argument("--weights", type=Path, default=SHIPPED, help="their file (default: the shipped one)")
        own.add_argument("--folds", type=int, default=FOLDS, choices=range(1, FOLDS + 1), help="only the first so many")
    training.add_argument("--steps", type=int, default=3200)
    scoring.add_argument("--sealed", action="store_true", help="also score the sealed sites")
    options = parser.parse_args()
    benchmark = Benchmark(options.benchmark.resolve(), options.pages.resolve())
    try:
        benchmark.unpack()
        options.work(benchmark, options)
    except InputError as error:
        sys.exit(str(error))


def _accuracy(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Score the open sites by cross-validation, and the sealed ones."""
    sites = [site for site in benchmark.sites() if not (site.is_sealed and (options.open or options.only))]
    if unknown := set(options.only or ()) - {site.name for site in sites}:
        raise InputError(f"{min(unknown)} is not an open site of the corpus.")
    if options.fold is not None:
        sites = [site for site in sites if not site.is_sealed and fold_of(site.name) == options.fold]
    results = _on_every_core(partial(score, benchmark), [s for s in sites if s.name in (options.only or [s.name])])
    if options.sites:
        report.print_open_sites(results)
    report.print_errors(results)
    print()
    report.print_scores(results)
    for measure, least in options.floor:
        if (mean := report.mean_of(results, measure) or 0) < least:
            raise InputError(f"{measure} is {mean:.3f}, below its floor of {least}.")


def _induction(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Score wrappers induced from the gold marks of two thirds of each open site's pages, on the other third."""
    sites = [site for site in benchmark.sites() if not site.is_sealed and site.name in (options.only or [site.name])]
    report.print_means(_on_every_core(partial(score_induction, benchmark), sites))


def _relearning(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Count the open sites whose facts keep their ids when they are learned again, and when they are redesigned."""
    sites = [site for site in benchmark.sites() if not site.is_sealed and site.name in (options.only or [site.name])]
    outcomes = _on_every_core(partial(relearn, options.trials), sites[:: options.every])
    print_outcomes([outcome for own in outcomes for outcome in own])


def _review(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Write sites' sheets into FOLDER/sheets. Run again, it scores the sites with the answers in FOLDER/answers."""
    folder, sites = options.folder.resolve(), reviewing.chosen_sites(benchmark, not options.open, options.sites)
    step = reviewing.score_answers if (folder / "sheets").exists() else reviewing.write_sheet_of
    for name in ("sheets", "answers"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    results = _on_every_core(partial(step, benchmark, folder), sites)
    if options.open:
        report.print_open_sites(results)
        report.print_errors(results)
    report.print_means(results)
    print(f"Runs held by a gate, which score 0: {sum(own.is_held for own in results)}")


def _words(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Distil the model's word vectors anew. The networks must then be trained again."""
    # Only training needs torch, which is an extra.
    from research.model.word_vectors import distil_vectors

    distil_vectors(site.folder for site in benchmark.sites() if not site.is_sealed)


def _train(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Train a network for each fold of the open sites, on the other folds."""
    from research.model.members import train_member, with_trust

    sites = [site.folder for site in (*benchmark.sites(), *further_sites(benchmark)) if not site.is_sealed]
    members = _on_every_core(partial(train_member, sites, options.steps), range(options.folds))
    save_networks(with_trust(members), Shape(), options.weights)


def _marks(benchmark: Benchmark, options: argparse.Namespace) -> None:
    """Score the model's marks alone, which takes a fraction of the time that `accuracy` does."""
    sites = [
        own for own in benchmark.sites() if (options.sealed if own.is_sealed else fold_of(own.name) < options.folds)
    ]
    results = _on_every_core(partial(score_marks, benchmark, options.weights), sites)
    report.print_errors(results)
    print()
    report.print_scores(results)


def _floor(text: str) -> tuple[str, float]:
    measure, _, least = text.partition("=")
    if measure not in report.MEASURES:
        raise argparse.ArgumentTypeError(f"the measures are {', '.join(report.MEASURES)}")
    return measure, float(least)


def _on_every_core(work: Callable[[T], R], given: Iterable[T]) -> list[R]:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=start_worker) as pool:
        return list(pool.map(work, given))


if __name__ == "__main__":
    main()
