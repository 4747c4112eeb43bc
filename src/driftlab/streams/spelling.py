"""Labels and nominal values as text, and as the objects that they are in a user's program."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

import numpy as np

_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_TRUTHS = {"False": False, "True": True}


def in_seconds(value: Any) -> Any:
    """A duration as a number, and anything else as it is."""
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "s"))
    return value.total_seconds() if isinstance(value, timedelta) else value


def as_text(value: Any) -> str:
    """A whole number loses its point, which one gap in a pandas column would have given it."""
    value = in_seconds(value)
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value)) if whole else str(value).strip()


def other_spellings(name: str) -> list[str]:
    """How other programs write the same whole number or truth value."""
    if _INTEGER.fullmatch(digits := name.removesuffix(".0")):
        return [digits, f"{digits}.0"]
    return [name.title(), name.lower(), name.upper()] if name.title() in _TRUTHS else []


def typed(names: Sequence[str]) -> list[Any]:
    """Integers or truth values if all the names are such, as pandas would read them."""
    if all(map(_INTEGER.fullmatch, names)):
        return list(map(int, names))
    return [_TRUTHS[name] for name in names] if set(names) <= set(_TRUTHS) else list(names)


def respell(labels: Sequence[Any], known: Iterable[Any]) -> list[Any]:
    """Each label as the known one that means the same, if there is one."""
    by_name = {as_text(label): label for label in known}
    found = {at: by_name.pop(as_text(x)) for at, x in enumerate(labels) if as_text(x) in by_name}
    for at, label in enumerate(labels):
        same = [name for name in other_spellings(as_text(label)) if name in by_name]
        if same and at not in found:
            found[at] = by_name.pop(same[0])
    return [found.get(at, label) for at, label in enumerate(labels)]


def label_array(labels: Sequence[Any]) -> np.ndarray:
    """Numbers or texts of one type as an array of that type, and all else as objects."""
    kinds = set(map(type, labels))
    plain = len(kinds) == 1 and issubclass(kinds.pop(), int | float | str | np.number | np.bool_)
    return np.array(labels) if plain else np.fromiter(labels, object)


def label_order(labels: np.ndarray) -> np.ndarray:
    try:
        return np.argsort(labels, kind="stable")
    except TypeError:  # words beside numbers
        return np.argsort(list(map(str, labels)), kind="stable")
