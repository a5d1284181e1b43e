"""How MarkupLM is trained. The defaults are the paper's, except the length of the warm-up, which it does not give."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    checkpoint: str = "microsoft/markuplm-base"
    epochs: int = 10
    batch_size: int = 256
    learning_rate: float = 2e-5
    warm_up: float = 0.1
    seed: int = 0
