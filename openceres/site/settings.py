"""A site's settings."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_serializer, model_validator

from openceres.crawl.settings import CrawlSettings, LoginSettings, Secret
from openceres.hints.lists import ListSettings
from openceres.hints.pointers import SUBJECT, Pointer
from openceres.site.entities import EntityRules
from openceres.site.expect import Expected
from openceres.site.gate_limits import GateLimits
from openceres.site.page_types import PageTypeRules

Kind = Literal["auto", "detail", "list"]
Holder = Literal["topic", "records", "items"]
MethodName = Literal["full", "paper", "ceres", "colon"]

_PRESET = re.compile(r"nightly|@(once|hourly|daily|weekly|monthly|quarterly|yearly)")
_CRON_PART = re.compile(r"[\w*/,#?-]+")


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FactRule(_Section):
    """It concerns the facts that meet all that is given. An empty `section` means those under no heading."""

    label: str | None = None
    section: str | None = None
    of: Holder | None = None
    page_type: str | None = None

    @model_serializer
    def _as_written(self) -> Any:
        given = {key: text for key, text in self if text is not None}
        return self.label if given.keys() == {"label"} else given


class DropRule(FactRule):
    """`value` is the whole value, or a regular expression for it."""

    value: str | None = None

    @property
    def is_plain(self) -> bool:
        return self.section is None and not (self.value or self.of or self.page_type)

    @model_validator(mode="before")
    @classmethod
    def _from_a_label(cls, given: object) -> object:
        return given if isinstance(given, dict | DropRule) else {"label": given}

    @model_validator(mode="after")
    def _can_match(self) -> "DropRule":
        if self.label is None and not (self.section or self.value or self.of):
            raise ValueError("give a label, a section or a value")
        try:
            re.compile(self.value or "")
        except re.error as error:
            raise ValueError(f"value is no regular expression ({error}). Put \\ before a bracket or a *") from None
        return self


class NameRule(FactRule):
    """For one of several fields that share a label."""

    name: str | None = None
    relation: str | None = None

    @model_validator(mode="after")
    def _names_a_label(self) -> "NameRule":
        if not self.label or not any(text and text.strip() for text in (self.name, self.relation)):
            raise ValueError("give a label, and a name or a relation")
        return self


class PredicateRules(_Section):
    """The operator's last word. Labels match whatever their case, spacing and punctuation."""

    drop: tuple[DropRule, ...] = ()
    rename: dict[str, str] = {}
    relations: dict[str, str] = {}
    names: tuple[NameRule, ...] = ()

    @field_validator("rename", "relations")
    @classmethod
    def _no_blank_names(cls, names: dict[str, str]) -> dict[str, str]:
        if blank := [label for label, name in names.items() if not name.strip()]:
            raise ValueError(f"{blank[0]!r} needs a name")
        return names


class ExtractSwitches(_Section):
    """What is published besides labelled facts and round-ups."""

    markup: bool = True
    bare_values: bool = True
    records: bool = True
    listings: bool = True


class Notifier(_Section):
    """An Airflow notifier's class, by its dotted path, and its keyword arguments."""

    notifier: str = Field(pattern=r"^\w+(\.\w+)+$")
    options: dict[str, Any] = {}


class Reviewer(_Section):
    """A server with OpenAI's chat API. `url` is the address before /chat/completions."""

    url: str
    model: str = Field(min_length=1)
    key: Secret | None = None

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        if not re.fullmatch(r"(?i)https?://[^/@\s]+(?:/[^\s?#]*)?", url.strip()):
            raise ValueError("write the API's address, such as http://127.0.0.1:11434/v1, and put its secret under key")
        return url.strip().rstrip("/").removesuffix("/chat/completions")


class Site(_Section):
    name: str
    source: str = Field(min_length=1)
    seeds: str | None = None
    kind: Kind = "auto"
    method: MethodName = "full"

    threshold: float = Field(default=0.5, ge=0, le=1)
    fields: dict[str, Pointer] = {}
    subject: Pointer | None = None
    predicates: PredicateRules = PredicateRules()
    reviewer: Reviewer | None = None
    page_types: PageTypeRules = PageTypeRules()
    extract: ExtractSwitches = ExtractSwitches()
    lexicon: dict[str, tuple[str, ...]] = {}
    embedding_model: str | None = None
    kb_seeds: bool = True
    render: bool = True
    browser: str | None = None

    crawl: CrawlSettings = CrawlSettings.model_validate({})
    login: LoginSettings | None = None
    lists: ListSettings = ListSettings.model_validate({})
    gates: GateLimits = GateLimits()
    expect: dict[str, Expected] = {}
    key: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    entities: EntityRules = EntityRules()
    keep_runs: int = Field(default=30, ge=2)

    schedule: str | None = "nightly"
    retries: int = Field(default=3, ge=0)
    time_limit_minutes: int = Field(default=360, ge=1)
    notify: tuple[Notifier, ...] = ()

    @property
    def is_live(self) -> bool:
        return is_url(self.source)

    @property
    def approach(self) -> str:
        """Runs that differ in this are not compared with each other."""
        return "list" if self.kind == "list" else f"{self.kind} {self.method}"

    @property
    def pointers(self) -> dict[str, Pointer]:
        return self.fields | ({SUBJECT: self.subject} if self.subject else {})

    @field_validator("fields")
    @classmethod
    def _named(cls, fields: dict[str, Pointer]) -> dict[str, Pointer]:
        if not all(name.strip() for name in fields):
            raise ValueError("every field needs a name")
        return fields

    @field_validator("subject")
    @classmethod
    def _one_text(cls, subject: Pointer | None) -> Pointer | None:
        if subject and (subject.rows or subject.label):
            raise ValueError("a subject is one text, so give examples, css or xpath")
        return subject

    @property
    def linking(self) -> dict[str, Any]:
        """What a version takes along, so that any home links its facts alike."""
        return {"key": list(self.key), **self.entities.model_dump(mode="json")}

    @field_validator("key", mode="before")
    @classmethod
    def _one_predicate_alone(cls, key: object) -> object:
        return [key] if isinstance(key, str) else key

    @field_validator("kind", "method", mode="before")
    @classmethod
    def _any_case(cls, choice: object) -> object:
        return choice.lower() if isinstance(choice, str) else choice

    @field_validator("schedule")
    @classmethod
    def _known_schedule(cls, schedule: str | None) -> str | None:
        if schedule is None or schedule.lower() in ("none", "manual"):
            return None
        parts = schedule.split()
        if _PRESET.fullmatch(schedule) or (len(parts) == 5 and all(map(_CRON_PART.fullmatch, parts))):
            return schedule
        raise ValueError("use nightly, manual, a preset such as @weekly, or a cron line such as '30 2 * * *'")

    @model_validator(mode="after")
    def _seeds_where_the_method_needs_them(self) -> "Site":
        if self.method in ("paper", "ceres") and self.kind != "list" and not self.seeds:
            raise ValueError(f"the method {self.method} learns from seeds, so give `seeds` (--seeds) or use `full`")
        return self


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def public_source(source: str) -> str:
    """The source without the user name and password that a URL may hold."""
    return re.sub(r"(?<=://)[^/]*@", "", source, count=1) if is_url(source) else source
