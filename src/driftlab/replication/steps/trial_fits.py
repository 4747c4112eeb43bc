"""Fits of a base learner on fixed samples, to tell a change of code from a change of processor.

Whole runs cannot tell them apart: on binned features rounding breaks ties, and one different
prediction moves every later refit. These samples have no ties, so rounding affects only the last
digits.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from driftlab._utils import atomic
from driftlab._utils.arrays import Floats, Labels
from driftlab._utils.errors import UserError
from driftlab.learners.batch.base_learner import BaseLearner
from driftlab.replication.steps.changes import Changes
from driftlab.streams.schema import Feature, Schema

FORMAT_VERSION = 1
TOLERANCE = 1e-6  # in a probability

# (rows, features, classes). They range from fewer rows than ANFIS has coefficients to enough rows
# for its maximum number of rules.
_SHAPES = ((20, 10, 2), (100, 6, 4), (500, 10, 2), (2000, 6, 4))
_QUERIES = 10

Sample = tuple[Floats, Labels, Floats]  # rows, their labels, and other rows to predict


def samples() -> Iterator[Sample]:
    random = np.random.default_rng(0)
    for count, features, classes in _SHAPES:
        rows, noise = random.random((count, features)), random.random((count, classes))
        labels = (rows[:, :classes] + noise).argmax(axis=1).astype(np.int32)
        yield rows, labels, random.random((_QUERIES, features))


def probabilities(base: str, trials: Iterable[Sample]) -> Floats:
    outputs = []
    for rows, labels, queries in trials:
        features = tuple(Feature(str(j)) for j in range(rows.shape[1]))
        schema = Schema(features, tuple(map(str, range(labels.max() + 1))))
        outputs.append(BaseLearner(base, schema, seed=1).fit(rows, labels).probabilities(queries))
    return np.concatenate(outputs, axis=None)


def save_trial_fits(bases: Iterable[str], path: Path) -> None:
    fits = {base: probabilities(base, samples()).round(9).tolist() for base in sorted(bases)}
    atomic.write_text(path, json.dumps({"format": FORMAT_VERSION, "probabilities": fits}) + "\n")


def compare_trial_fits(bases: Iterable[str], path: Path) -> Changes:
    """Refit each base learner, and compare its probabilities with those saved at `path`."""
    saved, changes = _load(path), Changes()
    for base in sorted(saved.keys() & bases):
        difference = np.abs(probabilities(base, samples()) - saved[base]).max()
        if not difference <= TOLERANCE:
            changes.faults.append(
                f"the base learner {base} has changed: on fixed rows a probability moved by "
                f"{difference:.2g}, and rounding explains at most {TOLERANCE:g}"
            )
    return changes


def _load(path: Path) -> dict[str, Floats]:
    size = _QUERIES * sum(classes for _, _, classes in _SHAPES)
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT_VERSION:
            raise UserError(f"{path} has a format that needs a newer driftlab")
        fits = content["probabilities"].items()
        return {base: np.array(values, float).reshape(size) for base, values in fits}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged, or holds no trial fits") from error
