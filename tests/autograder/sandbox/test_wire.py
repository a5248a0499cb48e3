import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.worker import wire

plain_arrays = arrays.arrays(
    st.sampled_from(["?", "u1", ">i4", "f4", "f8", "U3"]).map(np.dtype),
    arrays.array_shapes(min_side=0, max_side=3),
)
values = st.recursive(
    st.none() | st.integers() | st.text() | plain_arrays,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=5,
)


@given(values)
def test_data_crosses_unchanged(value):
    np.testing.assert_equal(wire.receive(io.BytesIO(wire.encode(value))), value)


@settings(max_examples=400)
@given(st.integers(0, 110), st.integers(0, 255))
def test_a_damaged_message_gives_data_or_a_known_error(place, byte):
    message = bytearray(wire.encode({"value": [np.arange(6.0).reshape(2, 3), np.array(["ab"])]}))
    message[place] = byte
    with suppress(wire.WireError, EOFError):
        assert b"|O" not in wire.encode(wire.receive(io.BytesIO(message)))


def test_an_array_of_objects_is_refused():
    with pytest.raises(wire.WireError):
        wire.receive(io.BytesIO(wire.encode(np.zeros(2, "<i8")).replace(b'"<i8"', b'"|O8"')))
