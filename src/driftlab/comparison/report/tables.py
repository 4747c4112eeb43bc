"""The tables of a comparison."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from driftlab._utils.durations import describe_delay
from driftlab.comparison.methods import REFERENCE
from driftlab.comparison.study import ONE_CLASS_METRICS
from driftlab.evaluation.detection import DETECTION_METRICS, DETECTION_RATES
from driftlab.evaluation.metrics import METRICS
from driftlab.evaluation.statistics import margin_of
from driftlab.plotting.tables import Bold, Table

if TYPE_CHECKING:
    from driftlab.comparison.comparison import Comparison

# Few and long, so that neighbouring blocks are nearly independent, as neighbouring rows are not.
BLOCKS = 30
_MAX_ACROSS = 8  # learners that fit side by side on a page
FAILED = "failed"
SHARES = "the classes' shares"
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
    "positive_precision": ("Precision of the positive class", ".4f"),
    "positive_recall": ("Recall of the positive class", ".4f"),
    "positive_f1": ("F1 of the positive class", ".4f"),
    "log_loss": ("Log loss", ".4f"),
    "prior_log_loss": ("Log loss of the classes' shares", ".4f"),
    "auc": ("AUC", ".4f"),
    "average_precision": ("Average precision", ".4f"),
    "brier": ("Brier score", ".4f"),
    "detection_precision": ("Precision of the alarms", ".3f"),
    "detection_recall": ("Recall of the changes", ".3f"),
    "detection_f1": ("F1 of the alarms", ".3f"),
    "detection_delay": ("Delay of detection, in rows", ",.0f"),
    "false_alarms": ("False alarms", ",.1f"),
    "missed_changes": ("Missed changes", ",.1f"),
    "seconds": ("Seconds", ",.2f"),
}


def for_a_paper(comparison: Comparison, by_learner: bool = False) -> Table:
    """A line for each stream or, if they are many, for each learner. The CSV has the bare means."""
    study, (name, digits) = comparison.study, METRIC_COLUMNS[comparison.study.metric]
    rows = [[stream, *_cells(comparison, stream, digits)] for stream in comparison.streams]
    means = [[stream, *comparison.table.loc[stream]] for stream in comparison.streams]
    if comparison.ranking:
        rank = comparison.ranks.set_index("learner")["mean_rank"].reindex(comparison.contestants)
        rows.append(["Mean rank", *(_marked(value, rank.min(), ".2f") for value in rank)])
        means.append(["Mean rank", *rank])
    headings, keys = list(comparison.contestants), ["stream", *comparison.contestants]
    caption = f"{name}, with the best in bold. {_describe_protocol(comparison)}"
    if (prior := comparison.prior_log_loss) is not None:
        headings, keys = [*headings, SHARES], [*keys, "prior_log_loss"]
        losses = [*prior[comparison.streams], math.nan]  # for the row of ranks, if there is one
        for shown, bare, loss in zip(rows, means, losses, strict=False):
            shown.append(_marked(loss, math.nan, digits))
            bare.append(loss)
        caption += (
            " The last column gives each class its share of the labels so far, and is not ranked."
        )
    if study.seeds > 1:
        centres = "Counts are pooled, with" if study.metric in DETECTION_RATES else "Means and"
        caption += (
            f" {centres} standard deviations over {study.seeds} seeds; there is no deviation "
            "where the seed changed nothing."
        )
    lines, summaries = [["Stream", *headings], *rows], len(rows) - len(comparison.streams)
    if by_learner or len(headings) > max(len(rows), _MAX_ACROSS):
        lines, summaries = [list(line) for line in zip(*lines, strict=True)], 0
        lines[0][0] = "Learner"
    # Keyed by position, since a learner may be called anything.
    columns = {str(n): (title, digits if n else "") for n, title in enumerate(lines[0])}
    return Table(
        pd.DataFrame(lines[1:], columns=list(columns), dtype=object),
        columns,
        caption + _left_out(comparison),
        last_rows=summaries,
        stored=pd.DataFrame(means, columns=keys),
    )


def all_metrics(comparison: Comparison) -> Table:
    rows, seeds = [], comparison.study.seeds
    reference = next(m.title for m in comparison.study.methods if m.spec.name == REFERENCE)
    for stream in comparison.streams:
        means, curves = comparison.means.loc[stream], comparison.mean_curves[stream]
        others = {"against_no_change": reference, "against_best": means["accuracy"].idxmax()}
        for method, scores in means.iterrows():
            row: dict[str, Any] = {"stream": stream, "learner": method}
            row |= {name: scores[name] for name in ("scored", *METRICS, "seconds")}
            for name, other in others.items():
                row[name] = row[f"{name}_margin"] = None
                if other != method:
                    row[name] = scores["accuracy"] - means["accuracy"][other]
                    row[f"{name}_margin"] = margin_of(curves[method] - curves[other])
            rows.append(row | {name: scores[name] for name in METRIC_COLUMNS if name in scores})
    shown = [*METRICS, "kappa_m", "balanced_accuracy", comparison.study.metric]
    shown = list(DETECTION_METRICS) if comparison.scores_alarms else shown
    shown += ["prior_log_loss"] * (comparison.prior_log_loss is not None) + ["seconds"]
    columns = {
        "learner": ("Learner", ""),
        "accuracy": METRIC_COLUMNS["accuracy"],
        "against_no_change": ("Against no-change", "+.4f"),
        "against_no_change_margin": ("±", ".4f"),
        "against_best": ("Against the best", "+.4f"),
        "against_best_margin": ("±", ".4f"),
    } | {name: METRIC_COLUMNS[name] for name in shown if name in comparison.means}
    caption = (
        f"{_describe_protocol(comparison)} {f'Means over {seeds} seeds. ' * (seeds > 1)}Margins "
        f"are those of 95% intervals from up to {BLOCKS} consecutive blocks of rows, paired "
        "between the two learners."
    )
    return Table(pd.DataFrame(rows), columns, caption, ("stream",))


def ranks(comparison: Comparison) -> Table:
    ranking = comparison.ranking
    assert ranking
    test = (
        "is undefined here" if math.isnan(ranking.p_value) else f"gives p = {ranking.p_value:.3g}"
    )
    caption = (
        f"Mean ranks by {comparison.study.metric} over {len(comparison.ranked)} streams. "
        f"Friedman's test, with Iman and Davenport's F, {test}. By Nemenyi's test, ranks differ at "
        f"the 0.05 level if they are {ranking.critical_difference:.2f} apart."
        f"{_left_out(comparison)}"
    )
    columns = {"learner": ("Learner", ""), "mean_rank": ("Mean rank", ".2f")}
    return Table(comparison.ranks, columns, caption)


def pairs(comparison: Comparison) -> Table:
    streams, count = len(comparison.ranked), len(comparison.pairs)
    caption = (
        f"Wilcoxon's two-sided signed-rank test of {comparison.study.metric} over {streams} "
        "streams, for each pair of learners, with Holm's correction."
    )
    if streams < (needed := math.ceil(math.log2(2 * count / 0.05))):
        caption += f" With fewer than {needed} streams no corrected p can reach 0.05."
    columns = {"learner": ("Learner", ""), "other": ("Against", "")}
    columns |= {name: (name.capitalize(), "d") for name in ("wins", "ties", "losses")}
    columns |= {"wilcoxon_p": ("p", ".4f"), "holm_p": ("Corrected p", ".4f")}
    return Table(comparison.pairs, columns, caption)


def as_text(comparison: Comparison) -> str:
    table = for_a_paper(comparison, by_learner=True)  # a terminal is narrow, and the titles long
    _, *titles = (title for title, _ in table.columns.values())
    shown = table.frame.set_index("0").rename_axis(None).set_axis(titles, axis="columns")
    shown = shown.map(lambda cell: cell.replace("±", "+-").replace("−", "-").replace("–", "-"))
    heading = METRIC_COLUMNS[comparison.study.metric][0]
    return f"{heading}\n{shown.to_string(line_width=120)}\n{metric_terms(comparison)}".rstrip()


def metric_terms(comparison: Comparison) -> str:
    """A sentence, if the metric depends on a positive class or on a tolerance."""
    if comparison.scores_alarms and "tolerance" in comparison.means:
        rows = comparison.means["tolerance"].groupby("stream", sort=False).first()
        late = _by_stream({stream: f"{count:,.0f} rows" for stream, count in rows.items()})
        caveat = ""
        if comparison.table.isna().all(axis=None):
            caveat = " Without a change or an alarm this score is undefined; try false_alarms."
        elif comparison.study.metric == "detection_delay":
            caveat = " A delay alone favours the detector that raises the most alarms."
        return f"An alarm counts if it follows a change by at most {late}.{caveat}"
    if comparison.study.metric not in ONE_CLASS_METRICS:
        return ""
    names = {
        stream: " or ".join(map(repr, sorted(classes))) + " by seed" * (len(classes) > 1)
        for stream, classes in comparison.positives.items()
    }
    return f"The positive class is {_by_stream(names)}."


def _by_stream(values: dict[str, str]) -> str:
    each = [f"{value} on {stream}" for stream, value in values.items()]
    distinct = set(values.values())
    return "; ".join(each if len(distinct) > 1 else distinct)


def _cells(comparison: Comparison, stream: str, digits: str) -> list[str]:
    means, spreads = comparison.table.loc[stream], comparison.spread.loc[stream]
    best = comparison.sign * (comparison.sign * means).max()
    return [
        _marked(means[method], best, digits, spreads[method])
        if (stream, method) in comparison.means.index
        else FAILED
        for method in comparison.contestants
    ]


def _marked(value: float, best: float, digits: str, spread: float = 0) -> str:
    """Whatever reads the same as the best is as good."""
    if math.isnan(value):
        return "–"
    text = format(value, digits).replace("-", "−") + f" ± {spread:{digits}}" * bool(spread > 1e-12)
    return Bold(text) if format(value, digits) == format(best, digits) else text


def _describe_protocol(comparison: Comparison) -> str:
    protocol = comparison.study.protocol
    rate, late = protocol.label_rate, describe_delay(protocol.delay)
    timed = [s for s in comparison.streams if s in comparison.with_label_times]
    if timed and protocol.label_times:
        others = f" on {'; '.join(timed)} (elsewhere {late})" * (timed != comparison.streams)
        late = f"at their own times{others}"
    return (
        f"Test, then train, scored from row {protocol.warmup + 1:,} with labels "
        f"{late}{f' and {100 * rate:g}% of them learned' * (rate < 1)}. "
        + f"{REFERENCE} predicts the previous label. " * (not comparison.scores_alarms)
        + metric_terms(comparison)
    ).rstrip()


def _left_out(comparison: Comparison) -> str:
    absent = [
        method for method in comparison.contestants if method not in comparison.ranked.columns
    ]
    if not (absent and comparison.ranking):
        return ""
    return f" Left out of the ranks, for want of a score on every stream: {'; '.join(absent)}."
