"""ANFIS (Jang, 1993): a first-order Sugeno model with Gaussian memberships, and hybrid learning.

There is one rule for each cluster, since a grid needs more coefficients than there are rows.
The classes share the rules, and each has an output that is fitted to its indicator.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from driftlab._utils.arrays import Floats, Labels
from driftlab.learners.batch.anfis_layers import (
    design_matrix,
    error_and_gradient,
    firing_strengths,
    outputs,
)
from driftlab.learners.batch.k_means import k_means
from driftlab.learners.batch.model import UnitScale, as_probabilities
from driftlab.state import SavedState, State, require

EPOCHS = 10
INITIAL_STEP = 0.01
RIDGE = 1e-3
MIN_RULES, MAX_RULES = 2, 8
ROWS_PER_COEFFICIENT = 10
MIN_INITIAL_WIDTH = 0.15


@dataclass(frozen=True)
class Anfis:
    scale: UnitScale
    premises: Floats  # the centres, then the widths: 2 x rules x features
    consequents: Floats  # rules x (features + 1) x classes

    def probabilities(self, rows: Floats) -> Floats:
        inputs = self.scale(rows).T.copy()
        premises, consequents = map(np.ascontiguousarray, (self.premises, self.consequents))
        return as_probabilities(
            outputs(inputs, firing_strengths(inputs, premises), consequents)[0].T.copy()
        )

    def state(self) -> State:
        arrays = {"premises": self.premises, "consequents": self.consequents}
        return {"kind": "anfis", **vars(self.scale), **arrays}

    @classmethod
    def saved(cls, saved: SavedState) -> Self:
        premises = saved.floats("premises", 2, "rules", "features")
        require(premises.size, "premises")
        consequents = saved.floats("consequents", "rules", premises.shape[2] + 1, "classes")
        return cls(UnitScale.saved(saved), premises, consequents)


def fit_anfis(rows: Floats, labels: Labels, classes: int, seed: int, epochs: int = EPOCHS) -> Anfis:
    scale = UnitScale.of(rows)
    scaled = scale(rows)
    inputs, targets = scaled.T.copy(), (labels == np.arange(classes)[:, None]).astype(float)
    premises, step = _initial_premises(scaled, seed), INITIAL_STEP
    errors: list[float] = []
    trend = ""
    for _ in range(epochs):
        strengths = firing_strengths(inputs, premises)
        consequents = least_squares(inputs, strengths, targets)
        error, gradient = error_and_gradient(inputs, targets, premises, strengths, consequents)
        if not errors or error < min(errors):
            best = Anfis(scale, premises, consequents)
        if errors:
            trend += "d" if error < errors[-1] else "u"
        errors.append(error)
        if trend.endswith(("dddd", "udud")):  # Jang's two rules for the step
            step, trend = step * (1.1 if trend.endswith("dddd") else 0.9), ""
        gradient_norm = math.sqrt(np.vdot(gradient, gradient))
        if gradient_norm < 1e-12:
            break
        premises = premises - step * gradient / gradient_norm
    return best


def least_squares(inputs: Floats, strengths: Floats, targets: Floats) -> Floats:
    """Fit the consequents by ridge regression. The arrays have the rows on their last axis.

    With the memberships fixed, the output is linear in the consequents.
    """
    design = design_matrix(inputs, strengths).T  # in Fortran order, which BLAS takes without a copy
    # Solve the primal or the dual form, whichever has the smaller matrix.
    tall = design.shape[0] >= design.shape[1]
    gram = blas.dsyrk(1, design, trans=tall, lower=True)
    gram.flat[:: len(gram) + 1] += RIDGE
    right_hand_sides = (targets @ design).T if tall else targets.T
    solution = lapack.dposv(gram, right_hand_sides, lower=True, overwrite_a=True)[1]
    consequents = np.ascontiguousarray(solution if tall else design.T @ solution)
    return consequents.reshape(len(strengths), -1, len(targets))


def _initial_premises(inputs: Floats, seed: int) -> Floats:
    wanted = len(inputs) // (ROWS_PER_COEFFICIENT * (inputs.shape[1] + 1))
    rules = min(max(wanted, MIN_RULES), MAX_RULES, len(inputs))
    centres = inputs[np.random.default_rng(seed).choice(len(inputs), rules, replace=False)]
    nearest = k_means(inputs.T.copy(), centres)
    members = (nearest == np.arange(rules)[:, None]).astype(float)
    sizes = members.sum(axis=1)
    used = sizes > 0  # an empty cluster makes no rule
    variances = members[used] @ (inputs - centres[nearest]) ** 2 / sizes[used, None]
    return np.array([centres[used], np.maximum(np.sqrt(variances), MIN_INITIAL_WIDTH)])
