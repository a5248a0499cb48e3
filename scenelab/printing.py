"""Keep what threads print in the order of their items, as a plain loop would."""

import threading
from collections import defaultdict
from typing import Any, TextIO


class PrintsInOrder:
    """Stands in for a stream. The earliest unfinished item prints at once, and later ones wait."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._turn = stream, 0
        self._waiting: dict[int, list[str]] = defaultdict(list)
        self._lock, self._thread = threading.RLock(), threading.local()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def begin(self, number: int) -> None:
        """From now on, this thread prints for the item with this number."""
        self._thread.number = number

    def write(self, text: str) -> int:
        number = getattr(self._thread, "number", 0)
        with self._lock:
            if number <= self._turn:
                return self._stream.write(text)
            self._waiting[number].append(text)
        return len(text)

    def next_turn(self) -> None:
        with self._lock:
            self._turn += 1
            for text in self._waiting.pop(self._turn, ()):
                self._stream.write(text)
