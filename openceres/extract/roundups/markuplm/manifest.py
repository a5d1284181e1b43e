"""What a trained extractor's folder says of itself."""

from typing import Literal

from pydantic import BaseModel

MANIFEST = "openceres.json"


class Manifest(BaseModel):
    """`digest` is of the weights. `epoch` is the one that was kept, for its `development_f1`."""

    format: Literal[1] = 1
    digest: str
    epoch: int
    development_f1: float
