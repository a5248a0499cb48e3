"""Random changes to training views that leave an object's class as it is."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

VIEWS, STRETCH, SHIFT = 3, 0.15, 0.06  # the last two as shares of the size and of half the side


def vary_views(views: Tensor) -> Tensor:
    """(B, V, C, H, W) views to a few of each object's, mirrored, stretched and shifted at random.

    The kept views are evenly spread, and an object's are all changed alike. A step on 3 views of
    12 costs a quarter as much, so four times as many steps fit in the same time.
    """
    count, each = views.shape[:2]
    few = min(VIEWS, each)
    chosen = (torch.randint(each, (count, 1)) + torch.arange(few) * each // few) % each
    images = views[torch.arange(count)[:, None], chosen].flatten(1, 2).float()

    scale = torch.empty(count, 2).uniform_(1 - STRETCH, 1 + STRETCH)
    scale[torch.rand(count) < 0.5, 0] *= -1
    shift = torch.empty(count, 2, 1).uniform_(-SHIFT, SHIFT)
    warps = torch.cat([scale.diag_embed(), shift], dim=2).to(views.device)
    grid = affine_grid(warps, list(images.shape), align_corners=False)
    # The same as padding_mode="border", which Apple's MPS may lack.
    edge = 1 - 1 / grid.new_tensor([images.shape[-1], images.shape[-2]])
    varied = grid_sample(images, grid.clamp(-edge, edge), align_corners=False)
    return varied.round().to(views.dtype).unflatten(1, (few, -1))


def flip_views(views: Tensor) -> Tensor:
    """(B, V, C, H, W) views, each mirrored left to right, and top to bottom, half of the time."""
    for axis in (-1, -2):
        is_flipped = torch.rand(*views.shape[:2], 1, 1, 1, device=views.device) < 0.5
        views = torch.where(is_flipped, views.flip(axis), views)
    return views
