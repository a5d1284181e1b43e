"""Runs a method as `openceres run` does, gates included, in a home that is thrown away."""

import tempfile
from collections import defaultdict
from dataclasses import fields
from functools import cached_property
from pathlib import Path

from openceres._logs import get_logger
from openceres.errors import HeldBackError
from openceres.evaluation.datasets.detail import LabelledSite
from openceres.evaluation.scoring.triples import Extractions
from openceres.kb.reading import reading_facts
from openceres.page.fact import Fact
from openceres.pipeline.gates.loading import load_validator
from openceres.pipeline.runner import run_site
from openceres.site.file import make_site
from openceres.site.home import Home
from openceres.site.settings import MethodName
from openceres.store.base import Store
from openceres.store.local import LocalStore

_log = get_logger(__name__)


class ScratchHome(Home):
    @cached_property
    def store(self) -> Store:
        """Never the user's own store, whatever OPENCERES_STORE says."""
        return LocalStore(self.root / "store")


def run_product(site: LabelledSite, method: MethodName, embedding_model: str | None = None) -> Extractions:
    """The published facts, which are none when a gate holds the run back."""
    settings = {
        "source": str(site.folder.resolve()),
        "seeds": site.seeds and str(site.seeds.resolve()),
        "kind": "detail",
        "method": method,
        "embedding_model": embedding_model,
    }
    # Once Great Expectations is imported here, the runs use it and do not each start a process for it.
    load_validator()
    with tempfile.TemporaryDirectory(prefix="openceres-evaluate-") as folder:
        home = ScratchHome(Path(folder))
        try:
            run_site(home, make_site("evaluated", settings))
        except HeldBackError as error:
            _log.warning("%s gives no triples on %s. %s", method, site.name, error)
            return {}
        with reading_facts(home, "triples", None, None) as reader:
            table = reader.read_all()
    columns = [field.name for field in fields(Fact) if field.name in table.column_names and field.name != "section"]
    facts = defaultdict(list)
    for page, row in zip(table["page"].to_pylist(), table.select(columns).to_pylist(), strict=True):
        # The gold labels are of labelled facts alone.
        if row["basis"] == "label":
            facts[page].append(Fact(**row))
    return facts
