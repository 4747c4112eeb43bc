"""The files and the page of a comparison."""

from pathlib import Path

import matplotlib as mpl

from driftlab.comparison.comparison import Comparison
from driftlab.comparison.folder import OutputFolder, files_of
from driftlab.comparison.report import figures, tables
from driftlab.plotting import style
from driftlab.plotting.escaping import escape_markdown
from driftlab.plotting.page import html_page
from driftlab.plotting.tables import Table

# The stem of each part's files, and its heading on the page.
SECTIONS = {
    "paper": "Streams by learners",
    "ranks": "Across the streams",
    "pairs": "Pair by pair",
    "sweeps": "Sweeps",
    "curves": "Along the streams",
    "table": "All metrics",
}


def write_comparison(comparison: Comparison, out: Path) -> None:
    with OutputFolder(out).replacing_files() as draft, mpl.rc_context():

        def table(stem: str, made: Table) -> str:
            made.save(draft / name for name in files_of(stem) if not name.endswith(("png", "pdf")))
            return made.markdown()

        def figure(stem: str, description: str) -> str:
            drawn = figures.KINDS[stem](comparison, style.new_figure)
            style.save_figure(drawn, (draft / f"{stem}.{suffix}" for suffix in ("png", "pdf")))
            return f"![{description}]({stem}.png)"

        parts = {"paper": [table("paper", tables.for_a_paper(comparison))]}
        if comparison.ranking:
            parts["ranks"] = [table("ranks", tables.ranks(comparison))]
            parts["ranks"].append(figure("ranks", "Critical differences"))
            parts["pairs"] = [table("pairs", tables.pairs(comparison))]
        if any(method.swept for method in comparison.study.methods):
            parts["sweeps"] = [figure("sweeps", "The score against each swept parameter")]
        parts["curves"] = [figure("curves", "Accuracy along each stream, with drift alarms")]
        parts["table"] = [table("table", tables.all_metrics(comparison))]

        page = ["# Comparison of stream learners"]
        page += [f"- **Failed:** {escape_markdown(line)}" for line in comparison.failure_lines()]
        for stem, content in parts.items():
            page += [f"## {SECTIONS[stem]}", *content]
        (draft / "scores.csv").write_text(Table(comparison.scores, {}, "").csv(), "utf-8")
        (draft / "index.html").write_text(
            html_page("driftlab compare", "\n\n".join(page), draft), "utf-8"
        )
