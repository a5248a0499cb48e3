"""The assignment's functions, in one module a notebook. There is nothing to edit in this file.

A module is imported only when one of its functions is wanted, so that a mistake in one module
leaves the others working.
"""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "get_tiny_images": "tiny_images",
    "nearest_neighbor_classify": "tiny_images",
    "image_gradients": "bag_of_words",
    "orientation_bins": "bag_of_words",
    "cell_sums": "bag_of_words",
    "normalise_and_clip": "bag_of_words",
    "sift_descriptor": "bag_of_words",
    "seed_centres": "bag_of_words",
    "assign_points": "bag_of_words",
    "update_centres": "bag_of_words",
    "fit_kmeans": "bag_of_words",
    "build_vocabulary": "bag_of_words",
    "get_bags_of_sifts": "bag_of_words",
    "hinge_loss": "bag_of_words",
    "hinge_gradient": "bag_of_words",
    "numerical_gradient": "bag_of_words",
    "train_svm": "bag_of_words",
    "linear_classify": "bag_of_words",
    "svm_classify": "bag_of_words",
    "cross_validate": "better_bags",
    "select_and_test": "better_bags",
    "spatial_pyramid": "better_bags",
    "kernel_codebook": "better_bags",
    "gabor_filters": "better_bags",
    "gist": "better_bags",
    "append_gist": "better_bags",
    "kernel_matrix": "better_bags",
    "kernel_svm_classify": "better_bags",
    "root_sift": "fisher_and_deep",
    "fit_pca": "fisher_and_deep",
    "fisher_vector": "fisher_and_deep",
    "deep_features": "fisher_and_deep",
    "color_histogram": "multiview_bag",
    "isolate_object": "multiview_bag",
    "on_object": "multiview_bag",
    "bag_of_views": "multiview_bag",
    "weighted_accuracy": "multiview_bag",
    "cost_sensitive_classify": "multiview_bag",
    "view_pool": "mvcnn",
    "MVCNN": "mvcnn",
    "embed_objects": "mvcnn",
    "train_mvcnn": "mvcnn",
    "rank_shapes": "mvcnn",
    "mean_average_precision": "mvcnn",
    "classify_scenes": "challenge",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
