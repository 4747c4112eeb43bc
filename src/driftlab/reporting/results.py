"""A notebook's view of the results: the tidy metrics, and where its products go."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from driftlab import folders
from driftlab.errors import UserError
from driftlab.experiments.layout import OWNED_BY, Layout
from driftlab.reporting.escaping import for_markdown
from driftlab.reporting.png import figure_png
from driftlab.reporting.style import save_figure
from driftlab.reporting.tables import Table
from driftlab.steps.findings import OFFICIAL_RUN

# Methods are compared from here on: SyncStream spends the earlier rows on filling its P-Tree.
COMMON_FIRST_ROW = 501


class MissingResultsError(UserError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


class Results:
    """Only the workflow's run of a notebook is official. Run by hand, it shows but never writes."""

    def __init__(self, folder: str | None, target: str, overrides: Mapping[str, Any]) -> None:
        root = folders.PROJECT / "results" / "full" if folder is None else Path(folder)
        self.layout, self.target = Layout(root.resolve()), target
        self.is_official = os.environ.get(OFFICIAL_RUN) == target
        for learner, parameters in overrides.items():
            if changes := ", ".join(f"{key}={value}" for key, value in parameters.items()):
                say(f"**Not the default:** {for_markdown(f'{learner} ran with {changes}')}.")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """One row for each stream, method, span of rows and metric. A run not run has none."""
        path = self.existing(self.layout.metrics(self.target))
        names = {"stream": str, "method": str}
        table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values={"value": "nan"})
        return table.assign(method=table.method.str.removesuffix(OWNED_BY + self.target))

    def existing(self, path: Path) -> Path:
        if not path.exists():
            command = f"./run {'smoke ' * (self.layout.root.name == 'smoke')}{self.target}"
            name = path.relative_to(self.layout.root.parent)
            raise MissingResultsError(f"{name} is not there yet. `{command}` makes it.")
        return path

    def was_run(self, stream: str) -> bool:
        return bool((self.metrics.stream == stream).any())

    def save_figure(self, figure: Figure) -> Image:
        """Write the PNG and the PDF, and return a lighter copy to show in the notebook."""
        if self.is_official:
            save_figure(figure, self.layout.figures(self.target))
        return shown(figure)

    def save_table(self, table: Table) -> Table:
        if self.is_official:
            table.save(self.layout.tables(self.target))
        return table


def published(name: str) -> pd.DataFrame:
    """Numbers that others printed, from data/published."""
    return pd.read_csv(folders.PROJECT / "data" / "published" / f"{name}.csv", comment="#")


def papers_methods(methods: Mapping[str, Any]) -> list[str]:
    """Those of the config's methods that are in SyncStream's Table 1, and not only in name."""
    printed = set(published("syncstream_table1").method)
    return [
        name
        for name, entry in methods.items()
        if name in printed and entry["learner"] == name.removesuffix("-pca").removesuffix("-stat")
    ]


def shown(figure: Figure) -> Image:
    return Image(figure_png(figure, dpi=120))


def say(*paragraphs: str) -> None:
    """Show prose whose numbers come from the results."""
    display(Markdown("\n\n".join(paragraphs)))
