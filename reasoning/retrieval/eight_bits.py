"""Linear layers that multiply in 8-bit integers.

torch's own dynamic quantisation has one scale for a whole batch, so a text's vector would depend on its companions.
Here each token has a scale of its own.
"""

from typing import Any

import torch

from reasoning.hardware import has_vnni


def in_eight_bits(module: Any) -> None:
    """Replace every linear layer under `module`. It can no longer be trained."""
    for name, child in module.named_children():
        if isinstance(child, torch.nn.Linear):
            setattr(module, name, _Linear(child))
        else:
            in_eight_bits(child)


class _Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, exact: Any) -> None:
        super().__init__()
        self.product = _VnniProduct(exact.weight.detach()) if has_vnni() else _Avx2Product(exact.weight.detach())
        self.bias = exact.bias.detach()

    def forward(self, tokens: Any) -> Any:
        integers, scales = _rounded(tokens.reshape(-1, tokens.shape[-1]))
        sums = self.product(integers)
        return torch.addcmul(self.bias, sums, scales, out=sums).unflatten(0, tokens.shape[:-1])


class _VnniProduct:
    def __init__(self, weights: Any) -> None:
        self.integers, self.scales = _rounded(weights)

    def __call__(self, tokens: Any) -> Any:
        return torch._int_mm(tokens, self.integers.T).float().mul_(self.scales.T)


class _Avx2Product:
    """AVX2 adds each two products in 16 bits, so the weights give up a bit. It takes tokens as unsigned bytes."""

    def __init__(self, weights: Any) -> None:
        integers, scales = _rounded(weights, largest=63)
        zeros = torch.zeros(len(scales), dtype=torch.long)
        self.weights = torch.ops.onednn.qlinear_prepack(integers, None), scales.flatten(), zeros

    def __call__(self, tokens: Any) -> Any:
        shifted = tokens.view(torch.uint8) ^ 128, 1.0, 128  # with its scale and its zero
        as_floats: Any = None, 1.0, 0, torch.float32, "none", [], ""  # no bias, rounding or activation
        return torch.ops.onednn.qlinear_pointwise(*shifted, *self.weights, *as_floats)


def _rounded(rows: Any, largest: int = 127) -> tuple[Any, Any]:
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-12) / largest
    return (rows / scales).round_().to(torch.int8), scales
