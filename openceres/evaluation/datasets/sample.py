"""A labelled site's sample, for the experiments that step into a method."""

from collections.abc import Mapping, Sequence

from openceres._logs import get_logger
from openceres.evaluation.datasets.detail import LabelledSite
from openceres.extract.method import SamplePage
from openceres.extract.template.clustering import cluster, signature
from openceres.extract.template.sampling import spread
from openceres.page.box import Box
from openceres.page.browser import NoBrowserError, RenderError
from openceres.page.document import Page
from openceres.page.render import Renderer
from openceres.pipeline.methods import TRAITS
from openceres.site.settings import MethodName

_log = get_logger(__name__)


def rendered_sample(site: LabelledSite, method: MethodName = "paper") -> list[SamplePage]:
    """As many pages as the method learns from and renders in a run, the labelled ones first."""
    traits = TRAITS[method]
    names = sorted(spread(site.page_names), key=lambda name: name not in site.gold.pages)
    pages = [site.page(name) for name in sorted(names[: traits.sample_pages])]
    signatures = [signature(page) for page in pages]
    templates = cluster(signatures)
    boxes = _render([page for page in pages if page.name in names[: traits.rendered_pages]])
    return [
        SamplePage(page, templates.nearest(found) or 0, boxes.get(page.name))
        for page, found in zip(pages, signatures, strict=True)
    ]


def _render(pages: Sequence[Page]) -> dict[str, Mapping[int, Box]]:
    boxes: dict[str, Mapping[int, Box]] = {}
    try:
        with Renderer() as renderer:
            for page in pages:
                try:
                    boxes[page.name] = renderer.boxes(page)
                except RenderError as error:
                    _log.warning("The layout of %s is estimated from its DOM. %s", page.name, error)
    except NoBrowserError as error:
        _log.warning("%s Going on with the DOM alone.", error)
    return boxes
