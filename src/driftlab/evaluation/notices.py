"""Telling the user that a learner did badly, and what may be the cause."""

import math

from driftlab._utils.errors import warn
from driftlab.evaluation.result import Result
from driftlab.learners.registry import learner_class
from driftlab.model.spec import LearnerSpec

_MIN_SCORED = 30  # fewer rows say nothing about a learner
_BASELINES = {"kappa_m": "the majority class", "kappa_t": "the previous label"}


def give_notices(title: str, spec: LearnerSpec, result: Result, scores: dict[str, float]) -> None:
    for notice in result.notices:
        warn(f"{title}: {notice}")
    if result.protocol.tolerance is not None and "true_changes" not in result.tables:
        warn(f"{title}: the alarms are not scored, as this stream's true changes are not known")
    accuracy, unbeaten = scores["accuracy"], []
    for metric, name in _BASELINES.items():
        if not (kappa := scores[metric]) > 0:  # it is undefined if the baseline is always right
            baseline = 1 if math.isnan(kappa) else (accuracy - kappa) / (1 - kappa)
            unbeaten.append(f"{name} ({baseline:.4f})")
    is_baseline = not spec.is_external and learner_class(spec.name).ignores_features
    if unbeaten and scores["scored"] >= _MIN_SCORED and not is_baseline:
        warn(f"{title} ({accuracy:.4f}) is no better than guessing {' or '.join(unbeaten)}")
