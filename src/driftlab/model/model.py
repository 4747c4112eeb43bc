"""A learner, with all that it needs to go on with the next part of its stream."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from driftlab._utils.arrays import NO_LABEL
from driftlab._utils.errors import UserError
from driftlab.learners.base import Learner, Output
from driftlab.model.external import External
from driftlab.model.history import History
from driftlab.model.pending import PendingRows
from driftlab.model.relearning import KeptRows, relearn
from driftlab.model.spec import LearnerSpec
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.schema import Schema
from driftlab.streams.spelling import label_array, typed
from driftlab.streams.stream import Stream


@dataclass
class Model:
    """What `evaluate` trains. The learner is made when the first stream shows its schema."""

    spec: LearnerSpec
    nominal: Mapping[int, int] | None = None  # see `ScikitClassifier`
    learner: Learner | None = None
    fitted: FittedSchema | None = None  # how later rows are encoded
    pending: PendingRows | None = None
    history: History = field(default_factory=History)
    kept: KeptRows | None = None  # while a feature has had nothing but gaps

    def prepare(self, stream: Stream) -> Learner:
        """Make the learner, or make room in it. `stream` was read with `self.fitted`."""
        if self.learner and self.fitted:
            layout, latest = self.fitted.layout, self.fitted.latest
            if isinstance(self.learner, External):
                self.learner.follow(stream)
            if self.kept and self.pending and stream.layout:
                decided = sorted({*layout.undecided} - {*stream.layout.undecided})
                if decided and not self.spec.is_external:
                    self.learner = relearn(
                        self.learner, decided, stream, self.kept, self.pending["rows"]
                    )
                layout = replace(layout, undecided=stream.layout.undecided)
            if stream.layout:
                layout = layout.with_roles_of(stream.layout)
            self.learner, known = _widened(self.learner, stream.schema), self.fitted.labels
        else:
            schema, width = _with_codes(stream.schema, self.nominal), len(stream.schema.features)
            self.learner, known = self.spec.build(replace(stream, schema=schema)), ()
            layout, latest = stream.layout or ColumnLayout.plain(width), np.zeros(width)
        labels = original_labels(stream, self.learner.schema.classes, known)
        self.fitted = FittedSchema(self.learner.schema, labels, layout, latest)
        return self.learner

    def predict(self, stream: Stream, probabilities: bool = False) -> Output:
        """This leaves no trace: a new nominal value gets its room in a copy of the learner."""
        assert self.learner
        learner, unlabelled = _widened(self.learner, stream.schema), np.full(len(stream), NO_LABEL)
        return learner.test_then_train(stream.features, unlabelled, None, probabilities)

    @property
    def parameters(self) -> dict[str, Any]:
        """All of them, checked. A loaded learner keeps its own, whatever today's defaults are."""
        return self.learner.settings.model_dump() if self.learner else self.spec.arguments()

    @property
    def labels(self) -> np.ndarray:
        """The user's own labels, in the order of the learner's classes."""
        return label_array(self.fitted.labels if self.fitted else ())


def original_labels(
    stream: Stream, classes: Sequence[str], known: Sequence[Any] = ()
) -> tuple[Any, ...]:
    """The classes as the user's program has them. New ones get the type of the `known` ones."""
    given = stream.originals.labels if stream.originals else ()
    known = known or given or classes
    added = classes[len(known) :]
    if all(isinstance(label, str) for label in known):
        return (*known, *added)
    return (*known, *(given[len(known) :] or typed(added)))


def _widened(learner: Learner, schema: Schema) -> Learner:
    """The learner, or a copy with room for the new classes and values. The old bounds stay."""
    old = learner.schema
    if (old.value_counts, old.classes) == (schema.value_counts, schema.classes):
        return learner
    pairs = zip(old.features, schema.features, strict=True)
    features = tuple(replace(known, values=now.values) for known, now in pairs)
    return learner.widened(replace(schema, features=features))


def _with_codes(schema: Schema, nominal: Mapping[int, int] | None) -> Schema:
    """Make columns of 0, 1, and so on nominal. `nominal` has their positions and value counts."""
    features = list(schema.features)
    if nominal and not (isinstance(nominal, Mapping) and {*nominal} <= {*range(len(features))}):
        raise UserError(f"nominal must map positions below {len(features)} to numbers of values")
    for at, count in (nominal or {}).items():
        values = features[at].values or tuple(map(str, range(count))) or None
        features[at] = replace(features[at], values=values)
    return replace(schema, features=tuple(features))
