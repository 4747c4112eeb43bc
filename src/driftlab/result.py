"""What `driftlab.evaluate` returns."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from driftlab.evaluation.curve import accuracy_curve
from driftlab.evaluation.protocol import Trial
from driftlab.streams.spelling import label_array, label_order

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class _Details:
    learner: str
    model: Any
    curve: pd.DataFrame
    alarms: list[int]
    probabilities: pd.DataFrame | None
    confusion: pd.DataFrame


@dataclass(frozen=True, repr=False)
class Evaluation:
    scores: dict[str, float]
    """The numbers that `driftlab evaluate --json` prints, with NaN for an undefined one."""
    predictions: list[Any]
    """One for each row: a table's own label, or a file's text. None where there was none."""
    # Not a field, so that `asdict` and `==` are about the two above.
    _details: InitVar[_Details | None] = None

    def __post_init__(self, _details: _Details | None) -> None:
        object.__setattr__(self, "_details", _details)

    @classmethod
    def _of(cls, trial: Trial, learner: str, model: Any, further: Sequence[Any] = ()) -> Self:
        """`further` is the labels that only the model knows."""
        stream, outcome = trial.stream, trial.outcome
        own = stream.originals.labels if stream.originals else ()
        labels = [*own, *further] if own else list(stream.schema.classes)
        order = label_order(label_array(labels))
        classes = pd.Index(label_array(labels), tupleize_cols=False)
        confusion = pd.DataFrame(
            trial.card.confusion[np.ix_(order, order)], classes[order], classes[order]
        )
        if trial.card.confusion[:, -1].any():
            confusion["no prediction"] = trial.card.confusion[order, -1]
        odds = outcome.probabilities
        details = _Details(
            learner,
            model,
            pd.DataFrame(accuracy_curve(trial)),
            outcome.alarms.tolist(),
            None
            if odds is None
            else pd.DataFrame(odds[:, order], columns=classes[order], copy=False),
            confusion.rename_axis(index="actual", columns="predicted"),
        )
        predictions = np.fromiter([*labels, None], object)[outcome.predictions].tolist()
        return cls(trial.scores, predictions, details)

    @property
    def model(self) -> Any:
        """The trained learner: a `ScikitClassifier` for one of ours, or else the model itself."""
        return self._kept.model

    @property
    def curve(self) -> pd.DataFrame:
        """`accuracy` and `no_change_accuracy` in up to 100 windows, each ending at its `row`."""
        return self._kept.curve

    @property
    def alarms(self) -> list[int]:
        """For each drift alarm, the number of rows that had been predicted when it was raised."""
        return self._kept.alarms

    @property
    def probabilities(self) -> pd.DataFrame | None:
        """A column for each class. None if the learner has none, or they were not kept."""
        return self._kept.probabilities

    @property
    def confusion(self) -> pd.DataFrame:
        """The scored rows by actual class (down) and predicted class (across)."""
        return self._kept.confusion

    @property
    def class_recall(self) -> pd.Series:
        """The share of each class's rows that were predicted rightly."""
        return (self.confusion.to_numpy().diagonal() / self.confusion.sum(axis=1)).rename("recall")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve and the alarms. Given the axes of another result, it adds to them."""
        from driftlab.plotting.curve import draw_curve

        return draw_curve(ax, self._kept.learner, self.curve, self.alarms)

    def __repr__(self) -> str:
        shown = [repr(details.learner)] if (details := vars(self).get("_details")) else []
        shown += [f"{name}={self.scores[name]}" for name in ("scored",) if name in self.scores]
        names = [name for name in ("accuracy", "kappa", "kappa_t") if name in self.scores]
        shown += [f"{name}={self.scores[name]:.4f}" for name in names]
        shown += [f"alarms={len(details.alarms)}"] if details else []
        return f"Evaluation({', '.join(shown)})"

    @property
    def _kept(self) -> _Details:
        if (details := vars(self).get("_details")) is None:
            raise AttributeError("this Evaluation holds only scores and predictions")
        return details
