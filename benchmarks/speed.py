"""Ours beside each peer, in one run: ``python -m benchmarks.speed [SECTION ...]``.

It needs the scenes, cyvlfeat, and `pip install faiss-cpu kornia`. A ratio is peer time / our time.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from autograder import reference
from benchmarks.measure import best_seconds, python, row
from scenelab.datasets import load_dataset
from scenelab.descriptors import sample_descriptors, sift_grid
from scenelab.distances import chi_squared, sum_of_minima
from scenelab.images import load_image
from scenelab.parallel import map_threads
from scenelab.pipelines import fisher, pyramids
from scenelab.sift import dsift
from scenelab.words import kmeans, nearest_words

Work = Callable[[], Any]


def compare(name: str, ours: Work, peers: dict[str, Work], note: str = "") -> None:
    ours()  # compiles
    own = best_seconds(ours)
    times = {peer: best_seconds(work) for peer, work in peers.items()}
    others = "; ".join(f"{peer} {1e3 * t:,.0f} ms ({t / own:.1f}x)" for peer, t in times.items())
    row(name, f"{1e3 * own:,.1f} ms", others, note)


def _paths(count: int) -> list[str]:
    return load_dataset("scenes").train_paths[:: 1500 // count]


@threadpool_limits.wrap(limits=1)
def sift() -> None:
    import cv2
    import torch
    from cyvlfeat.sift import dsift as vlfeat
    from kornia.feature import DenseSIFTDescriptor

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    images = [load_image(path) for path in _paths(30)]

    def each(describe: Any, **options: Any) -> list[Any]:
        return [describe(image, **options) for image in images]

    def opencv(image: np.ndarray, step: int, size: int, fast: bool) -> Any:
        grid = np.mgrid[
            2 * size : len(image) - size : step, 2 * size : image.shape[1] - size : step
        ]
        points = [cv2.KeyPoint(x, y, size / 1.5) for y, x in grid.reshape(2, -1).T.tolist()]
        return cv2.SIFT.create().compute((255 * image).astype(np.uint8), points)

    def kornia(image: np.ndarray, step: int, size: int, fast: bool) -> Any:
        return DenseSIFTDescriptor(spatial_bin_size=size, stride=step)(
            torch.tensor(image)[None, None]
        )

    for step, size, fast in (
        (10, 6, True),
        (10, 6, False),
        (4, 4, True),
        (4, 4, False),
        (7, 5, True),
    ):
        options = {"step": step, "size": size, "fast": fast}
        ours, theirs = (np.vstack([d for _, d in each(f, **options)]) for f in (dsift, vlfeat))
        note = f"{np.mean(abs(ours.astype(int) - theirs) <= 1):.4%} of values within 1"
        peers = {"cyvlfeat": vlfeat} | ({"OpenCV": opencv, "kornia": kornia} if not fast else {})
        name = f"Dense SIFT, 30 images, one core, step {step}, size {size}, `fast={fast}`"
        works: dict[str, Work] = {n: partial(each, f, **options) for n, f in peers.items()}
        compare(name, partial(each, dsift, **options), works, note)


def words() -> None:
    import faiss

    points = sample_descriptors(lambda p: sift_grid(p, 8, 6)[1], _paths(500), 100_000).astype("f4")

    def with_faiss(k: int) -> np.ndarray:
        model = faiss.Kmeans(
            128, k, niter=10, max_points_per_centroid=10**6, min_points_per_centroid=1
        )
        model.train(points)
        return np.asarray(model.centroids)

    def assign(centres: np.ndarray) -> Any:
        return map_threads(partial(nearest_words, vocabulary=centres), np.array_split(points, 25))

    for k in (200, 1000, 5000):
        centres = kmeans(points, k)
        ours, theirs = (
            np.square(points - found[np.concatenate(assign(found))]).sum(dtype=float)
            for found in (centres, with_faiss(k))
        )
        compare(
            f"k-means, 100,000 descriptors, {k:,} words",
            partial(kmeans, points, k),
            {"faiss": partial(with_faiss, k)},
            f"squared error {ours / theirs:.3f} of faiss's",
        )
        peers: dict[str, Work] = {"faiss": partial(faiss.knn, points, centres, 1)}
        compare(f"Assignment to {k:,} words", partial(assign, centres), peers)


def kernels() -> None:
    import torch
    from sklearn.metrics.pairwise import additive_chi2_kernel, pairwise_distances

    torch.set_num_threads(torch.get_num_interop_threads())
    paths = _paths(500)
    rows = pyramids.pyramids(reference, paths, pyramids.fine_vocabulary(paths, code=reference))
    other, tensor = rows.copy(), torch.tensor(rows)
    peers: dict[str, Work] = {  # for rows of unit sum, the intersection is 1 - L1 / 2
        "`torch.cdist`": lambda: torch.cdist(tensor, tensor, p=1),
        "scikit-learn": lambda: pairwise_distances(rows, other, "manhattan", n_jobs=-1),
    }
    compare("Intersection kernel, 500 pyramids", lambda: sum_of_minima(rows, other), peers)
    peers = {"scikit-learn": lambda: additive_chi2_kernel(rows, other)}
    compare("Chi-squared kernel, 500 pyramids", lambda: chi_squared(rows, other), peers)


def encodings() -> None:
    from cyvlfeat.fisher import fisher as vlfeat
    from skimage.feature import fisher_vector
    from skimage.filters import gabor
    from sklearn.mixture import GaussianMixture

    encoder = fisher.FisherEncoder(reference, _paths(300))
    points, (priors, means, variances) = encoder.samples[:20_000], encoder.mixture
    model = GaussianMixture(len(priors), covariance_type="diag")
    model.weights_, model.means_, model.covariances_ = priors, means, variances
    model.precisions_cholesky_ = variances**-0.5
    singles = [
        np.ascontiguousarray(part, np.float32) for part in (points, means, variances, priors)
    ]
    peers: dict[str, Work] = {
        "cyvlfeat": lambda: vlfeat(*singles, improved=True),
        "cyvlfeat `fast`": lambda: vlfeat(*singles, improved=True, fast=True),
        "scikit-image": lambda: fisher_vector(points, model, improved=True),
    }
    image, bank = pyramids.gist_input(_paths(1)[0]), reference.gabor_filters(pyramids.GIST_SIDE)
    tunings = [(0.3 / 2**scale, turn * np.pi / 8) for scale in range(4) for turn in range(8)]
    with threadpool_limits(1):
        name = "Fisher vector, 20,000 points, 128 Gaussians, one core"
        compare(name, lambda: reference.fisher_vector(points, *encoder.mixture), peers)
        peers = {"scikit-image": lambda: [np.hypot(*gabor(image, *tuning)) for tuning in tunings]}
        compare("GIST of one image", lambda: reference.gist(image, bank), peers)


_SWEEP = """
from autograder import reference as code
from scenelab.datasets import load_dataset
from scenelab.pipelines.classic import bags

