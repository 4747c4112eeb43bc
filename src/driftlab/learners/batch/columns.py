"""Rows as the DataFrame that a scikit-learn base needs to tell nominal columns from numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from driftlab._utils.arrays import Floats, Ints
from driftlab.streams.schema import Schema

_ENCODERS = (ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder)


@dataclass(frozen=True)
class Table:
    names: list[str] | None  # None for an array, in which a category is its number
    # For a nominal column, the category of each value's index. The last, -1, is for all others.
    categories: dict[int, tuple[Ints, pd.CategoricalDtype]]

    def __call__(self, rows: Floats) -> pd.DataFrame | Floats:
        columns: dict[int, Any] = dict(enumerate(rows.T))
        for at, (codes, dtype) in self.categories.items():
            found = codes.take(rows[:, at].astype(np.int64), mode="clip")
            if self.names:
                columns[at] = pd.Categorical.from_codes(found, dtype=dtype)
            else:
                columns[at] = np.where(found < 0, np.nan, found)
        if not self.names:
            return np.column_stack(list(columns.values()))
        return pd.DataFrame(columns).set_axis(self.names, axis=1)


def adapt(estimator: Any, rows: Floats, schema: Schema) -> Table | None:
    """The table for an estimator that takes categories. Its encoders will accept new values."""
    parts = [estimator, *estimator.get_params().values()]
    for part in parts:
        if isinstance(part, OneHotEncoder) and part.handle_unknown == "error":
            part.set_params(handle_unknown="ignore")
        if isinstance(part, OrdinalEncoder) and part.handle_unknown == "error":
            part.set_params(handle_unknown="use_encoded_value", unknown_value=-1)
    encodes = any(isinstance(part, _ENCODERS) for part in parts)
    bins = [part.max_bins for part in parts if isinstance(part, HistGradientBoostingClassifier)]
    if not (encodes or (bins and any(schema.value_counts))):
        return None
    categories = {}
    for at, feature in enumerate(schema.features):
        if values := feature.values:
            counts = np.bincount(rows[:, at].astype(np.int64))
            # Boosting has a bin for each category, so the rarest values count as missing.
            commonest = np.argsort(-counts, kind="stable")[: None if encodes else min(bins)]
            kept = sorted(commonest[counts[commonest] > 0], key=values.__getitem__)
            codes = np.full(len(counts) + 1, -1)
            codes[kept] = np.arange(len(kept))
            # Without an encoder, the steps before the boosting can take only numbers.
            shown = [values[index] for index in kept] if encodes else range(len(kept))
            categories[at] = codes, pd.CategoricalDtype(pd.Index(shown))
    if _needs_no_names(estimator):  # which halves the time to predict one row
        estimator.set_params(categorical_features=list(categories))
        return Table(None, categories)
    return Table([feature.name for feature in schema.features], categories)


def _needs_no_names(estimator: Any) -> bool:
    return (
        isinstance(estimator, HistGradientBoostingClassifier)
        and str(estimator.categorical_features) == "from_dtype"
        and estimator.monotonic_cst is None
    )
