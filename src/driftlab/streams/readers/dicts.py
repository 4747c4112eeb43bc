"""From River's dicts to rows of a fixed width."""

from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from driftlab._utils.arrays import LARGEST, Floats
from driftlab._utils.errors import UserError, warn
from driftlab.state import SavedState, State, require
from driftlab.streams.readers.notation import parse_number
from driftlab.streams.schema import Feature, Schema

_NUMBERS = (float, int)
_SPARSE = "if rows omit zeros or gain keys, set sparse_features"


class DictRows:
    """`RiverClassifier` describes the two arguments."""

    def __init__(self, capacity: int, sparse_features: int | None) -> None:
        if sparse_features is not None and sparse_features < 1:
            raise UserError("sparse_features is the number of keys to make room for")
        self._capacity, self._room = capacity, sparse_features
        # Each feature's codes, or None for a numeric one.
        self._codes: dict[Hashable, dict[Hashable, int] | None] = {}
        self._places: dict[Hashable, int] = {}  # of sparse features
        self._warned: set[str] = set()
        self.latest: Floats = np.zeros(0)

    def start(self, x: Mapping[Any, Any]) -> tuple[Feature, ...]:
        _check_is_dict(x)
        if self._room:
            self.latest = np.zeros(self._room)
            return tuple(Feature(str(place)) for place in range(self._room))
        if not x:
            raise UserError(f"the first row must have at least one feature; {_SPARSE}")
        numeric = {key: x[key] is None or isinstance(x[key], Real) for key in sorted(x, key=repr)}
        for key, value in x.items():
            self._check_is_no_number(key, value)
        self._codes = {key: None if numeric[key] else {} for key in numeric}
        self.latest, room = np.zeros(len(numeric)), tuple(map(str, range(self._capacity)))
        return tuple(Feature(str(key), None if numeric[key] else room) for key in numeric)

    def row(self, x: Mapping[Any, Any], learning: bool = False) -> Floats:
        """A new array, with nothing in it that a learner would refuse."""
        _check_is_dict(x)
        if self._room:
            return self._sparse_row(x, learning)
        if learning and x.keys() != self._codes.keys():
            self._remark_on_keys(x)
        row = self.latest.tolist()
        for j, (key, codes) in enumerate(self._codes.items()):
            value = x.get(key)
            # The two usual cases are spared a call.
            if codes is None and isinstance(value, _NUMBERS) and abs(value) <= LARGEST:
                row[j] = value
            elif codes and value in codes:
                row[j] = codes[value]
            elif value is not None and value == value:
                row[j] = (
                    _number(key, value)
                    if codes is None
                    else self._new_code(key, codes, value, learning)
                )
        return np.array(row, np.float64)

    def state(self) -> State:
        return {"codes": self._codes, "places": list(self._places), "latest": self.latest}

    def restore(self, state: State, schema: Schema) -> None:
        self._codes = state["codes"]
        self._places = {key: place for place, key in enumerate(state.get("places", ()))}
        (self.latest,) = SavedState({"row": state["latest"][None]}, schema).rows("row", 1)
        require((self._room or len(self._codes)) == len(self.latest) >= len(self._places), "codes")

    def _new_code(
        self, key: Hashable, codes: dict[Hashable, int], value: Any, learning: bool
    ) -> int:
        if len(codes) < self._capacity:
            return codes.setdefault(value, len(codes)) if learning else len(codes)
        if _is_number_as_text(value):
            raise UserError(f"the feature {key!r} holds numbers as text; convert them to float")
        raise UserError(f"the feature {key!r} has more than capacity={self._capacity} values")

    def _sparse_row(self, x: Mapping[Any, Any], learning: bool) -> Floats:
        row = np.zeros(len(self.latest))
        present: dict[Hashable, Any] = {}
        for key, value in x.items():
            if value is not None and not isinstance(value, Real):
                self._check_is_no_number(key, value)
                present[key, value] = 1
            elif value and value == value:
                present[key] = _number(key, value)
        for key in sorted(present.keys() - self._places.keys(), key=repr) if learning else ():
            if len(self._places) < len(row):
                self._places[key] = len(self._places)
            else:
                self._warn_once(
                    "full",
                    f"there are more than sparse_features={len(row)} keys; later ones are ignored",
                )
        for key in present.keys() & self._places.keys():
            row[self._places[key]] = present[key]
        return row

    def _remark_on_keys(self, x: Mapping[Any, Any]) -> None:
        for key in x.keys() - self._codes.keys():
            self._warn_once("new", f"{key!r} was not in the first row, and is ignored; {_SPARSE}")
        for key in self._codes.keys() - x.keys():
            self._warn_once("absent", f"{key!r} is absent, and has its last value; {_SPARSE}")

    def _check_is_no_number(self, key: Hashable, value: object) -> None:
        if _is_number_as_text(value):
            advice = "convert it to float if it is a quantity"
            self._warn_once(
                "text", f"the feature {key!r} is a number as text, so it counts as a word; {advice}"
            )

    def _warn_once(self, kind: str, message: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            warn(message)


def _check_is_dict(x: object) -> None:
    if not isinstance(x, dict | Mapping):
        raise UserError(f"a row is a dict, not a {type(x).__name__}; try dict(enumerate(row))")


def _number(key: Hashable, value: Any) -> float:
    if not isinstance(value, Real):
        raise UserError(f"the feature {key!r} was a number, and is now {value!r}")
    if abs(number := float(value)) > LARGEST:
        raise UserError(f"the feature {key!r} holds infinity or a value beyond {LARGEST:g}")
    return number


def _is_number_as_text(value: object) -> bool:
    return isinstance(value, str) and parse_number(value) is not None
