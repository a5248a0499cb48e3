"""What tells the classes of the generated plugs apart."""

import numpy as np

from data_scripts import hard_plug_shapes as hard
from data_scripts.plug_shapes import FEATURES, housing, mesh_of, plug_mesh
from scenelab.plots.canvas import ORANGE, figure, picture

_CAMERAS = {  # each one's right, down and backward directions
    "top": [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
    "underside": [(1, 0, 0), (0, 1, 0), (0, 0, -1)],
    "front": [(0, 1, 0), (0, 0, -1), (1, 0, 0)],
}


def class_marks() -> None:
    """Each class's mark on two of the hard plugs, above two with its look-alike."""
    rng = np.random.default_rng(3)

    def face(kind: str, row: int) -> np.ndarray:
        from data_scripts.render import render

        half = hard.half_sizes(rng)
        if kind in hard.MOTIFS:
            motif = (hard.MOTIFS, hard.LOOK_ALIKES)[row][kind](rng)
            camera, mark = "top", hard.raised(motif, rng, *half)
        else:
            camera, mark = "front", (hard.one_socket, hard.two_sockets)[row](rng, *half)
        mesh = mesh_of([*housing(rng, *half), *mark])
        return render(*mesh, np.array([_CAMERAS[camera]]), 200)[0]

    kinds = np.repeat([*hard.MOTIFS, "coaxial"], 2).tolist()
    title = "hard-plugs (generated): each class's mark, above a look-alike that means nothing"
    with figure(2, len(kinds), (11, 3.5), title) as axes:
        for above, below, kind in zip(axes, axes[len(kinds) :], kinds, strict=False):
            picture(above, face(kind, 0), kind, vmin=0, vmax=255)
            picture(below, face(kind, 1), f"not {kind}", ORANGE, vmin=0, vmax=255)


def telling_faces() -> None:
    """One housing as an easy plug of each class, with the face that tells the class marked."""
    from data_scripts.render import render

    telling = {"latched": "top", "screwed": "underside", "coaxial": "front", "vented": "underside"}
    rig = np.array(list(_CAMERAS.values()))
    title = "plugs (generated): one housing in all five classes; the telling face is framed"
    with figure(len(_CAMERAS), len(FEATURES), (9, 6), title) as axes:
        for column, kind in enumerate(FEATURES):
            views = render(*plug_mesh(kind, np.random.default_rng(4)), rig, 160)
            for each, face, view in zip(
                axes[column :: len(FEATURES)], _CAMERAS, views, strict=True
            ):
                picture(each, view, f"{kind}: {face}", vmin=0, vmax=255)
                if telling.get(kind) == face:
                    each.fill([1, 158, 158, 1], [1, 1, 158, 158], fill=False, color=ORANGE, lw=2.5)
