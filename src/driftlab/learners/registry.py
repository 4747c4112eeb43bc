"""The learners by name. Each is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from driftlab.errors import unknown

if TYPE_CHECKING:
    from driftlab.learners.base import Learner

LEARNERS = {
    "syncstream": "driftlab.learners.syncstream.learner:SyncStream",
    "knn": "driftlab.learners.knn:WindowKnn",
    "no-change": "driftlab.learners.no_change:NoChange",
    "majority": "driftlab.learners.majority:Majority",
}


def import_path(name: str) -> str:
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    return LEARNERS[name]


def learner_class(name: str) -> "type[Learner]":
    module, attribute = import_path(name).split(":")
    return getattr(import_module(module), attribute)
