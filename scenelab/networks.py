"""Pretrained networks, and where to run them."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch

from scenelab.errors import ScenelabError
from scenelab.images import IMAGENET_MEAN, IMAGENET_STD

RESNET_18, RESNET_34 = "resnet18.tv_in1k", "resnet34.tv_in1k"
DINO_V2 = "vit_small_patch14_dinov2.lvd142m"
_LONGEST_WAIT_SECONDS = 24 * 3600


def pretrained(name: str, *, with_weights: bool = True, **options: Any) -> torch.nn.Module:
    """A timm network without its classifier: (N, 3, H, W) images in, (N, D) features out.

    Its weights are downloaded from the Hugging Face hub on first use, and kept in the hub's cache.
    """
    import timm
    from huggingface_hub import constants

    # A mirror's set-up may ask for a wait of years, which overflows in the hub's HTTP client.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)

    try:
        return timm.create_model(name, pretrained=with_weights, num_classes=0, **options)
    except (OSError, RuntimeError) as error:
        raise ScenelabError(
            f"The weights of {name} are neither in the cache nor to be had from the model hub. "
            "Connect to the internet once, or set HF_HOME to a copy of a cache that has them. "
            f"({type(error).__name__})"
        ) from error


def best_device() -> torch.device:
    """CUDA or Apple's MPS where there is one, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def _processor_has_bfloat16() -> bool:
    """False too if PyTorch is held to older instructions, as by ATEN_CPU_CAPABILITY=avx2."""
    from llvmlite.binding import get_host_cpu_features

    uses_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return uses_avx512 and get_host_cpu_features().get("avx512bf16", False)


def _fast_arithmetic(device: torch.device) -> AbstractContextManager[Any]:
    """Compute in bfloat16 inside this block, on hardware where that is faster."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and _processor_has_bfloat16()
    return torch.autocast(device.type, torch.bfloat16) if native else nullcontext()


class DinoV2(torch.nn.Module):
    """A pretrained DINOv2-small: (N, 3, side, side) standardised images in, (N, 384) features out.

    `side` is a multiple of 14.
    """

    def __init__(self, side: int = 224) -> None:
        super().__init__()
        self.network: Any = pretrained(DINO_V2, img_size=side)
        for block in self.network.blocks:
            block.attn.fused_attn = False  # five times as slow in bfloat16 on OpenBLAS

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        with _fast_arithmetic(images.device):
            tokens = self.network.forward_features(images).float()
        # The mean of the squares' outputs validates better than the class token, which is first.
        return tokens[:, 1:].mean(dim=1)


class ViewBackbone(torch.nn.Module):
    """A pretrained ResNet-34: (N, 3, H, W) uint8 images in, (N, 512) float32 features out."""

    channels, feature_size = 3, 512

    def __init__(self, *, with_weights: bool = True) -> None:
        super().__init__()
        self.network = pretrained(RESNET_34, with_weights=with_weights)
        self.network.to(memory_format=torch.channels_last)
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN)[:, None, None])
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_STD)[:, None, None])

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        pixels = images.contiguous(memory_format=torch.channels_last).float()
        with _fast_arithmetic(images.device):
            return self.network((pixels - self.mean) / self.std).float()


class ShapeBackbone(torch.nn.Module):
    """Most of a pretrained ResNet-18, for drawings: (N, 1, H, W) uint8 in, (N, 256) features out.

    Its last stage is left out, which halves the time of training on small views. The first layers,
    which find edges, do not learn: that spares their backward pass. A white background becomes
    black, like the padding around it.
    """

    channels, feature_size = 1, 256

    def __init__(self, *, with_weights: bool = True) -> None:
        super().__init__()
        self.network: Any = pretrained(RESNET_18, with_weights=with_weights, in_chans=1)
        self.network.layer4 = torch.nn.Identity()
        self.network.to(memory_format=torch.channels_last)
        for layer in (self.network.conv1, self.network.bn1, self.network.layer1):
            layer.requires_grad_(False)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        pixels = (1 - images / 255 - IMAGENET_MEAN.mean()) / IMAGENET_STD.mean()
        with _fast_arithmetic(images.device):
            return self.network(pixels).float()
