"""The `entities:` section of a site file: things that are the same, or are not, whatever the evidence says."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Member(BaseModel):
    """A page's topic or, with `item`, the item of that name on it. A plain text names a page of the site itself."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    page: str = Field(min_length=1)
    site: str | None = None
    item: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _page_alone(cls, given: object) -> object:
        return {"page": given} if isinstance(given, str | int) else given


_Group = Annotated[tuple[Member, ...], Field(min_length=2)]


class EntityRules(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    same: tuple[_Group, ...] = ()
    different: tuple[_Group, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _one_group_alone(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {key: [groups] if _is_one_group(groups) else groups or () for key, groups in given.items()}

    @model_validator(mode="after")
    def _no_contradiction(self) -> "EntityRules":
        for same in self.same:
            for different in self.different:
                if len(both := sorted(member.page for member in set(same) & set(different))) > 1:
                    raise ValueError(f"{both[0]} and {both[1]} are under both `same` and `different`")
        return self


def _is_one_group(groups: object) -> bool:
    return isinstance(groups, list) and bool(groups) and not any(isinstance(entry, list | tuple) for entry in groups)
