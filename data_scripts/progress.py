"""Progress bars."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress_bar[T](
    items: Iterable[T], *, total: int | None = None, unit: str = "it"
) -> Iterable[T]:
    """Show a bar once the work has taken a second, in a notebook or a terminal only."""
    if "ipykernel" not in sys.modules:
        return tqdm(items, total=total, unit=unit, delay=1, leave=False, disable=None)
    # A notebook cannot move the cursor up, so nested bars share one line.
    return tqdm(
        items,
        total=total,
        unit=unit,
        delay=1,
        leave=False,
        file=sys.stdout,
        position=0,
        mininterval=0.5,
    )
