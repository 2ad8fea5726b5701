"""Linear layers that multiply in 8-bit integers.

torch's own dynamic quantisation has one scale for a whole batch, so a text's vector would depend on its companions.
Here each token has a scale of its own.
"""

from typing import Any

import torch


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
        self.integers, self.scales = _rounded(exact.weight.detach())
        self.bias = exact.bias.detach()

    def forward(self, tokens: Any) -> Any:
        integers, scales = _rounded(tokens.reshape(-1, tokens.shape[-1]))
        sums = torch._int_mm(integers, self.integers.T).float().mul_(scales)
        return torch.addcmul(self.bias, sums, self.scales.T, out=sums).unflatten(0, tokens.shape[:-1])


def _rounded(rows: Any) -> tuple[Any, Any]:
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-12) / 127
    return (rows / scales).round_().to(torch.int8), scales
