"""`tables/NAME.yaml`: the columns that a user wants from any number of sites."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator, model_validator

from openceres.errors import InputError
from openceres.site.home import Home
from openceres.site.mistakes import explain, read_settings, suggest, yaml_files
from openceres.site.page_types import type_key
from openceres.site.yaml_text import line_of

ColumnType = Literal["text", "list", "number", "money", "quantity", "date", "boolean", "url"]
KEY_COLUMNS = ("site", "page", "entity")
MOST_COLUMNS = 500

_Shown = Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$")]
_Text = Annotated[_Shown, Field(min_length=1)]
_CONFIG = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)
_NAME = re.compile(r"\w[\w-]{0,99}")
_Amount = Annotated[float, Field(allow_inf_nan=False)]
_DEFAULTS: dict[str, Any] = {"text": _Shown, "url": _Shown, "list": list[_Shown], "date": date, "boolean": bool}


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str | int) else given


class Column(BaseModel):
    """`sources` name the fields that fill it, the preferred one first."""

    model_config = _CONFIG

    type: ColumnType = "text"
    sources: tuple[_Text, ...] = Field((), alias="from")
    unit: _Text | None = None
    default: Any = None

    _one_source_alone = field_validator("sources", mode="before")(_as_list)

    @model_validator(mode="before")
    @classmethod
    def _type_alone(cls, given: object) -> object:
        settings = given if isinstance(given, dict) else {"type": given}
        return {key: value for key, value in settings.items() if value is not None}

    @field_validator("type", mode="before")
    @classmethod
    def _known_type(cls, given: object) -> str:
        if (name := str(given).strip().lower()) not in get_args(ColumnType):
            raise ValueError(f"choose among {', '.join(get_args(ColumnType))}.{suggest(name, get_args(ColumnType))}")
        return name

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        if self.unit and self.type != "quantity":
            raise ValueError("only a quantity has a unit, so write {type: quantity, unit: ...}")
        try:
            _ = self.typed_default
        except ValidationError:
            raise ValueError(f"the default is no {self.type}") from None
        return self

    @property
    def typed_default(self) -> Any:
        if self.default is None:
            return None
        reader = TypeAdapter(_DEFAULTS.get(self.type, _Amount), config=ConfigDict(coerce_numbers_to_str=True))
        return reader.validate_python(self.default)

    def companion(self, name: str) -> str | None:
        """The column that follows this one with its currency or unit."""
        suffix = "currency" if self.type == "money" else "unit" if self.type == "quantity" and not self.unit else None
        return suffix and f"{name}_{suffix}"


class Table(BaseModel):
    """No `sites` stand for all. With `rows` of records, `section` is the heading that they stand under."""

    model_config = _CONFIG

    sites: tuple[_Text, ...] = ()
    page_types: tuple[_Text, ...] = ()
    rows: Literal["things", "entities", "variants"] | dict[Literal["records"], _Text] = "things"
    columns: dict[_Text, Column] = Field(min_length=1, max_length=MOST_COLUMNS)

    _one_site_alone = field_validator("sites", "page_types", mode="before")(_as_list)

    @field_validator("rows", mode="wrap")
    @classmethod
    def _known_rows(cls, given: object, validate: Any) -> object:
        try:
            return validate(given.lower() if isinstance(given, str) else given)
        except ValidationError:
            raise ValueError("write things, entities, variants or {records: SECTION}") from None

    @field_validator("columns", mode="before")
    @classmethod
    def _names_with_types(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise ValueError("write each column on a line of its own, without a dash, as in `price: money`")
        return given

    @field_validator("columns")
    @classmethod
    def _distinct_names(cls, columns: dict[str, Column]) -> dict[str, Column]:
        taken = set(KEY_COLUMNS)
        for name, column in columns.items():
            for own in filter(None, (name, column.companion(name))):
                if own.casefold() in taken:
                    raise ValueError(f"the table has a column {own} already, so remove or rename this one")
                taken.add(own.casefold())
        return columns

    @property
    def row_kind(self) -> str:
        return self.rows if isinstance(self.rows, str) else "records"

    @property
    def section(self) -> str | None:
        return self.rows["records"] if isinstance(self.rows, dict) else "variants" if self.rows == "variants" else None

    def takes(self, site: str, page_type: str | None = None) -> bool:
        is_of_type = not self.page_types or not page_type or type_key(page_type) in map(type_key, self.page_types)
        return is_of_type and (not self.sites or site in self.sites)


def table_path(home: Home, name: str) -> Path:
    return home.tables_dir / f"{name}.yaml"


def load_table(home: Home, name: str) -> Table:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a table. Use up to 100 letters, digits, '_' and '-'.")
    files = {path.stem: path for path in yaml_files(home.tables_dir)[::-1]}
    if name not in files:
        raise InputError(
            f"There is no table {name}.{suggest(name, list(files))} "
            f"Write its columns in {table_path(home, name)}, as in `columns: {{name: text, price: money}}`."
        )
    if twins := [other for other in files if other < name and other.casefold() == name.casefold()]:
        raise InputError(f"{files[name]}: SQL cannot tell its name from {twins[0]}, so rename the file.")
    path, settings = files[name], read_settings(files[name], "columns")
    try:
        return Table.model_validate({key: value for key, value in settings.items() if value is not None})
    except ValidationError as error:
        lines = (f"{place_in(path, *own['loc'])}: {explain(own, Table)}" for own in error.errors())
        raise InputError("\n".join(lines)) from None


def load_tables(home: Home) -> tuple[dict[str, Table], dict[str, InputError]]:
    """The sound tables, and what is wrong with each of the others."""
    tables, broken = {}, {}
    for path in yaml_files(home.tables_dir):
        try:
            tables[path.stem] = load_table(home, path.stem)
        except InputError as error:
            broken[path.stem] = error
    return tables, broken


def place_in(path: Path, *keys: int | str) -> str:
    return f"{path}, line {line_of(path.read_bytes(), keys)}"
