"""The `crawl:` and `login:` blocks of a site file. DAG parsing imports this, so it stays light."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
SECRET_FIELD = re.compile(r"pass|pwd?\b|secret|token|key|\bpin\b|kennwort|senha|contrase|clave|mdp", re.IGNORECASE)
_HARMLESS_HEADERS = frozenset({"accept", "accept-language", "from", "referer"})


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error}); for any text write .*") from None
    return pattern


def _host(entry: str) -> str:
    if not re.fullmatch(r"\*|(?:(?:\*\.)?(?:[\w.-]|[^\0-\x7f\s])+|\[[0-9A-Fa-f:.]+\])(?::\d+)?", entry):
        raise ValueError("write a host, such as cdn.example, *.shop.example or localhost:8080, with no scheme or path")
    return entry.lower()


_Pattern = Annotated[str, AfterValidator(_compiles)]
_Host = Annotated[str, AfterValidator(_host)]


class _Block(BaseModel):
    # A misplaced secret must not come back in the error message.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Secret(_Block):
    """Where a value is kept: an environment variable or an Airflow connection."""

    env: str | None = None
    connection: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _not_written_out(cls, given: object) -> object:
        if isinstance(given, str):
            raise ValueError("secrets stay out of site files: write {env: VARIABLE} or {connection: ID}")
        return given

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if bool(self.env) == bool(self.connection):
            raise ValueError("give either env or connection")
        return self


class CrawlSettings(_Block):
    include: list[_Pattern] = []
    exclude: list[_Pattern] = []
    hosts: list[_Host] = []
    allow_hosts: list[_Host] = []
    follow_links: bool | None = None
    drop_parameters: list[str] = []
    max_pages: int | None = Field(None, ge=1)
    max_depth: int = Field(100, ge=0)
    max_repeats: int = Field(50, ge=1)
    delay: float | None = Field(None, ge=0)
    concurrency: int | None = Field(None, ge=1, le=64)
    timeout: float = Field(30, gt=0)
    retries: int = Field(2, ge=0, le=10)
    contact: str | None = Field(None, pattern=r"^[ -~]+$")
    javascript: Literal["auto", "always", "never"] = "auto"
    wait_for: str | None = None
    headers: dict[str, Secret | str] = {}
    cookies: Secret | None = None
    proxy: Secret | None = None

    @field_validator("headers")
    @classmethod
    def _headers_hold_no_secret(cls, headers: dict[str, Secret | str]) -> dict[str, Secret | str]:
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name):
                raise ValueError("a header's name has only letters, digits and hyphens")
            if name.lower() == "user-agent":
                raise ValueError("the user agent always names OpenCeres; add your address to it with `contact`")
            if isinstance(value, str) and name.lower() not in _HARMLESS_HEADERS:
                raise ValueError(f"{name} may be secret: write {{env: VARIABLE}} or {{connection: ID}}")
        return headers


class LoginSettings(_Block):
    """`fields` go by the name or the id that they have in the form."""

    url: str
    fields: dict[str, Secret | str] = Field(min_length=1)

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        if not re.fullmatch(r"(?i)https?://[^/@\s]+(?:/\S*)?", url.strip()):
            raise ValueError("write the address of the login page, from https:// on, and with no password in it")
        return url.strip()

    @field_validator("fields", mode="before")
    @classmethod
    def _no_secret_written_out(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        plain = {name: str(value) for name, value in fields.items() if isinstance(value, str | int | float)}
        if secret := next(filter(SECRET_FIELD.search, map(str, plain)), None):
            raise ValueError(f"{secret} is secret: write {{env: VARIABLE}} or {{connection: ID}}")
        return fields | plain


def connection_ids(crawl: CrawlSettings, login: LoginSettings | None) -> list[str]:
    """The Airflow connections that the crawl expects as `AIRFLOW_CONN_<ID>` in its environment."""
    secrets = (*crawl.headers.values(), crawl.cookies, crawl.proxy, *(login.fields.values() if login else ()))
    return sorted({secret.connection for secret in secrets if isinstance(secret, Secret) and secret.connection})
