"""One of our learners, with all that it takes to go on with the next table."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Floats
from driftlab._utils.errors import UserError
from driftlab.evaluation.protocol import Protocol, Trial
from driftlab.learners.base import Learner
from driftlab.learners.registry import learner_class
from driftlab.model import saving
from driftlab.model.pending import PendingLabels
from driftlab.state import SavedState, require
from driftlab.streams.layout import ColumnLayout, FittedSchema
from driftlab.streams.schema import Schema
from driftlab.streams.spelling import label_array, typed
from driftlab.streams.stream import Stream

_KIND = "ScikitClassifier"


@dataclass
class Trained:
    name: str
    parameters: Mapping[str, Any] | None  # as they were given
    learner: Learner
    labels: np.ndarray  # the user's own, in the order of the learner's classes
    layout: ColumnLayout
    latest: Floats
    backlog: PendingLabels
    # Whether rows go through the reader, or are numbers that the user has coded as in `nominal`.
    reads_tables: bool = True
    nominal: Mapping[int, int] | None = None

    @classmethod
    def start(
        cls,
        name: str,
        parameters: Mapping[str, Any] | None,
        stream: Stream,
        nominal: Mapping[int, int] | None = None,
    ) -> Self:
        """A new learner, which has not seen the stream yet."""
        schema, width = _with_codes(stream.schema, nominal or {}), len(stream.schema.features)
        learner = learner_class(name)(schema, **(parameters or {}))
        labels = label_array(stream.originals.labels if stream.originals else schema.classes)
        layout, backlog = stream.layout or ColumnLayout.plain(width), PendingLabels.empty(width)
        return cls(
            name, parameters, learner, labels, layout, np.zeros(width), backlog, True, nominal
        )

    @property
    def earlier(self) -> FittedSchema:
        return FittedSchema(
            self.learner.schema, tuple(self.labels.tolist()), self.layout, self.latest
        )

    def with_room_for(self, stream: Stream) -> tuple[Learner, np.ndarray]:
        """The learner and its labels, or wider copies. `stream` was read after `earlier`."""
        old, new = self.learner.schema, _with_codes(stream.schema, self.nominal or {})
        if (old.value_counts, old.classes) == (new.value_counts, new.classes):
            return self.learner, self.labels
        pairs = zip(old.features, new.features, strict=True)
        features = tuple(replace(known, values=now.values) for known, now in pairs)
        known, names = self.labels.tolist(), new.classes[len(old.classes) :]
        if all(isinstance(label, str) for label in known):
            added = list(names)
        else:
            added = (
                list(stream.originals.labels[len(known) :]) if stream.originals else typed(names)
            )
        labels = label_array(known + added) if added else self.labels
        return self.learner.widened(replace(new, features=features)), labels

    def follow(
        self,
        stream: Stream,
        conditions: Protocol,
        probabilities: bool = False,
        progress: Callable[[int], object] | None = None,
    ) -> Trial:
        self.learner, self.labels = self.with_room_for(stream)
        trial = Trial.run(self.learner, stream, conditions, self.backlog, probabilities, progress)
        self.latest, self.backlog = stream.features[-1].copy(), trial.outcome.backlog
        self.reads_tables = True
        return trial

    def save(self, path: Path) -> None:
        plain = ("labels", "latest", "reads_tables", "parameters", "nominal")
        extras = {name: getattr(self, name) for name in plain}
        extras |= {"layout": asdict(self.layout), "backlog": asdict(self.backlog)}
        saving.save(path, _KIND, self.name, self.learner, extras)

    @classmethod
    def load(cls, path: Path) -> Self:
        with saving.loading(path, _KIND) as (name, learner, extras):
            schema, layout = learner.schema, ColumnLayout(**extras["layout"])
            places = {*layout.positions, layout.label_position}
            require(len(places) == len(schema.features) + 1, "layout")
            require(min(places) >= 0 and max(places) < layout.width, "layout")
            require(layout.names is None or len(layout.names) == len(schema.features), "names")
            require(extras["labels"].shape == (len(schema.classes),), "labels")
            (latest,) = SavedState({"row": extras["latest"][None]}, schema).rows("row", 1)
            left = SavedState(extras["backlog"], schema)
            backlog = PendingLabels(
                left.integer("seen"),
                left.rows("rows", "n"),
                left.labels("labels", "n", low=NO_LABEL),
            )
            checked = {"layout": layout, "latest": latest, "backlog": backlog}
            return cls(name=name, learner=learner, **extras | checked)


def _with_codes(schema: Schema, nominal: Mapping[int, int]) -> Schema:
    """Make columns of 0, 1, and so on nominal. `nominal` has their positions and value counts."""
    features = list(schema.features)
    if not set(nominal) <= set(range(len(features))):
        raise UserError(f"the keys of nominal must be positions below {len(features)}")
    for at, count in nominal.items():
        values = features[at].values or tuple(map(str, range(count))) or None
        features[at] = replace(features[at], values=values)
    return replace(schema, features=tuple(features))
