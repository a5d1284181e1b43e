"""The Muon optimizer. torch's own works in 16 bits, which most processors can only emulate, and slowly."""

from collections.abc import Sequence

import torch
from torch import Tensor

_MOMENTUM = 0.95
# Five rounds of this polynomial bring every singular value near 1.
_ROUNDS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.775, 2.0315
# This makes a step as large as one of AdamW.
_SCALE = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in group["params"]:
            speed = self.state[matrix].setdefault("speed", torch.zeros_like(matrix))
            direction = _orthogonal(matrix.grad.lerp(speed.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["decay"])
            matrix.sub_(direction, alpha=group["lr"] * _SCALE * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (torch.linalg.norm(matrix) + 1e-7)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        matrix = _LINEAR * matrix + (_CUBIC * square + _QUINTIC * square @ square) @ matrix
    return matrix
