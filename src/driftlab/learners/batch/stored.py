"""Loads a fitted base learner from its saved state."""

from driftlab.learners.batch.model import Constant, FittedModel, WeightedVote
from driftlab.state import SavedState, require
from driftlab.streams.schema import Schema


def load_model(saved: SavedState, schema: Schema) -> FittedModel:
    """Load a model. Only the module for its kind is imported, as in `BaseLearner`."""
    kind = saved.word("kind", ("constant", "vote", "dt", "anfis", "svm", "estimator"))
    if kind == "constant":
        return Constant(saved.weights("shares", "classes"))
    if kind == "vote":
        voters = [
            (float(v.weights("weight")), load_model(v, schema)) for v in saved.parts("voters")
        ]
        require(sum(weight for weight, _ in voters) > 0, "voters")
        return WeightedVote(voters)
    if kind == "dt":
        from driftlab.learners.batch.c45 import C45

        return C45.saved(saved, schema)
    if kind == "anfis":
        from driftlab.learners.batch.anfis import Anfis

        return Anfis.saved(saved)
    from driftlab.learners.batch.scikit import FittedEstimator, LinearModel

    if kind == "svm":
        return LinearModel.saved(saved, len(schema.classes))
    require(hasattr(saved["estimator"], "predict"), "estimator")
    return FittedEstimator(saved["estimator"], saved["known"], len(schema.classes), saved["table"])
