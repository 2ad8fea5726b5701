"""Where, and in what precision, torch models run."""

import torch


def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def fast_dtype() -> torch.dtype:
    """bfloat16 where the processor computes in it; emulated, it is slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def multiplies_bytes() -> bool:
    """Whether torch has a fast product of 8-bit matrices here."""
    return bool(device().type == "cpu" and torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available())


def has_vnni() -> bool:
    """Whether products of bytes are summed in 32 bits from the start, as AVX-512 VNNI does."""
    return bool(torch.cpu._is_vnni_supported())
