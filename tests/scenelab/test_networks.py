import pytest

from tests.helpers import need_library


def test_weights_load_when_the_hub_is_told_to_wait_for_years(monkeypatch):
    need_library("timm")
    import timm
    from huggingface_hub import constants

    from scenelab.networks import RESNET_34, pretrained

    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(timm, "create_model", lambda *_, **__: constants.HF_HUB_ETAG_TIMEOUT)
    assert 60 < pretrained(RESNET_34) < 2**31 / 1000  # epoll counts milliseconds in 32 bits


@pytest.mark.parametrize(("allowed", "expected"), [("AVX512", True), ("AVX2", False)])
def test_bfloat16_is_off_where_pytorch_may_not_use_it(monkeypatch, allowed, expected):
    need_library("torch")
    from scenelab import networks

    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", lambda: {"avx512bf16": True})
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: allowed)
    assert networks._processor_has_bfloat16.__wrapped__() == expected
