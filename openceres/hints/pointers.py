"""How a site file points at a field or at the subject."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from openceres.errors import InputError

# Stands for the subject among the names of fields, none of which is blank.
SUBJECT = ""


class Pointer(BaseModel):
    """`examples` has the value as shown, by page. A list of values asks for all of their kind on each page.

    `rows` has the cells of one row, by page. It asks for all the rows like it, as records.
    `label` asks for what that text labels. `split` says whether that is several values, if the markup should not.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    examples: dict[str, str | tuple[str, ...]] = {}
    rows: dict[str, dict[str, str]] = {}
    label: str | None = None
    split: bool | None = None
    css: str | None = None
    xpath: str | None = None
    attribute: str | None = None

    @property
    def selector(self) -> str | None:
        return self.css or self.xpath

    def compile(self) -> Callable[[Any], Any]:
        # Site files are read whenever Airflow parses its DAGs, and most have no selector.
        from lxml import cssselect, etree

        try:
            if self.css:
                return cssselect.CSSSelector(self.css, translator="html")
            compiled = etree.XPath(self.xpath or "")
            compiled(etree.Element("html"))
        except (cssselect.SelectorError, etree.XPathError) as error:
            raise ValueError(f"not a valid {'CSS selector' if self.css else 'XPath'}: {error}") from None
        return compiled

    @field_validator("examples")
    @classmethod
    def _no_blank_values(cls, examples: dict[str, str | tuple[str, ...]]) -> dict[str, str | tuple[str, ...]]:
        for page, shown in examples.items():
            if not shown or not all(value.strip() for value in values_of(shown)):
                raise ValueError(f"{page} needs the value that it shows")
        return examples

    @field_validator("rows")
    @classmethod
    def _one_row(cls, rows: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        texts = [text for cells in rows.values() for cell in cells.items() for text in cell]
        if rows and (len(rows) > 1 or len(texts) < 4 or not all(map(str.strip, texts))):
            raise ValueError("give one row of two cells or more, such as {rows: {PAGE: {Size: M, Price: $46}}}")
        return rows

    @model_validator(mode="after")
    def _points_one_way(self) -> "Pointer":
        if sum(map(bool, (self.examples, self.rows, self.label, self.css, self.xpath))) != 1:
            raise ValueError("give one of examples, rows, label, css and xpath, such as {examples: {PAGE: VALUE}}")
        if self.split is not None and not self.label:
            raise ValueError("split goes with label. With examples, a list asks for several values")
        if self.selector:
            self.compile()
        return self


def make_pointer(**given: object) -> Pointer:
    try:
        return Pointer.model_validate(given)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def values_of(shown: str | tuple[str, ...]) -> tuple[str, ...]:
    return (shown,) if isinstance(shown, str) else shown


def title_of(name: str) -> str:
    return "The subject" if name == SUBJECT else f'The field "{name}"'
