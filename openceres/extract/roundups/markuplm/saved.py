"""A trained MarkupLM extractor's folder. Torch is imported when the first page is read, not before."""

from __future__ import annotations

from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from openceres.errors import InputError
from openceres.extract.roundups.markuplm.manifest import MANIFEST, Manifest
from openceres.extract.roundups.nodes import NodeScores
from openceres.page.document import Page

if TYPE_CHECKING:
    from openceres.extract.roundups.markuplm.tagger import Tagger


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError('MarkupLM needs torch and transformers. In the checkout, run: pip install ".[markuplm]"')


class SavedTagger:
    def __init__(self, folder: Path) -> None:
        require_extra()
        self._folder = folder
        try:
            self.digest = Manifest.model_validate_json((folder / MANIFEST).read_bytes()).digest
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{folder} holds no MarkupLM extractor that this version reads. "
                "Make one with `openceres lists train-markuplm`."
            ) from error

    @cached_property
    def _tagger(self) -> Tagger:
        from openceres.extract.roundups.markuplm.tagger import Tagger

        return Tagger.load(self._folder)

    def scores(self, page: Page) -> NodeScores:
        return self._tagger.scores(page)
