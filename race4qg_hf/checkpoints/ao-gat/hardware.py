"""Choose where, in what precision and by which library a model runs."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Return bfloat16 where the hardware has it; emulated, it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def large_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`functional.linear`, by oneDNN and not MKL, whose float32 product is half as fast on AMD's processors."""
    is_float32 = inputs.dtype == weight.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if inputs.is_cpu and is_float32 and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        return functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()
    return functional.linear(inputs, weight, bias)


class LargeLinear(nn.Linear):
    """For layers whose product outweighs the two copies that `large_linear` makes."""

    def forward(self, input: Tensor) -> Tensor:
        return large_linear(input, self.weight, self.bias)
