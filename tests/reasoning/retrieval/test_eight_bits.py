import pytest
import torch

from reasoning.hardware import multiplies_bytes
from reasoning.retrieval import eight_bits


@pytest.mark.skipif(not multiplies_bytes(), reason="8-bit layers are for processors with AVX2")
@pytest.mark.parametrize("vnni", [True, False])
def test_each_processor_s_product_is_close_to_the_exact_one(monkeypatch, vnni):
    monkeypatch.setattr(eight_bits, "has_vnni", lambda: vnni)
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(64, 48))
    tokens = torch.randn(3, 8, 64) * torch.logspace(-1, 2, 8)[:, None]
    exact = model(tokens).detach()
    eight_bits.in_eight_bits(model)
    assert 0 < ((model(tokens) - exact).norm(dim=-1) / exact.norm(dim=-1)).max() < 0.02
