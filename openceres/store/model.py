"""A site's detail model as it is stored: the method's own data, and what tells whether it still fits."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from openceres.errors import InputError

MODEL_FORMAT = 3


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class StoredModel:
    """`data` is None where the sample held nothing to learn.

    `inputs` is a fingerprint of the seeds and learning settings. `odd_labels` are unfamiliar to the model although it
    was learned with them in view, so they call for no relearning. `misfits` are the pages that it has not fitted
    since, while they are too few to learn from. A `superseded` model has lost its data, as its extractor is gone.
    """

    id: str
    inputs: str
    site_pages: int
    templates: dict[str, Any]
    odd_labels: list[str]
    data: dict[str, Any] | None
    misfits: list[str] = field(default_factory=list)
    superseded: bool = False

    def to_json(self) -> str:
        return json.dumps({"format": MODEL_FORMAT, **asdict(self)})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        fields = json.loads(text)
        if (found := fields.pop("format")) > MODEL_FORMAT:
            raise InputError(
                f"The site's model has format {found}, and this OpenCeres reads up to {MODEL_FORMAT}. Upgrade it."
            )
        return cls(**fields)
