"""From the parameter `base` to a way of fitting."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.constructors import SHORT_NAMES
from driftlab._utils.errors import unknown
from driftlab._utils.importing import is_import_path
from driftlab.learners.batch.model import Constant, FittedModel
from driftlab.streams.schema import Schema

NAMES = ("dt", "svm", "anfis")


def _has_short_name(base: Any) -> bool:
    return isinstance(base, str) and base.partition("(")[0] in SHORT_NAMES


def _checked(base: Any) -> Any:
    if isinstance(base, str) and base in (*NAMES, *SHORT_NAMES):
        return base
    if isinstance(base, str) and not (is_import_path(base) or _has_short_name(base)):
        choices = [*NAMES, *SHORT_NAMES, "a scikit-learn classifier's import path"]
        raise unknown("base learner", base, choices)
    from driftlab.learners.batch.scikit import resolve

    resolve(base)
    return base


# One of NAMES, a scikit-learn classifier, or text that names one.
Base = Annotated[Any, AfterValidator(_checked)]


@dataclass(frozen=True)
class BaseLearner:
    """Each kind is imported on first use: scikit-learn takes longer to load than many runs do."""

    base: Any
    schema: Schema
    seed: int
    # Whether every scikit-learn base gets the user's labels and categories, or only boosting does.
    as_given: bool = False

    def fit(self, rows: Floats, labels: Labels) -> FittedModel:
        classes = len(self.schema.classes)
        if (labels == labels[0]).all():
            return Constant(np.eye(1, classes, int(labels[0]))[0])
        if self.base == "dt":
            from driftlab.learners.batch.c45 import fit_c45

            return fit_c45(rows, labels, self.schema)
        if self.base == "anfis":
            from driftlab.learners.batch.anfis import fit_anfis

            return fit_anfis(rows, labels, classes, self.seed)
        from driftlab.learners.batch.scikit import fit_estimator, fit_svm

        if self.base == "svm":
            return fit_svm(rows, labels, classes)
        as_given = self.as_given or _has_short_name(self.base)
        return fit_estimator(self.base, rows, labels, self.schema, self.seed, as_given)

    def load(self) -> None:
        """Import and compile what `fit` will need, so that no run's clock counts it."""
        if self.base in NAMES and len(self.schema.classes) > 1:
            rows = np.zeros((2, len(self.schema.features)))
            self.fit(rows, np.array([0, 1], np.int32)).probabilities(rows)
        elif self.base not in NAMES:
            import driftlab.learners.batch.columns  # noqa: F401
