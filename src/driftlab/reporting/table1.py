"""SyncStream's Table 1: published beside measured."""

from typing import Any

import pandas as pd

from driftlab.reporting.results import COMMON_FIRST_ROW, Results, published
from driftlab.reporting.tables import NOT_RUN, Table

PAPERS_ROWS, OUR_ROWS = "the paper's methods", "added here"

_COMPARED = {
    "accuracy": ("Accuracy", ".4f"),
    "precision": ("Precision", ".4f"),
    "recall": ("Recall", ".4f"),
    "f1": ("F1", ".4f"),
    "seconds": ("Seconds", ",.2f"),
}

_CAPTION = (
    "Table 1 of Shao, Ahmadi and Kramer (2014), published beside measured. Each method of the "
    "paper is scored from the row that the paper used. The last two columns are added here and "
    f"put all methods on the same rows, {COMMON_FIRST_ROW} onward; kappa-temporal is below 0 "
    "where the previous label does better. Measured seconds are the learner's CPU time on one "
    "thread; the published ones are from the authors' machine of 2014."
)


def table1(results: Results) -> Table:
    printed = published("syncstream_table1").set_index(["stream", "method"])
    printed["seconds"] = printed.milliseconds / 1000
    first_rows = printed.first_row.groupby("method").first()
    methods = sorted(results.methods, key=lambda method: method not in first_rows)
    rows = []
    for stream, title in results.streams.items():
        for method in methods:
            first_row = int(first_rows.get(method, COMMON_FIRST_ROW))
            own, common = results.totals(stream, method, first_row), results.totals(stream, method)
            theirs = printed.loc[stream, method] if (stream, method) in printed.index else {}
            row: dict[str, Any] = {
                "stream": title,
                "group": PAPERS_ROWS if method in first_rows else OUR_ROWS,
                "method": method,
                "label": results.label(method),
                "first_row": first_row,
            }
            for metric in _COMPARED:
                row[f"{metric}_published"] = theirs.get(metric)
                row[f"{metric}_measured"] = own.get(metric, NOT_RUN)
            row["accuracy_common_rows"] = common.get("accuracy", NOT_RUN)
            row["kappa_t_common_rows"] = common.get("kappa_t", NOT_RUN)
            rows.append(row | {"published_note": theirs.get("note")})
    frame = pd.DataFrame(rows)

    columns = {"label": ("Method", ""), "first_row": ("First row", "d")}
    for metric, (heading, number) in _COMPARED.items():
        for origin in ("published", "measured"):
            columns[f"{metric}_{origin}"] = (f"{heading}, {origin}", number)
    columns["accuracy_common_rows"] = (f"Accuracy, from {COMMON_FIRST_ROW}", ".4f")
    columns["kappa_t_common_rows"] = (f"Kappa-temporal, from {COMMON_FIRST_ROW}", ".3f")
    notes = "".join(
        f" Published {row.label} on {row.stream}: {row.published_note}."
        for row in frame.dropna(subset="published_note").itertuples()
    )
    return Table(frame, columns, _CAPTION + notes, section_by=("stream", "group"))
