"""River's dicts, one at a time. A feature's first value gets the kind that a table would."""

from collections.abc import Container, Hashable, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from driftlab._utils.arrays import LARGEST, Floats
from driftlab._utils.errors import UserError, warn
from driftlab.streams.readers.columns import Column, meaning
from driftlab.streams.readers.frames import describe_column
from driftlab.streams.readers.gaps import NEVER_FILLED
from driftlab.streams.readers.notation import (
    BLANKS,
    GAP,
    MISSING,
    MISSING_WORDS,
    Notation,
    parse_number,
)
from driftlab.streams.schema import Feature
from driftlab.streams.spelling import as_text, in_seconds

_NUMBERS = (float, int)
_NO_NUMBERS = MISSING | MISSING_WORDS
_SPARSE = "if rows omit zeros or gain keys, set sparse_features"


class DictEncoder:
    """`RiverClassifier` describes the arguments."""

    def __init__(self, capacity: int, sparse_features: int | None, nominal: Container[Any]) -> None:
        if sparse_features is not None and sparse_features < 1:
            raise UserError("sparse_features is the number of keys to make room for")
        self._capacity, self._room, self._nominal = capacity, sparse_features, nominal
        self._warned: set[str] = set()
        # These are saved.
        self.codes: dict[Hashable, dict[Hashable, int] | None] = {}  # None for a numeric feature
        self.undecided: list[Hashable] = []  # the features that have had nothing but gaps
        self.blanks: dict[Hashable, str] = {}  # how each of those has spelt its gaps
        self.ignored: list[Hashable] = []  # dates and the like
        self.places: dict[Hashable, int] = {}  # of sparse features
        self.latest: Floats = np.zeros(sparse_features or 0)
        self.old_rules = (
            False  # before format 4: all text is a word, and a gap takes the last value
        )

    @property
    def features(self) -> tuple[Feature, ...]:
        if self._room:
            return tuple(Feature(str(place)) for place in range(self._room))
        values = tuple(map(str, range(self._capacity)))
        return tuple(Feature(str(k), None if c is None else values) for k, c in self.codes.items())

    def start(self, x: Mapping[Any, Any]) -> None:
        """Fix the features. Their order must not depend on that of the keys."""
        _check_is_dict(x)
        if not self._room:
            self.undecided, self.ignored = sorted(x, key=repr), []
            self.codes = dict.fromkeys(self.undecided)
            self.decide(x)
            self.codes = {key: c for key, c in self.codes.items() if key not in self.ignored}
            if not self.codes:
                raise UserError(f"the first row must have at least one feature; {_SPARSE}")
            self.latest = np.zeros(len(self.codes))

    def decide(self, x: Mapping[Any, Any], learned: Iterable[Floats] = ()) -> bool:
        """Give a kind to each feature whose first value is here.

        A number fills its gaps in the `learned` rows. True if those must be learned again.
        """
        _check_is_dict(x)
        values = {key: x[key] for key in self.undecided if not self._is_no_number(x.get(key))}
        words, numbers = [], {}
        for key, given in values.items():
            if not isinstance(value := in_seconds(given), Hashable):
                raise UserError(f"the feature {key!r} holds a {type(value).__name__}")
            column = _describe(0.0 if type(value) in _NUMBERS else value)
            if column.kind == "left out" and key not in self._nominal:
                warn(f"the feature {key!r} {column.remark}, and is left out")
                self.ignored.append(key)
            elif column.kind == "nominal" or key in self._nominal or self._is_word(key, value):
                words.append(key)
            elif key in self.blanks:
                numbers[list(self.codes).index(key)] = _number(key, value)
        for key in words:
            self.codes[key] = {self.blanks[key]: 0} if key in self.blanks else {}
        for row in learned if numbers else ():
            row[list(numbers)] = list(numbers.values())
        self.undecided = [key for key in self.undecided if key not in values]
        return bool(words or numbers)

    def stop_waiting(self) -> bool:
        """Settle the features without a value, before the rows are too many to learn again.

        True if one has had a word such as "none" all along, and so becomes nominal.
        """
        keys, self.undecided = [] if self.old_rules else self.undecided, []
        for key in keys:
            if self.blanks[key] in MISSING_WORDS:
                self.codes[key] = {self.blanks[key]: 0}
            else:
                warn(f"the feature {key!r} {NEVER_FILLED}")
                self.ignored.append(key)
        return any(self.codes[key] for key in keys)

    def as_known(self, label: Any, known: list[Any]) -> Any:
        """The label as it was first spelt, or None for a gap."""
        if type(label) in (str, int) and label in known:
            return label
        if _is_gap(label, () if self.old_rules else BLANKS):
            return None
        if self.old_rules or label in known:
            return label
        return next((other for other in known if _meaning(other) == _meaning(label)), label)

    def encode(self, x: Mapping[Any, Any], learning: bool = False) -> Floats:
        """A new array, with nothing in it that a learner would refuse."""
        _check_is_dict(x)
        if self._room:
            return self._encode_sparse(x, learning)
        if learning and x.keys() != self.codes.keys():
            self._warn_of_keys(x)
        row, idle = self.latest.tolist(), () if self.old_rules else {*self.undecided, *self.ignored}
        for j, (key, codes) in enumerate(self.codes.items()):
            value = x.get(key)
            if key in idle:
                if learning and key not in self.blanks:
                    self.blanks[key] = _word(value) if self._is_no_number(value) else GAP
            # The two usual cases are spared a call.
            elif codes is None and isinstance(value, _NUMBERS) and abs(value) <= LARGEST:
                row[j] = value
            elif codes and value in codes:
                row[j] = codes[value]
            elif codes is not None and not self.old_rules:
                row[j] = self._code(key, codes, _word(value), learning)
            elif _is_gap(value, ()) or key in self.ignored:
                continue
            elif codes is not None:
                row[j] = self._code(key, codes, value, learning)
            elif self._is_no_number(value):
                continue
            elif key not in self.undecided or isinstance(value, Real | Decimal):
                row[j] = _number(key, value)
        return np.array(row, np.float64)

    def _is_no_number(self, value: Any) -> bool:
        """Whether the value would be a gap among numbers."""
        return _is_gap(value, MISSING if self.old_rules else _NO_NUMBERS)

    def _is_word(self, key: Hashable, value: Any) -> bool:
        """Digits as text are codes, as River's own models take them. A fraction is a number.

        In sparse rows all text is a word, and none marks a gap.
        """
        if isinstance(value, str) and parse_number(value) is not None:
            if not (self._room or value.strip().lstrip("+-").isdecimal()):
                return False
            advice = "convert it to float if it is a quantity"
            self._warn_once(
                "text", f"the feature {key!r} is a number as text, so it counts as a word; {advice}"
            )
        return not isinstance(value, Real | Decimal)

    def _code(self, key: Hashable, codes: dict[Any, int], value: Any, learning: bool) -> int:
        if value in codes:
            return codes[value]
        if len(codes) < self._capacity:
            return codes.setdefault(value, len(codes)) if learning else len(codes)
        if isinstance(value, str) and parse_number(value) is not None:
            raise UserError(f"the feature {key!r} holds numbers as text; convert them to float")
        raise UserError(f"the feature {key!r} has more than capacity={self._capacity} values")

    def _encode_sparse(self, x: Mapping[Any, Any], learning: bool) -> Floats:
        row = np.zeros(len(self.latest))
        present: dict[Hashable, Any] = {}
        for key, value in x.items():
            if _is_gap(value, ()):
                continue
            if not (self.old_rules or type(value) in _NUMBERS):
                value = value.strip() if isinstance(value, str) else in_seconds(value)
            if key in self._nominal or self._is_word(key, value):
                present[key, value] = 1
            elif number := _number(key, value):
                present[key] = number
        for key in sorted(present.keys() - self.places.keys(), key=repr) if learning else ():
            if len(self.places) < len(row):
                self.places[key] = len(self.places)
            else:
                full = f"there are more than sparse_features={len(row)} keys"
                self._warn_once("full", f"{full}; later ones are ignored")
        for key in present.keys() & self.places.keys():
            row[self.places[key]] = present[key]
        return row

    def _warn_of_keys(self, x: Mapping[Any, Any]) -> None:
        for key in x.keys() - self.codes.keys() - {*self.ignored}:
            self._warn_once("new", f"{key!r} was not in the first row, and is ignored; {_SPARSE}")
        for key in self.codes.keys() - x.keys():
            self._warn_once("absent", f"{key!r} is absent, and counts as a gap; {_SPARSE}")

    def _warn_once(self, kind: str, message: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            warn(message)


@lru_cache(typed=True)  # a wide row has hundreds of features, and few different words
def _describe(value: Hashable) -> Column:
    return describe_column(pd.Series([value]), Notation())


def _is_gap(value: Any, markers: Container[str]) -> bool:
    if isinstance(value, str):
        return value.strip() in markers
    return value is None or value is pd.NA or value != value


def _word(value: Any) -> Any:
    if _is_gap(value, BLANKS):
        return GAP
    return meaning(value.strip(), None) if isinstance(value, str) else value


def _meaning(label: Any) -> float | str:
    return meaning(text := as_text(label), parse_number(text))


def _check_is_dict(x: object) -> None:
    if not (type(x) is dict or isinstance(x, Mapping)):
        raise UserError(f"a row is a dict, not a {type(x).__name__}; try dict(enumerate(row))")


def _number(key: Hashable, value: Any) -> float:
    try:
        number = float(in_seconds(value))
    except (TypeError, ValueError):
        raise UserError(f"the feature {key!r} was a number, and is now {value!r}") from None
    if not abs(number) <= LARGEST:
        raise UserError(f"the feature {key!r} holds infinity or a value beyond {LARGEST:g}")
    return number
