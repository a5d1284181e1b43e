"""Publishes a site, and then learns it again: on the same pages, and after each redesign."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from openceres.cli.terminal import print_table
from openceres.errors import HeldBackError
from openceres.evaluation.systems.product import ScratchHome
from openceres.extract.model.weights import using_networks
from openceres.pipeline.runner import run_site
from openceres.site.file import make_site
from openceres.site.home import Home
from openceres.store.database import connect
from openceres.store.runs import RunOptions
from research.accuracy.corpus import CorpusSite
from research.accuracy.folds import networks_for
from research.accuracy.redesigns import REDESIGNS, redesigned

UNCHANGED = "unchanged"
_ENOUGH = 0.98


class Outcome(NamedTuple):
    """`kept` and `added` are shares of the published facts. A run that is held has neither."""

    site: str
    trial: str
    kept: float | None = None
    added: float | None = None
    hold: str = ""

    @property
    def verdict(self) -> str:
        if self.kept is None:
            return "held"
        is_good = (self.kept, self.added) == (1, 0) if self.trial == UNCHANGED else self.kept >= _ENOUGH
        return "kept" if is_good else "changed"


def relearn(trials: Sequence[str], site: CorpusSite) -> list[Outcome]:
    """Nothing for a site whose first run is held."""
    with tempfile.TemporaryDirectory(prefix="openceres-relearning-") as folder, using_networks(networks_for(site)):
        home, pages = ScratchHome(Path(folder, "home")), shutil.copytree(site.folder / "pages", Path(folder, "pages"))
        try:
            before = _ids(home, pages, RunOptions(), publish=True)
        except HeldBackError:
            return []
        outcomes = []
        for trial in trials:
            for page in (site.folder / "pages").iterdir():
                body = page.read_bytes()
                (pages / page.name).write_bytes(body if trial == UNCHANGED else redesigned(body, REDESIGNS[trial]))
            try:
                after = _ids(home, pages, RunOptions(relearn=trial == UNCHANGED), publish=False)
            except HeldBackError as error:
                outcomes.append(Outcome(site.name, trial, hold=str(error).splitlines()[1]))
            else:
                kept, added = (len(own) / len(before) for own in (before & after, after - before))
                outcomes.append(Outcome(site.name, trial, kept, added))
        return outcomes


def print_outcomes(outcomes: Sequence[Outcome]) -> None:
    for own in outcomes:
        if own.verdict != "kept":
            print(own.site, own.trial, own.hold or f"keeps {own.kept:.1%} and adds {own.added:.1%}")
    verdicts = ("kept", "held", "changed")
    rows = [
        [trial, *(str(sum((own.trial, own.verdict) == (trial, verdict) for own in outcomes)) for verdict in verdicts)]
        for trial in dict.fromkeys(own.trial for own in outcomes)
    ]
    print_table(["Sites", *verdicts], rows)


def _ids(home: Home, pages: Path, options: RunOptions, publish: bool) -> set[str]:
    record = run_site(home, make_site("bench", {"source": str(pages), "render": False}), options, publish=publish)
    with connect(home.store.local_copy(record.file_key("extract")), read_only=True) as db:
        return {own for (own,) in db.execute("SELECT id FROM facts").fetchall()}
