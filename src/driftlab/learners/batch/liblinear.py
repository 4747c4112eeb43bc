"""scikit-learn's LinearSVC, without the input checks that take 80% of a small fit's time.

Skipping them needs scikit-learn's private API, which is used only if it reproduces LinearSVC's
result on a small example.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from sklearn.svm import LinearSVC

from driftlab._utils.arrays import Floats, Ints

_PRIMAL_SQUARED_HINGE = 2  # liblinear's number for that solver


def fit_planes(rows: Floats, indices: Ints, classes: int) -> Floats:
    """Fit one hyperplane per class, or one for two classes. Each row is weights, then intercept."""
    return _fit_function()(rows, indices, classes)


@cache
def _fit_function() -> Callable[[Floats, Ints, int], Floats]:
    example = np.random.default_rng(0).random((12, 2)), np.arange(12) % 3, 3
    expected = _fit_public(*example)
    with suppress(ImportError, TypeError, ValueError):
        if np.array_equal(_fit_private(*example), expected):
            return _fit_private
    return _fit_public


def _fit_public(rows: Floats, indices: Ints, _classes: int) -> Floats:
    svm = LinearSVC(dual=False, random_state=0).fit(rows, indices)
    return np.column_stack([svm.coef_, svm.intercept_])


def _fit_private(rows: Floats, indices: Ints, classes: int) -> Floats:
    from sklearn.svm._liblinear import train_wrap

    planes, _ = train_wrap(
        rows,
        indices.astype(float),
        is_sparse=False,
        solver_type=_PRIMAL_SQUARED_HINGE,
        eps=1e-4,
        bias=1.0,
        C=1.0,
        class_weight=np.ones(classes),
        max_iter=1000,
        random_seed=0,
        epsilon=0.1,
        sample_weight=np.ones(len(rows)),
    )
    return planes
