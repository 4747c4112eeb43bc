"""ANFIS (Jang, 1993): a first-order Sugeno model with Gaussian memberships, and hybrid learning.

There is one rule for each cluster, since a grid needs more coefficients than there are rows.
The classes share the rules, and each has an output that is fitted to its indicator.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.linalg import lapack

from driftlab.arrays import Floats, Labels
from driftlab.learners.batch.model import UnitScale, as_probabilities

EPOCHS = 10
FIRST_STEP = 0.01
RIDGE = 1e-3
LEAST_RULES, MOST_RULES = 2, 8
ROWS_PER_COEFFICIENT = 10
LEAST_FIRST_WIDTH = 0.15


@dataclass(frozen=True)
class Anfis:
    scale: UnitScale
    premises: Floats  # the centres, then the widths: 2 x rules x features
    consequents: Floats  # rules x (features + 1) x classes

    def probabilities(self, rows: Floats) -> Floats:
        inputs = self.scale(rows)
        terms = _terms(_with_ones(inputs), firing(inputs, self.premises))
        flat = self.consequents.reshape(terms.shape[1], -1).T.copy()
        return as_probabilities(np.einsum("np,cp->nc", terms, flat))


def fit_anfis(rows: Floats, labels: Labels, classes: int, seed: int, epochs: int = EPOCHS) -> Anfis:
    scale = UnitScale.of(rows)
    inputs, targets = scale(rows), (labels[:, None] == np.arange(classes)).astype(float)
    premises, step = _first_premises(inputs, seed), FIRST_STEP
    errors: list[float] = []
    trend = ""
    for _ in range(epochs):
        strengths = firing(inputs, premises)
        consequents = least_squares(inputs, strengths, targets)
        error, gradient = error_and_gradient(inputs, targets, premises, strengths, consequents)
        if not errors or error < min(errors):
            best = Anfis(scale, premises, consequents)
        if errors:
            trend += "d" if error < errors[-1] else "u"
        errors.append(error)
        if trend.endswith(("dddd", "udud")):  # Jang's two rules for the step
            step, trend = step * (1.1 if trend.endswith("dddd") else 0.9), ""
        length = np.linalg.norm(gradient)
        if length < 1e-12:
            break
        premises = premises - step * gradient / length
    return best


def firing(inputs: Floats, premises: Floats) -> Floats:
    """Each rule's share of each row. In logarithms, since a product of memberships underflows."""
    centres, precisions = premises[0], premises[1] ** -2.0
    logarithms = (
        np.einsum("nd,rd->rn", inputs, centres * precisions)
        - np.einsum("nd,rd->rn", inputs * inputs, precisions / 2)
        - (centres * centres * precisions).sum(axis=1, keepdims=True) / 2
    )
    strengths = np.exp(logarithms - logarithms.max(axis=0))
    return (strengths / strengths.sum(axis=0)).T


def least_squares(inputs: Floats, strengths: Floats, targets: Floats) -> Floats:
    """The forward pass: with the memberships fixed, the output is linear in the consequents."""
    terms = _terms(_with_ones(inputs), strengths)
    # Ridge regression has two forms. Take the one with the smaller matrix.
    tall = terms.shape[0] >= terms.shape[1]
    gram = terms.T @ terms if tall else terms @ terms.T
    gram.flat[:: len(gram) + 1] += RIDGE
    solution = lapack.dposv(gram, terms.T @ targets if tall else targets)[1]
    return (solution if tall else terms.T @ solution).reshape(
        strengths.shape[1], -1, targets.shape[1]
    )


def error_and_gradient(
    inputs: Floats, targets: Floats, premises: Floats, strengths: Floats, consequents: Floats
) -> tuple[float, Floats]:
    """The backward pass: the squared error, and its gradient in the premises."""
    by_rule = consequents.transpose(0, 2, 1) @ _with_ones(inputs).T  # rules x classes x rows
    shares = strengths.T
    outputs = (by_rule * shares[:, None]).sum(axis=0)
    residuals = outputs - targets.T
    # The derivative in the logarithm of each rule's firing.
    blame = 2 * shares * ((by_rule - outputs) * residuals).sum(axis=1)
    centres, widths = premises
    total, first, second = blame.sum(axis=1, keepdims=True), blame @ inputs, blame @ inputs**2
    in_centres = (first - total * centres) / widths**2
    in_widths = (second - 2 * centres * first + total * centres**2) / widths**3
    return float((residuals**2).sum()), np.array([in_centres, in_widths])


def _first_premises(inputs: Floats, seed: int) -> Floats:
    wanted = len(inputs) // (ROWS_PER_COEFFICIENT * (inputs.shape[1] + 1))
    rules = min(max(wanted, LEAST_RULES), MOST_RULES, len(inputs))
    starts = inputs[np.random.default_rng(seed).choice(len(inputs), rules, replace=False)]
    with warnings.catch_warnings(action="ignore"):  # an empty cluster just makes no rule
        nearest = kmeans2(inputs, starts, minit="matrix", check_finite=False)[1]
    clusters = [inputs[nearest == rule] for rule in np.unique(nearest)]
    widths = np.maximum([rows.std(axis=0) for rows in clusters], LEAST_FIRST_WIDTH)
    return np.array([[rows.mean(axis=0) for rows in clusters], widths])


def _with_ones(inputs: Floats) -> Floats:
    return np.hstack([inputs, np.ones((len(inputs), 1))])


def _terms(extended: Floats, strengths: Floats) -> Floats:
    return np.einsum("nr,nd->nrd", strengths, extended, order="C").reshape(len(extended), -1)
