"""Follow which tensors have been sent to the device, on a computer that has only its processor."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_MARK = "_sent_to_the_device"
_LOSSES = (nn.functional.cross_entropy, nn.functional.nll_loss, Tensor.mul, Tensor.matmul)


def is_on_device(tensor: Tensor) -> bool:
    return getattr(tensor, _MARK, False)


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors(item)


class PretendDevice(TorchFunctionMode):
    """Inside it, `is_on_device` holds for what was sent there, and for what is made from that."""

    def __init__(self) -> None:
        super().__init__()
        self.mixed_in_the_loss = False  # which a real device would refuse

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = function(*args, **kwargs)
        inputs = list(
            _tensors(args[0] if function is Tensor.__getitem__ else [*args, *kwargs.values()])
        )
        is_sent = kwargs.get("device") is not None or (
            function is Tensor.to and any(isinstance(a, str | torch.device) for a in args)
        )
        if is_sent and inputs and result is inputs[0] and not isinstance(result, nn.Parameter):
            result = result[...]  # the original stays where it was
        if function in _LOSSES and any(tensor.requires_grad for tensor in inputs):
            self.mixed_in_the_loss |= len({is_on_device(t) for t in inputs if t.ndim}) > 1
        if is_sent or any(map(is_on_device, inputs)):
            for tensor in _tensors(result):
                setattr(tensor, _MARK, True)
        return result
