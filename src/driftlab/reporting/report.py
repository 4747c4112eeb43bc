"""REPORT.md and report.html, from the tables, the executed notebooks and the verdicts."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import yaml

from driftlab import atomic
from driftlab.experiments.layout import Layout
from driftlab.reporting.cases import CaseResults
from driftlab.reporting.claims import PAPERS, VERDICTS
from driftlab.reporting.escaping import for_markdown
from driftlab.reporting.page import html_page
from driftlab.reporting.provenance import provenance
from driftlab.reporting.results import published
from driftlab.reporting.tables import NOT_RUN, Table
from driftlab.steps.findings import Findings
from driftlab.streams.sources.catalogue import catalogue

LONGEST_SIDE_TABLE = 20  # rows; a longer table that goes with a figure is only linked


@dataclass(frozen=True)
class Section:
    target: str
    title: str
    opening: str
    findings: str
    figure: bool
    table: str | None  # as Markdown; empty if it is only linked

    @classmethod
    def of(cls, layout: Layout, target: str, figure: bool, table: pd.DataFrame | None) -> "Section":
        said = Findings.load(layout.findings(target))
        text = None
        if table is not None:
            shown = not figure or len(table) <= LONGEST_SIDE_TABLE
            text = layout.tables(target)[1].read_text(encoding="utf-8") if shown else ""
        return cls(target, said.title, said.opening, said.text, figure, text)


def read_tables(results: CaseResults) -> dict[str, pd.DataFrame]:
    names = [name for name, kinds in results.settings["targets"].items() if kinds["table"]]
    return {name: pd.read_csv(results.existing(results.layout.tables(name)[0])) for name in names}


def write_report(
    results: CaseResults, tables: dict[str, pd.DataFrame], claims: pd.DataFrame
) -> None:
    layout, config = results.layout, results.settings["config"]
    sections = [
        Section.of(layout, name, kinds["figure"], tables.get(name))
        for name, kinds in results.settings["targets"].items()
    ]
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"text": for_markdown, "number": _number}
    text = environment.get_template("report.md.jinja").render(
        sections=sections,
        claims=claims,
        papers=PAPERS,
        verdicts=VERDICTS,
        evidence=_Evidence(results, tables),
        provenance=provenance(),
        config=config,
        config_text=yaml.safe_dump(config, sort_keys=False, default_flow_style=None),
        data_sets={
            entry: not layout.missing_note(name).is_file()
            for name, entry in catalogue().items()
            if name in results.settings["data_sets"]
        },
    )
    text = re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
    if not results.is_official:
        return
    claims_file, markdown, page = layout.report()
    atomic.write_text(claims_file, Table(claims, {}, "").csv())
    atomic.write_text(markdown, text)
    atomic.write_text(page, html_page("driftlab: a replication report", text, layout.root))


def _number(value: float, form: str = ".4f") -> str:
    return NOT_RUN if math.isnan(value) else format(value, form)


class _Evidence:
    """The numbers in the report's prose. NaN stands for a run that is not there."""

    def __init__(self, results: CaseResults, tables: dict[str, pd.DataFrame]) -> None:
        self._results, self._tables = results, tables

    def cell(self, table: str, column: str, **wanted: Any) -> float:
        rows = self._tables[table]
        for name, value in wanted.items():
            rows = rows[rows[name] == value]
        return float(pd.to_numeric(rows[column], errors="coerce").mean())

    def accuracy(self, stream: str, method: str, column: str = "accuracy_common_rows") -> float:
        return self.cell("syncstream_table1", column, stream=stream, method=method)

    def program(self, stream: str) -> float:
        return published("syncstream_program").set_index("stream").accuracy[stream]

    def with_todays_moa(self, learner: str) -> float:
        return self._results.totals("electricity", f"{learner}.current", 1).get(
            "accuracy", math.nan
        )

    def after_uniform_chunks(self) -> tuple[float, float, float]:
        """Spam's chunks of one class, and the ensemble's accuracy after them and elsewhere."""
        if not self._results.was_run("spam") or self._results.totals("spam", "awe").empty:
            return math.nan, math.nan, math.nan
        run = self._results.run("spam", "awe")
        size = run.parameters["chunk_size"]
        chunks = run.labels[: len(run.labels) // size * size].reshape(-1, size)
        uniform = np.ptp(chunks, axis=1) == 0
        after = np.r_[False, uniform].repeat(size)[: len(run.labels)]
        right = pd.Series(run.predictions == run.labels)
        return float(uniform.sum()), right[after].mean(), right[~after].mean()
