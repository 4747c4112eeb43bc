"""The learners by name. Each is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from driftlab._utils.errors import unknown

if TYPE_CHECKING:
    from driftlab.learners.base import Learner

LEARNERS = {
    "syncstream": "driftlab.learners.syncstream.learner:SyncStream",
    "hat": "driftlab.learners.moa.adaptive_tree:HoeffdingAdaptiveTree",
    "ozabag-adwin": "driftlab.learners.moa.bagging:OzaBagAdwin",
    "awe": "driftlab.learners.moa.weighted_ensemble:AccuracyWeightedEnsemble",
    "hoeffding-tree": "driftlab.learners.moa.hoeffding_tree:HoeffdingTree",
    "naive-bayes": "driftlab.learners.moa.hoeffding_tree:NaiveBayes",
    "arf": "driftlab.learners.moa.random_forest:AdaptiveRandomForest",
    "srp": "driftlab.learners.moa.random_patches:StreamingRandomPatches",
    "leveraging-bag": "driftlab.learners.moa.bagging:LeveragingBag",
    "sam-knn": "driftlab.learners.sam.learner:SamKnn",
    "mixture": "driftlab.learners.mixture.learner:Mixture",
    "iblstreams": "driftlab.learners.neighbours.iblstreams:IblStreams",
    "pasc": "driftlab.learners.pasc:Pasc",
    "knn": "driftlab.learners.neighbours.knn:WindowKnn",
    "no-change": "driftlab.learners.no_change:NoChange",
    "majority": "driftlab.learners.majority:Majority",
    "ca": "driftlab.learners.automata.automaton:Automaton",
    "windowing": "driftlab.learners.retraining.windowing:Windowing",
    "ensemble": "driftlab.learners.retraining.ensemble:ChunkEnsemble",
    "retrain": "driftlab.learners.retraining.periodic:Retrain",
    "reset": "driftlab.learners.reset.learner:Reset",
}


def import_path(name: str) -> str:
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    return LEARNERS[name]


def learner_class(name: str) -> "type[Learner]":
    module, attribute = import_path(name).split(":")
    return getattr(import_module(module), attribute)
