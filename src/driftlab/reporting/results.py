"""A notebook's view of the results: what it may read, and where its products go."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from driftlab import folders
from driftlab.errors import UserError
from driftlab.evaluation.runs import Run
from driftlab.pipeline.layout import Layout
from driftlab.pipeline.prepared import open_prepared
from driftlab.reporting.png import figure_png
from driftlab.reporting.style import save_figure
from driftlab.reporting.tables import Table
from driftlab.streams.stream import Stream

# Methods are compared from here on: SyncStream spends the earlier rows on filling its P-Tree.
COMMON_FIRST_ROW = 501


class Results:
    def __init__(self, folder: str | None, target: str | None) -> None:
        if folder is None or target is None:
            raise UserError("set the parameters, say folder='results/full' and the target's name")
        self.layout, self.target = Layout(Path(folder)), target
        order = json.loads(self.layout.order(f"notebooks/{target}").read_bytes())
        self.streams: dict[str, str] = order["streams"]  # name -> title
        self.methods: dict[str, dict[str, Any]] = order["methods"]
        self._batches = {(stream, method): batch for stream, method, batch in order["runs"]}
        self.details: dict[str, Any] = order["details"]

    @cached_property
    def metrics(self) -> pd.DataFrame:
        names = {"stream": str, "method": str}
        path = self.layout.metrics(self.target)
        return pd.read_csv(path, dtype=names, keep_default_na=False, na_values={"value": "nan"})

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

    def was_run(self, stream: str) -> bool:
        return bool((self.metrics.stream == stream).any())

    def label(self, method: str) -> str:
        return self.methods[method].get("label", method)

    def run(self, stream: str, method: str) -> Run:
        return Run.load(self.layout.run(stream, method, self._batches[stream, method]))

    def runs(self) -> list[Run]:
        """All the runs behind this target."""
        return [self.run(*names) for names in self._batches]

    def stream(self, name: str) -> Stream:
        return open_prepared(self.layout.stream(name))

    def save_figure(self, figure: Figure) -> Image:
        """Write the PNG and the PDF, and return a lighter copy to show in the notebook."""
        save_figure(figure, self.layout.figures(self.target))
        return Image(figure_png(figure, dpi=120))

    def save_table(self, table: Table) -> Table:
        table.save(self.layout.tables(self.target))
        return table

    def _rows(self, stream: str, method: str, scope: str) -> pd.DataFrame:
        table = self.metrics
        return table[(table.stream == stream) & (table.method == method) & (table.scope == scope)]


def published(name: str) -> pd.DataFrame:
    """Numbers that others printed, from data/published."""
    return pd.read_csv(folders.PROJECT / "data" / "published" / f"{name}.csv", comment="#")


def say(*paragraphs: str) -> None:
    """Show prose whose numbers come from the results."""
    display(Markdown("\n\n".join(paragraphs)))
