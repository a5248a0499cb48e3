"""What goes to and from a worker, as short text for a person."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

_MAX_ITEMS, _MAX_VALUES, _MAX_TEXT, _MAX_DEPTH = 8, 64, 2_000, 4


def value_text(value: Any, depth: int = 0) -> str:
    if isinstance(value, np.ndarray):
        values = np.array2string(value, 90, 4, True, threshold=_MAX_VALUES, edgeitems=3)
        return f"{value.dtype} {value.shape}:{'\n' if '\n' in values else ' '}{values}"[:_MAX_TEXT]
    if isinstance(value, Path):
        with suppress(OSError), Image.open(value) as image:
            return f"<{image.width} x {image.height} {image.mode} image>"
    if not isinstance(value, list | tuple | dict):
        return repr(value)[:_MAX_TEXT]
    most = (
        2 * _MAX_ITEMS if all(isinstance(item, str | int | float) for item in value) else _MAX_ITEMS
    )
    parts = [
        f"{item}: {value_text(value[item], depth + 1)}"
        if isinstance(value, dict)
        else value_text(item, depth + 1)
        for item in list(value)[: most if depth < _MAX_DEPTH else 0]
    ]
    text = (",\n " if any("\n" in part for part in parts) else ", ").join(parts)
    rest = f", ... {len(value)} in all" if len(parts) < len(value) or len(text) > _MAX_TEXT else ""
    return f"[{text[:_MAX_TEXT]}{rest}]"
