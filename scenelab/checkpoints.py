"""Where a long training keeps its checkpoint, and how far it has come."""

import hashlib
import sys
import time
from pathlib import Path

from data_scripts.store import data_folder
from scenelab.datasets import Dataset

_KEPT = 3  # checkpoints, of some 250 MB each
_SECONDS_BETWEEN_REPORTS = 30


def place_for(data: Dataset, *settings: object) -> Path:
    """A file's name, which changes whenever the training data or `settings` do."""
    stamps = [(path, Path(path).stat().st_mtime_ns) for path in data.train_paths]
    key = hashlib.sha256(repr((stamps, data.train_labels, settings)).encode()).hexdigest()
    file = data_folder() / "checkpoints" / f"{key[:16]}.pt"
    file.parent.mkdir(parents=True, exist_ok=True)
    for old in sorted(file.parent.glob("*.pt"), key=lambda path: path.stat().st_mtime)[:-_KEPT]:
        if old != file:
            remove(old)
    return file


def remove(checkpoint: Path) -> None:
    for file in checkpoint.parent.glob(f"{checkpoint.stem}.*"):
        file.unlink(missing_ok=True)


class TimeLeft:
    """Counts the objects that are trained on, and says now and then how long the rest will take."""

    def __init__(self, checkpoint: Path, epochs: int, objects_an_epoch: int) -> None:
        # A byte for each finished epoch, since only its writer can read the checkpoint.
        self._note = checkpoint.with_suffix(".epochs")
        self._epoch_size, self._total = objects_an_epoch, epochs * objects_an_epoch
        self._done = self._done_before = 0
        self._started = self._reported = 0.0
        self._noted: int | None = None
        if checkpoint.exists():
            finished = self._note.stat().st_size if self._note.exists() else 0
            self._done = self._done_before = finished * objects_an_epoch
            print(f"Resuming after {finished} of {epochs} epochs.", file=sys.stderr)

    def count(self, objects: int) -> None:
        """Call it as a batch begins."""
        now = time.monotonic()
        if not self._started:
            self._started = self._reported = now
        if (finished := self._done // self._epoch_size) != self._noted:
            self._note.write_bytes(b"." * finished)
            self._noted = finished
        if now - self._reported >= _SECONDS_BETWEEN_REPORTS:
            pace = (now - self._started) / (self._done - self._done_before)
            minutes = max(1, round(pace * (self._total - self._done) / 60))
            share = min(1, self._done / self._total)
            print(f"Fine-tuning: {share:.0%} done, about {minutes} min left.", file=sys.stderr)
            self._reported = now
        self._done += objects