data = load_dataset("scenes")
for size in (10, 50, 200, 600, 1500, 5000):
    code.cross_validate(code.svm_classify, bags(code, data, size)[0], data.train_labels)
"""


def sweep() -> None:
    row("Notebook 03's vocabulary sweep, whole process", python("-c", _SWEEP), "", "")


def training() -> None:
    from benchmarks.plain_mvcnn import compare_training

    compare_training()


def rendering() -> None:
    """Needs a ModelNet archive or folder, named by MODELNET."""
    from data_scripts.meshes import SIDE, read_mesh
    from data_scripts.render import cameras, render
    from data_scripts.sources import read_files

    if "MODELNET" not in os.environ:
        return row("Rendering", "not measured: set MODELNET to an archive", "", "")
    found = read_files(Path(os.environ["MODELNET"]), lambda path, _: path.match("[!.]*.off"))
    files = [content for _, content in islice(found, 0, 1200, 12)]
    meshes, ring = (
        [read_mesh(file, ".off") for file in files],
        cameras("ring", np.random.default_rng()),
    )
    peers: dict[str, Work] = {
        "reading them with trimesh": lambda: [read_mesh(f, ".off") for f in files]
    }
    compare(
        f"12 views of {len(files)} meshes", lambda: [render(*m, ring, SIDE) for m in meshes], peers
    )


if __name__ == "__main__":
    row("Work", "Ours", "Peers", "Quality")
    row(*["---"] * 4)
    for section in (sweep, words, kernels, encodings, training, rendering, sift):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
