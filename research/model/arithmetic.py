"""The network's arithmetic in torch, so that it has gradients."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from openceres.extract.model.network import Arithmetic

_HAS_16_BITS = torch.cpu._is_avx512_bf16_supported()
_FEW_COLUMNS = 20


class _Mixing(torch.autograd.Function):
    """scipy's sparse products are several times as fast as torch's on a CPU."""

    @staticmethod
    def forward(context: Any, mixture: csr_array, rows: Tensor) -> Tensor:
        context.mixture = mixture
        return torch.from_numpy(mixture @ rows.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.mixture.T @ gradients[0].numpy())


class _Product(torch.autograd.Function):
    """In 16 bits it is four times as fast, provided that few shapes occur, since each has its own kernel."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.factors = _padded(rows), weight.bfloat16()
        return torch.mm(*context.factors)[: len(rows)].float()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor]:
        (rows, weight), given = context.factors, _padded(gradients[0])
        of_rows = (given @ weight.T)[: len(gradients[0])].float() if context.needs_input_grad[0] else None
        return of_rows, (rows.T @ given).float()


def _padded(rows: Tensor) -> Tensor:
    step = max(256, 2 ** len(rows).bit_length() // 16)
    padded = torch.empty(-(-len(rows) // step) * step, rows.shape[1], dtype=torch.bfloat16)
    padded[: len(rows)], padded[len(rows) :] = rows, 0
    return padded


class Differentiable(Arithmetic):
    """It makes each weight when the network first asks for it."""

    def __init__(self, dropout: float, seed: int) -> None:
        self.weights: dict[str, Tensor] = {}
        self._dropout = dropout
        # Slices of one long mask cost a fraction of what new random numbers do.
        self._rng = np.random.default_rng(seed)
        self._mask = torch.from_numpy((self._rng.random(2**23) >= dropout).astype(np.float32) / (1 - dropout))

    def linear(self, name: str, rows: Tensor, size: int) -> Tensor:
        if name not in self.weights:
            self.weights[name] = (torch.randn(rows.shape[1], size) * 0.6 / rows.shape[1] ** 0.5).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(size, requires_grad=True)
        if size < _FEW_COLUMNS or not _HAS_16_BITS:
            return torch.addmm(self.weights[f"{name}.bias"], rows, self.weights[name])
        product: Tensor = _Product.apply(rows, self.weights[name])  # type: ignore[no-untyped-call]
        return product + self.weights[f"{name}.bias"]

    def table(self, name: str, length: int, size: int) -> Tensor:
        if name not in self.weights:
            self.weights[name] = (0.03 * torch.randn(length, size)).requires_grad_()
        return self.weights[name]

    def given(self, rows: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(rows).float()

    def known(self, rows: Tensor) -> NDArray[np.float32]:
        return rows.detach().numpy()

    def mixed(self, mixture: csr_array, rows: Tensor) -> Tensor:
        mixed: Tensor = _Mixing.apply(mixture, rows)  # type: ignore[no-untyped-call]
        return mixed

    def joined(self, arrays: Sequence[Tensor], axis: int = 1) -> Tensor:
        return torch.cat(list(arrays), axis)

    def normal(self, rows: Tensor) -> Tensor:
        return functional.layer_norm(rows, rows.shape[1:])

    def rectified(self, rows: Tensor) -> Tensor:
        return rows.relu()

    def squashed(self, rows: Tensor) -> Tensor:
        return rows.tanh()

    def thinned(self, rows: Tensor) -> Tensor:
        start = self._rng.integers(len(self._mask) - rows.numel())
        return rows * self._mask[start : start + rows.numel()].view(rows.shape)
