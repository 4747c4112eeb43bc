"""The results of a notebook that needs the runs themselves, or the facts of each case."""

from typing import Any

import pandas as pd

from driftlab.evaluation.runs import Run
from driftlab.experiments.config import default_config
from driftlab.experiments.designs import design_of
from driftlab.experiments.plan import Plan
from driftlab.experiments.targets import Settings
from driftlab.reporting.results import COMMON_FIRST_ROW, Results
from driftlab.streams.sources.catalogue import title_of


class CaseResults(Results):
    def __init__(
        self, folder: str | None, target: str, settings: Settings | None, overrides: dict[str, Any]
    ) -> None:
        super().__init__(folder, target, overrides)
        if settings is None:
            settings = Plan(default_config()).targets[target].settings
        design = design_of(target, settings, overrides)
        self.settings, self.details = settings, design.details
        self.methods: dict[str, dict[str, Any]] = settings.get("methods", {})
        streams = (*(run.stream for run in design.runs), *design.streams)
        self.streams = {stream: title_of(stream) for stream in streams}
        self._paths = {(run.stream, run.method): run.path(self.layout) for run in design.runs}

    def totals(self, stream: str, method: str, first_row: int = COMMON_FIRST_ROW) -> pd.Series:
        """A run's metrics from `first_row` to the end, and its seconds. Empty if not run."""
        rows = self._rows(stream, method, "total")
        rows = rows[(rows.first_row == first_row) | (rows.metric == "seconds")]
        return rows.set_index("metric").value

    def cases(self) -> pd.DataFrame:
        """The target's cases, each with the totals of its run; NaN if it was not run."""
        totals = self.metrics[self.metrics.scope == "total"]
        # Of a metric's spans the last is the common one.
        wide = totals.pivot_table("value", ["stream", "method"], "metric", aggfunc="last")
        return pd.DataFrame(self.details["cases"]).join(wide, on=["stream", "method"])

    def curve(self, stream: str, method: str) -> pd.DataFrame:
        """A run's metrics in consecutive windows, by each window's last row."""
        return self._rows(stream, method, "window").pivot(
            index="last_row", columns="metric", values="value"
        )

    def label(self, method: str) -> str:
        return self.methods[method].get("label", method)

    def run(self, stream: str, method: str) -> Run:
        return Run.load(self.existing(self._paths[stream, method]))

    def _rows(self, stream: str, method: str, scope: str) -> pd.DataFrame:
        table = self.metrics
        return table[(table.stream == stream) & (table.method == method) & (table.scope == scope)]
