"""The methods for detail pages, and what each needs from the pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from openceres.extract.method import Extractor, Method, MethodOptions
from openceres.site.settings import MethodName, Site


@dataclass(frozen=True)
class Traits:
    """A method that `borrows_seeds` also learns from the KB and from the site's own published facts."""

    path: str
    sample_pages: int
    rendered_pages: int = 0
    needs_labels: bool = True
    borrows_seeds: bool = False
    ungated_stages: tuple[str, ...] = ()


TRAITS: dict[MethodName, Traits] = {
    "full": Traits("openceres.extract.learn.method:FullMethod", 120, 16, needs_labels=False, borrows_seeds=True),
    "paper": Traits("openceres.extract.paper.method:PaperMethod", 60, 30),
    "ceres": Traits("openceres.extract.paper.ceres:CeresMethod", 120),
    "colon": Traits(
        "openceres.extract.paper.colon:ColonMethod",
        60,
        needs_labels=False,
        ungated_stages=("align", "propagate", "train"),
    ),
}


def method_options(site: Site, earlier: Mapping[str, Any] | None = None) -> MethodOptions:
    return MethodOptions(site.lexicon, site.embedding_model, site.kind != "detail", site.threshold, earlier)


def load_method(site: Site, earlier: Mapping[str, Any] | None = None) -> Method:
    module, _, name = TRAITS[site.method].path.partition(":")
    method: Method = getattr(import_module(module), name)(method_options(site, earlier))
    return method


def load_extractor(site: Site, model: Mapping[str, Any]) -> Extractor:
    """A wrapper runs without the model that it was learned with, which is slow to import."""
    if site.method == "full":
        from openceres.extract.learned import Learned, WrapperExtractor

        return WrapperExtractor(Learned.from_data(model), site.threshold)
    return load_method(site).extractor(model)
