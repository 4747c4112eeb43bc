"""A scikit-learn base as text that is safe to read from a stranger's file."""

import re
from contextlib import suppress
from importlib import import_module
from inspect import signature
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector

from driftlab._utils.errors import UserError
from driftlab._utils.importing import importing_only
from driftlab.learners.batch.scikit import resolve

# A vectoriser can open the files that its rows name, and a frozen estimator is more than its text.
_MODULES = {*sklearn.__all__} - {"feature_extraction", "frozen", "experimental", "externals"}


def as_text(base: Any) -> str | None:
    """Text that `is_safe` and makes the same estimator. None if there is no such text."""
    if isinstance(base, str) and is_safe(base):
        return base
    text = spelt_out(base)
    return text if text and is_safe(text) and spelt_out(text) == text else None


def is_safe(text: str) -> bool:
    """Whether it names only scikit-learn's estimator classes, with plain parameters."""
    with importing_only(_is_estimator_class):
        return spelt_out(text) is not None


def spelt_out(base: Any) -> str | None:
    """One spelling for all the ways to name an estimator of scikit-learn's with plain values."""
    with suppress(UserError):
        return _written(resolve(base))
    return None


def _is_estimator_class(path: str) -> bool:
    found = _public_class(path)
    return isinstance(found, type) and issubclass(found, BaseEstimator | make_column_selector)


def _public_class(path: str) -> Any:
    if (match := re.fullmatch(r"sklearn\.(\w+)[.:]([^\W_]\w*)", path)) and match[1] in _MODULES:
        with suppress(ImportError):  # some of the names are functions
            return vars(import_module(f"sklearn.{match[1]}")).get(match[2])
    return None


def _written(value: Any) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or (type(value) in (bool, int, float, str) and value == value):
        return {"inf": "1e999", "-inf": "-1e999"}.get(repr(value), repr(value))
    if type(value) in (list, tuple):
        items = ", ".join(map(_written, value))
        return f"[{items}]" if type(value) is list else f"({items}{',' * (len(value) == 1)})"
    if type(value) is dict:
        pairs = (f"{_written(key)}: {_argument(str(key), item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    kind = type(value)
    path = ".".join([*kind.__module__.split(".")[:2], kind.__name__])
    if not _is_estimator_class(path) or _public_class(path) is not kind:
        raise UserError(f"{path} is not one of scikit-learn's estimators")
    if {"_sklearn_output_config", "_metadata_request"} & {*vars(value)}:
        raise UserError(f"{path} has settings besides its parameters")
    given = vars(value) if kind is make_column_selector else value.get_params(deep=False)
    defaults = {name: repr(each.default) for name, each in signature(kind).parameters.items()}
    changed = {name: item for name, item in given.items() if repr(item) != defaults.get(name)}
    return f"{path}({', '.join(f'{k}={_argument(k, v)}' for k, v in changed.items())})"


def _argument(name: str, value: Any) -> str:
    if name.endswith("memory"):  # a folder from which joblib would load pickles
        raise UserError("a cache is not a plain parameter")
    if name in ("dtype_include", "dtype_exclude"):  # pandas takes np.number by its name too
        kinds = value if isinstance(value, list | tuple) else [value]
        value = [kind.__name__ if isinstance(kind, type) else kind for kind in kinds]
    return _written(value)
