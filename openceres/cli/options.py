"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class KindChoice(StrEnum):
    AUTO = "auto"
    DETAIL = "detail"
    LIST = "list"


class MethodChoice(StrEnum):
    FULL = "full"
    PAPER = "paper"
    CERES = "ceres"
    COLON = "colon"


SOURCE_HELP = "A URL, a file of URLs, a folder of saved pages, one page, a zip or tar, or WARC, WACZ or HAR files."

HomeOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Holds the sites and the KB. Default: $OPENCERES_HOME or .openceres.")
]
SiteOption = Annotated[str, typer.Option(metavar="NAME", help="The site's name.")]
SeedsOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Known facts: subject, predicate, object.")]
KindOption = Annotated[KindChoice | None, typer.Option(help="Which pages to extract from. Default: auto.")]
MethodOption = Annotated[MethodChoice | None, typer.Option(help="How detail pages are learned. Default: full.")]
