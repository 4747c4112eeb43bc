"""REPORT.md and report.html, from the tables, the executed notebooks and the verdicts."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import jinja2
import pandas as pd

from driftlab._utils import atomic
from driftlab.plotting.escaping import escape_markdown
from driftlab.plotting.page import html_page
from driftlab.plotting.tables import NOT_RUN, Table
from driftlab.replication.experiments.layout import Layout
from driftlab.replication.experiments.targets import Settings
from driftlab.replication.reporting.claims import KINDS, PAPERS
from driftlab.replication.reporting.provenance import provenance
from driftlab.replication.reporting.results import Results
from driftlab.replication.reporting.seeds import with_margin
from driftlab.replication.reporting.verdicts import TIE_IN_TIME, VERDICTS
from driftlab.replication.steps.findings import NotebookText
from driftlab.streams.sources.catalogue import catalogue

# These targets open their paper's part of the report. The others follow in the paper's order.
_LEADING_TARGETS = ("syncstream_table1", "syncstream_misses", "ca_table1")
_OPENING_PARAGRAPHS = 2  # the rest of a notebook's introduction is detail


@dataclass(frozen=True)
class Section:
    target: str
    title: str
    opening: str
    findings: str
    figure: bool
    has_table: bool
    table: str  # as Markdown; a table that goes with a figure is only linked
    was_run: bool

    @classmethod
    def load(cls, layout: Layout, target: str, figure: bool, table: pd.DataFrame | None) -> Self:
        notebook = NotebookText.load(layout.findings(target))
        opening = "\n\n".join(notebook.opening.split("\n\n")[:_OPENING_PARAGRAPHS])
        text = "" if figure else layout.tables(target)[1].read_text(encoding="utf-8")
        was_run = table is None or not (table == NOT_RUN).any(axis=1).all()
        return cls(
            target, notebook.title, opening, notebook.text, figure, table is not None, text, was_run
        )


def read_tables(results: Results, settings: Settings) -> dict[str, pd.DataFrame]:
    names = [name for name, kinds in settings["targets"].items() if kinds["table"]]
    return {name: pd.read_csv(results.existing(results.layout.tables(name)[0])) for name in names}


def write_report(
    results: Results, settings: Settings, tables: dict[str, pd.DataFrame], claims: pd.DataFrame
) -> None:
    layout, targets = results.layout, settings["targets"]
    order = sorted(targets, key=lambda name: (name.startswith("ca_"), name not in _LEADING_TARGETS))
    by_title: dict[str, list[Section]] = {}  # targets that share a notebook share a heading
    for name in order:
        section = Section.load(layout, name, targets[name]["figure"], tables.get(name))
        by_title.setdefault(section.title, []).append(section)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"text": escape_markdown, "percent": "{:.0%}".format}
    environment.filters["with_margin"] = with_margin
    text = environment.get_template("report.md.jinja").render(
        sections=by_title,
        claims=claims,
        papers=PAPERS,
        kinds=KINDS,
        verdicts=VERDICTS,
        tie_in_time=TIE_IN_TIME,
        previous_label_wins=_streams_where_no_change_wins(tables["syncstream_table1"]),
        distances=tables["ca_table1"].query("acc_distance.notna() and not fitted"),
        newest=tables["syncstream_fig6"].query("alarm_sample == 'newest'").right,
        provenance=provenance(),
        overrides=settings["config"]["overrides"],
        data_sets=[
            (entry, not layout.missing_note(name).is_file())
            for name, entry in catalogue().items()
            if name in settings["data_sets"]
        ],
    )
    text = re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
    if not results.is_official:
        return
    claims_file, markdown, page = layout.report()
    atomic.write_text(claims_file, Table(claims.drop(columns=["headline", "case"]), {}, "").csv())
    atomic.write_text(markdown, text)
    atomic.write_text(page, html_page("driftlab: a replication report", text, layout.root))


def _streams_where_no_change_wins(table: pd.DataFrame) -> list[str]:
    """The streams on which the no-change baseline beats every accuracy that the paper prints."""
    best = table.groupby("stream").accuracy_published.max()
    no_change = table[table.method == "no-change"].set_index("stream").accuracy_common_rows
    no_change = pd.to_numeric(no_change, errors="coerce")
    return [str(stream) for stream, accuracy in no_change.items() if accuracy > best[stream]]
