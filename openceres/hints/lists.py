"""The `lists:` block of a site file."""

from __future__ import annotations

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator


class Selectors(BaseModel):
    """CSS selectors. Each one given replaces the model for its attribute."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    product_name: str | None = None
    review_text: str | None = None
    purchase_link: str | None = None

    @field_validator("*")
    @classmethod
    def _compiles(cls, selector: str | None) -> str | None:
        if selector is not None:
            from cssselect import HTMLTranslator, SelectorError

            try:
                HTMLTranslator().css_to_xpath(selector)
            except SelectorError as error:
                raise ValueError(f"{selector!r} is not a CSS selector that can be used: {error}") from error
            if "|" in "".join(selector.replace("|=", "").replace("'", '"').split('"')[::2]):
                raise ValueError(f"{selector!r} names an XML namespace, and HTML pages have none")
        return selector


class ListSettings(BaseModel):
    """`model` is a file from `openceres lists train`, and `markuplm` a folder from `openceres lists train-markuplm`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    selectors: Selectors = Selectors()
    model: Path | None = None
    markuplm: Path | None = None

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if self.model and self.markuplm:
            raise ValueError("`model` and `markuplm` each choose the extractor: keep one of them")
        if self.markuplm and self.selectors.product_name:
            raise ValueError("`markuplm` and a `product_name` selector each find the items: keep one of them")
        return self

    def relative_to(self, folder: Path) -> ListSettings:
        """A copy whose relative paths start at `folder`."""
        paths = {"model": self.model, "markuplm": self.markuplm}
        return self.model_copy(update={key: folder / path.expanduser() for key, path in paths.items() if path})
