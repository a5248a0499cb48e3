from tests.helpers import need_library


def test_weights_load_when_the_hub_is_told_to_wait_for_years(monkeypatch):
    need_library("timm")
    import timm
    from huggingface_hub import constants

    from scenelab.networks import RESNET_34, pretrained

    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(timm, "create_model", lambda *_, **__: constants.HF_HUB_ETAG_TIMEOUT)
    assert 60 < pretrained(RESNET_34) < 2**31 / 1000  # epoll counts milliseconds in 32 bits
