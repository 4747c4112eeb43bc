"""The state of a learner or detector as named arrays, and a reader that validates it.

Compiled code does not check indices. So every saved state is read through `SavedState`, which
raises ValueError for a wrong type, shape or index.
"""

import math
from collections.abc import Collection
from typing import Any, Self

import numpy as np

from driftlab._utils.arrays import LARGEST, Flags, Floats, Ints, Labels
from driftlab.streams.schema import Schema

# Maps names to arrays, numbers, strings, nested states, or lists of states.
State = dict[str, Any]

# A length, or the name of one. "features", "classes" and "values" (those of all nominal features
# in a row) follow from the schema. Any other name must mean the same length within one state.
Axis = int | str

_NO_LIMIT = 2**62


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} does not fit")


class SavedState:
    """Reads a state that was saved under `schema`, for a learner whose schema is `wider`.

    The wider schema may have more classes and nominal values, after the known ones. Arrays are
    padded with zeros for them.
    """

    def __init__(self, state: State, schema: Schema, wider: Schema | None = None) -> None:
        require(isinstance(state, dict), "a part")
        self._state, self._schema, self._wider = state, schema, wider or schema
        self._lengths = {
            "features": len(schema.features),
            "classes": len(schema.classes),
            "values": sum(schema.value_counts),
        }

    def __getitem__(self, name: str) -> Any:
        """The raw value, without validation."""
        require(name in self._state, name)
        return self._state[name]

    def __contains__(self, name: str) -> bool:
        return name in self._state

    def part(self, name: str) -> Self:
        return type(self)(self[name], self._schema, self._wider)

    def parts(self, name: str, most: int = _NO_LIMIT) -> list[Self]:
        require(isinstance(self[name], list) and len(self[name]) <= most, name)
        return [type(self)(state, self._schema, self._wider) for state in self[name]]

    def word(self, name: str, choices: Collection[str]) -> str:
        require(isinstance(self[name], str) and self[name] in choices, name)
        return self[name]

    def integer(self, name: str, low: int = 0, below: int = _NO_LIMIT) -> int:
        return int(self.integers(name, low=low, below=below))

    def integers(self, name: str, *axes: Axis, low: int = 0, below: int = _NO_LIMIT) -> Ints:
        array = self._array(name, "i", axes)
        require(((low <= array) & (array < below)).all(), name)
        return self._widened(array.astype(np.int64), axes)

    def labels(self, name: str, *axes: Axis, low: int = 0) -> Labels:
        return self.integers(name, *axes, low=low, below=self._lengths["classes"]).astype(np.int32)

    def flags(self, name: str, *axes: Axis) -> Flags:
        return self._array(name, "b", axes).astype(np.uint8) > 0

    def floats(self, name: str, *axes: Axis, within: tuple[float, float] | None = None) -> Floats:
        """An array of floats. NaN and infinity are accepted unless `within` gives bounds."""
        array = self._array(name, "f", axes)
        require(not within or ((within[0] <= array) & (array <= within[1])).all(), name)
        return self._widened(array.astype(np.float64), axes)

    def weights(self, name: str, *axes: Axis) -> Floats:
        return self.floats(name, *axes, within=(0, np.finfo(float).max))

    def rows(self, name: str, axis: Axis, most: int = _NO_LIMIT) -> Floats:
        """Rows of the stream, in which a nominal value is an index."""
        rows = self.floats(name, axis, "features", within=(-LARGEST, LARGEST))
        counts = np.array(self._schema.value_counts)
        require(
            ((rows >= 0) & (rows < np.where(counts, counts, math.inf)))[:, counts > 0].all(), name
        )
        require(len(rows) <= most, name)
        return rows

    def _array(self, name: str, kind: str, axes: tuple[Axis, ...]) -> np.ndarray:
        array = np.array(self[name], order="C")
        require(array.dtype.kind == kind and array.ndim == len(axes), name)
        for axis, length in zip(axes, array.shape, strict=True):
            expected = axis if isinstance(axis, int) else self._lengths.setdefault(axis, length)
            require(length == expected, name)
        return array

    def _widened(self, array: np.ndarray, axes: tuple[Axis, ...]) -> np.ndarray:
        old, new = self._schema, self._wider
        for dimension, axis in enumerate(axes if new is not old else ()):
            if axis in ("classes", "values"):
                before = old.value_counts if axis == "values" else [len(old.classes)]
                after = new.value_counts if axis == "values" else [len(new.classes)]
                insert_at = np.repeat(np.cumsum(before), np.subtract(after, before))
                array = np.ascontiguousarray(np.insert(array, insert_at, 0, axis=dimension))
        return array
