"""The `expect:` section of a site file: what the operator knows of a predicate's values."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Expected(BaseModel):
    """`fill` is the least share of things that have the predicate. `mostly` of its values must meet the other keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    fill: float | None = Field(default=None, ge=0, le=1)
    type: Literal["number", "date", "text"] | None = None
    min: float | None = None
    max: float | None = None
    mostly: float = Field(default=1, gt=0, le=1)

    @model_validator(mode="after")
    def _can_be_met(self) -> "Expected":
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        if self.type in ("date", "text") and (self.min, self.max) != (None, None):
            raise ValueError(f"min and max bound numbers, so they cannot go with type: {self.type}")
        return self
