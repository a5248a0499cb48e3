"""Messages between grader and worker: JSON, then the raw bytes of its arrays. Never a pickle."""

import json
import math
import struct
from typing import IO, Any

import numpy as np

MAX_TEXT_BYTES = 16 * 2**20
MAX_ARRAY_BYTES = 256 * 2**20
_SIZES = struct.Struct("<QQ")
_ARRAY = "\0array"


class WireError(Exception):
    """A message is too large, or is not a message."""


def encode(message: Any) -> bytes:
    arrays: list[np.ndarray] = []
    offset = 0

    def prepare(value: Any) -> Any:
        nonlocal offset
        if isinstance(value, dict):
            return {key: prepare(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            if len(value) < 64 or any(type(item) is not float for item in value):
                return [prepare(item) for item in value]
            value = np.array(value)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(value)
            offset += value.nbytes
            return {_ARRAY: [value.dtype.str, value.shape, offset - value.nbytes]}
        return value

    text = json.dumps(prepare(message)).encode()
    _check_sizes(len(text), offset)
    return b"".join([_SIZES.pack(len(text), offset), text, *(a.tobytes() for a in arrays)])


def receive(stream: IO[bytes]) -> Any:
    """Read one message, trusting nothing in it. Raises EOFError if the stream ends first."""
    text_bytes, array_bytes = _SIZES.unpack(_read(stream, _SIZES.size))
    _check_sizes(text_bytes, array_bytes)
    text, data = _read(stream, text_bytes), _read(stream, array_bytes)
    used = 0

    def restore(value: dict[str, Any]) -> Any:
        nonlocal used
        if _ARRAY not in value:
            return value
        name, shape, offset = value[_ARRAY]
        dtype = np.dtype(str(name))
        if dtype.kind not in "biufU" or offset != used or not all(0 <= n <= 2**28 for n in shape):
            raise ValueError("not a plain array")
        array = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
        if dtype.kind == "U" and (array.reshape(-1).view(dtype.str[0] + "u4") > 0x10FFFF).any():
            raise ValueError("not text")
        used += array.nbytes
        return array

    try:
        return json.loads(text, object_hook=restore)
    except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError) as error:
        raise WireError("The message is garbled.") from error


def _check_sizes(text_bytes: int, array_bytes: int) -> None:
    if text_bytes > MAX_TEXT_BYTES or array_bytes > MAX_ARRAY_BYTES:
        raise WireError(
            f"The result is too large: the limit is {MAX_ARRAY_BYTES >> 20} MB of arrays "
            f"and {MAX_TEXT_BYTES >> 20} MB of anything else."
        )


def _read(stream: IO[bytes], count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
