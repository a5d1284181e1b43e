"""The benchmark's sites and scorers. Neither is part of this repository."""

import argparse
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Literal, NamedTuple

from openceres.errors import InputError

Kind = Literal["detail", "listings"]


class CorpusSite(NamedTuple):
    folder: Path
    kind: Kind
    is_sealed: bool

    @property
    def name(self) -> str:
        return self.folder.name


class Benchmark(NamedTuple):
    """`scripts` is the folder of bench.py, and `pages` that of the unpacked data."""

    scripts: Path
    pages: Path

    def module(self, name: str, folder: str = "") -> ModuleType:
        if not (self.scripts / "bench.py").is_file():
            raise InputError(f"{self.scripts} has no bench.py. Give the benchmark's folder as --benchmark.")
        if str(self.scripts / folder) not in sys.path:
            sys.path.append(str(self.scripts / folder))
        return importlib.import_module(name)

    def unpack(self) -> None:
        """Once: it takes 1.2 GB."""
        if not self.pages.exists():
            draft = self.pages.with_name(f"{self.pages.name}.draft")
            self.module("bench").unpack(argparse.Namespace(folder=draft))
            draft.rename(self.pages)

    def sites(self) -> Iterator[CorpusSite]:
        kinds: tuple[Kind, ...] = ("detail", "listings")
        for part in ("open", "sealed"):
            for kind in kinds:
                for pages in sorted((self.pages / "corpus" / part / kind).glob("*/pages")):
                    yield CorpusSite(pages.parent, kind, part == "sealed")
