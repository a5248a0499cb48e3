import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import need_library


@pytest.fixture(scope="module", autouse=True)
def _torch():
    need_library("torch")


@given(st.integers(1, 5), st.integers(1, 24), st.integers(0, 1000))
def test_each_object_keeps_distinct_views_of_its_own(count, each, seed):
    import torch

    from scenelab.augmentation import VIEWS, vary_views

    torch.manual_seed(seed)
    shades = torch.arange(count * each, dtype=torch.uint8).view(count, each, 1, 1, 1)
    varied = vary_views(shades.expand(-1, -1, 3, 8, 8))
    assert (varied.shape, varied.dtype) == ((count, min(each, VIEWS), 3, 8, 8), torch.uint8)
    for number, views in enumerate(varied):
        assert (views.unique() // each).tolist() == [number] * min(each, VIEWS)


def test_mirrors_whole_objects_and_never_turns_them_over():
    import torch

    from scenelab.augmentation import vary_views

    torch.manual_seed(0)
    views = torch.zeros(200, 12, 3, 16, 16, dtype=torch.uint8)
    views[..., :8, :8] = 255
    varied = vary_views(views)
    assert (varied == varied[:, :1]).all()
    assert not varied[..., 11:, :].any()
    assert 0.35 < (varied[:, 0, 0, 2, 2] > 0).float().mean() < 0.65
