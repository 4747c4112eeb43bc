"""The tables of a comparison."""

import math
from typing import Any

import pandas as pd

from driftlab.comparison.entries import BLOCKS
from driftlab.comparison.findings import Findings
from driftlab.comparison.methods import REFERENCE
from driftlab.evaluation.metrics import METRICS
from driftlab.evaluation.scorecard import FURTHER_METRICS
from driftlab.plotting.tables import Bold, Table

FAILED = "failed"
METRIC_COLUMNS = {
    "accuracy": ("Accuracy", ".4f"),
    "precision": ("Precision", ".4f"),
    "recall": ("Recall", ".4f"),
    "f1": ("F1", ".4f"),
    "kappa": ("Kappa", ".3f"),
    "kappa_t": ("Kappa-temporal", ".3f"),
    "kappa_m": ("Kappa-M", ".3f"),
    "balanced_accuracy": ("Balanced accuracy", ".4f"),
    "g_mean": ("G-mean", ".4f"),
    "log_loss": ("Log loss", ".4f"),
    "auc": ("AUC", ".4f"),
    "seconds": ("Seconds", ",.2f"),
}


def for_a_paper(findings: Findings) -> Table:
    """Streams by learners. Its CSV has the bare means."""
    study, (name, digits) = findings.study, METRIC_COLUMNS[findings.study.metric]
    rows = [[stream, *_cells(findings, stream, digits)] for stream in findings.streams]
    means = [[stream, *findings.table.loc[stream]] for stream in findings.streams]
    if findings.ranking:
        rank = findings.ranks.set_index("learner")["mean_rank"].reindex(findings.methods)
        rows.append(["Mean rank", *(_marked(value, rank.min(), ".2f") for value in rank)])
        means.append(["Mean rank", *rank])
    # Keyed by position, since a learner may be called anything.
    columns = {"0": ("Stream", "")} | {
        str(n): (m, digits) for n, m in enumerate(findings.methods, 1)
    }
    caption = f"{name}, with the best in bold. {_conditions(findings)}"
    if study.seeds > 1:
        caption += (
            f" Means and standard deviations over {study.seeds} seeds; there is no deviation "
            "where the seed changed nothing."
        )
    return Table(
        pd.DataFrame(rows, columns=list(columns), dtype=object),
        columns,
        caption + _left_out(findings),
        last_rows=len(rows) - len(findings.streams),
        stored=pd.DataFrame(means, columns=["stream", *findings.methods]),
    )


def all_metrics(findings: Findings) -> Table:
    rows, seeds = [], findings.study.seeds
    reference = next(m.title for m in findings.study.methods if m.learner == REFERENCE)
    for stream in findings.streams:
        entries = {m: entry for (s, m), entry in findings.means.items() if s == stream}
        best = max(entries.values(), key=lambda entry: entry.scores["accuracy"])
        for method, entry in entries.items():
            row: dict[str, Any] = {"stream": stream, "learner": method}
            row |= {name: entry.scores[name] for name in ("scored", *METRICS, "seconds")}
            for name, other in (("against_no_change", entries[reference]), ("against_best", best)):
                row[name], row[f"{name}_margin"] = (
                    (None, None) if other is entry else entry.against(other)
                )
            rows.append(row | {name: entry.scores[name] for name in FURTHER_METRICS})
    columns = {
        "learner": ("Learner", ""),
        "accuracy": METRIC_COLUMNS["accuracy"],
        "against_no_change": ("Against no-change", "+.4f"),
        "against_no_change_margin": ("±", ".4f"),
        "against_best": ("Against the best", "+.4f"),
        "against_best_margin": ("±", ".4f"),
    } | {
        name: METRIC_COLUMNS[name] for name in (*METRICS, "kappa_m", "balanced_accuracy", "seconds")
    }
    caption = (
        f"{_conditions(findings)} {f'Means over {seeds} seeds. ' * (seeds > 1)}Margins are those "
        f"of 95% intervals from up to {BLOCKS} consecutive blocks of rows, paired between the "
        "two learners."
    )
    return Table(pd.DataFrame(rows), columns, caption, ("stream",))


def ranks(findings: Findings) -> Table:
    ranking = findings.ranking
    assert ranking
    test = (
        "is undefined here" if math.isnan(ranking.p_value) else f"gives p = {ranking.p_value:.3g}"
    )
    caption = (
        f"Mean ranks by {findings.study.metric} over {len(findings.ranked)} streams. Friedman's "
        f"test {test}. By Nemenyi's test, ranks differ at the 0.05 level if they are "
        f"{ranking.critical_difference:.2f} apart.{_left_out(findings)}"
    )
    columns = {"learner": ("Learner", ""), "mean_rank": ("Mean rank", ".2f")}
    return Table(findings.ranks, columns, caption)


def pairs(findings: Findings) -> Table:
    streams, count = len(findings.ranked), len(findings.pairs)
    caption = (
        f"Wilcoxon's two-sided signed-rank test of {findings.study.metric} over {streams} "
        "streams, for each pair of learners, with Holm's correction."
    )
    if streams < (needed := math.ceil(math.log2(2 * count / 0.05))):
        caption += f" With fewer than {needed} streams no corrected p can reach 0.05."
    columns = {"learner": ("Learner", ""), "other": ("Against", "")}
    columns |= {name: (name.capitalize(), "d") for name in ("wins", "ties", "losses")}
    columns |= {"wilcoxon_p": ("p", ".4f"), "holm_p": ("Corrected p", ".4f")}
    return Table(findings.pairs, columns, caption)


def as_text(findings: Findings) -> str:
    table = for_a_paper(findings)
    # A line for each learner, since a terminal is narrow and the titles are long.
    shown = table.frame.set_index("0").T.set_axis(findings.methods).rename_axis(columns=None)
    shown = shown.map(lambda cell: cell.replace("±", "+-").replace("−", "-").replace("–", "-"))
    return f"{METRIC_COLUMNS[findings.study.metric][0]}\n{shown.to_string(line_width=120)}"


def _cells(findings: Findings, stream: str, digits: str) -> list[str]:
    means, spreads = findings.table.loc[stream], findings.spread.loc[stream]
    best = findings.sign * (findings.sign * means).max()
    return [
        _marked(means[method], best, digits, spreads[method])
        if (stream, method) in findings.means
        else FAILED
        for method in findings.methods
    ]


def _marked(value: float, best: float, digits: str, spread: float = 0) -> str:
    """Whatever reads the same as the best is as good."""
    if math.isnan(value):
        return "–"
    text = format(value, digits).replace("-", "−") + f" ± {spread:{digits}}" * bool(spread > 1e-12)
    return Bold(text) if format(value, digits) == format(best, digits) else text


def _conditions(findings: Findings) -> str:
    conditions = findings.study.conditions
    rate = conditions.label_rate
    return (
        f"Test, then train, scored from row {conditions.warmup + 1:,} with labels "
        f"{conditions.delay:,} rows late{f' and {100 * rate:g}% of them learned' * (rate < 1)}. "
        f"{REFERENCE} predicts the previous label."
    )


def _left_out(findings: Findings) -> str:
    absent = [method for method in findings.methods if method not in findings.ranked.columns]
    if not (absent and findings.ranking):
        return ""
    return f" Left out of the ranks, for want of a score on every stream: {'; '.join(absent)}."
