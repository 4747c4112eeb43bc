"""From a study's results to tidy tables: means over the seeds, ranks and tests."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from driftlab._utils.arrays import Ints
from driftlab._utils.errors import unknown
from driftlab.comparison.report import tables
from driftlab.comparison.study import Study, Task
from driftlab.evaluation.metrics import accuracy_curve, score
from driftlab.evaluation.notices import give_notices
from driftlab.evaluation.ranking import Ranking, pairwise_tests
from driftlab.evaluation.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAIR = ["stream", "learner"]


class Comparison:
    """What `driftlab.compare` returns. docs/python.md lists the public attributes."""

    def __init__(self, study: Study, results: Iterable[tuple[Task, Result]]) -> None:
        self.study, self.sign = study, -1 if study.metric in ("log_loss", "seconds") else 1
        self.streams = [source.title for source in study.sources]
        self.methods = [method.title for method in study.methods]
        self._gather(results)
        self._average()
        self._rank()

    def plot(self, kind: str = "curves") -> "Figure":
        """Draw the "curves", the "ranks" or the "sweeps"."""
        from driftlab.comparison.report.figures import KINDS
        from driftlab.plotting.style import pyplot_figures

        if kind not in KINDS:
            raise unknown("plot", kind, KINDS)
        with pyplot_figures() as new_figure:
            return KINDS[kind](self, new_figure)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the tables, figures and page that the command line writes."""
        from driftlab.comparison.report.files import write_comparison

        write_comparison(self, Path(folder))

    def failure_lines(self) -> list[str]:
        firsts = self.failures.drop_duplicates(_PAIR).itertuples()
        return [f"{first.learner} on {first.stream}: {first.cause}" for first in firsts]

    def __repr__(self) -> str:
        return tables.as_text(self)

    def _repr_markdown_(self) -> str:
        return tables.for_a_paper(self).markdown()

    def _gather(self, results: Iterable[tuple[Task, Result]]) -> None:
        """Keep only the scores of each result, so that many seeds need little memory."""
        scores, curves, failures = [], [], []
        self.alarms: dict[tuple[str, str], Ints | None] = {}  # of the first seed
        self.changes: dict[str, tuple[int, ...]] = {}
        for task, result in results:
            pair = task.source.title, task.method.title
            if not result.was_run:
                cause = result.tables["failure"]["text"].tolist()
                failures += [(*pair, seed, *cause) for seed in task.seeds]
                continue
            scored, curve = score(result), accuracy_curve(result, tables.BLOCKS)
            if pair not in self.alarms:  # the other seeds would give much the same notices
                self.alarms[pair], self.changes[pair[0]] = result.alarms, task.stream.changes
                give_notices(str(task), task.spec, result, scored)
            for seed in task.seeds:
                scores.append({"stream": pair[0], "learner": pair[1], "seed": seed, **scored})
                blocks = zip(curve["row"], curve["accuracy"], strict=True)
                curves += [(*pair, seed, *block) for block in blocks]
        self.scores = pd.DataFrame(scores)
        self.curves = pd.DataFrame(curves, columns=[*_PAIR, "seed", "row", "accuracy"])
        self.failures = pd.DataFrame(failures, columns=[*_PAIR, "seed", "cause", "traceback"])

    def _average(self) -> None:
        """A learner that failed on any seed of a stream has no mean: the rest would flatter it."""
        failed, metric = self.failures.set_index(_PAIR).index, self.study.metric
        scores = self.scores.set_index(_PAIR).drop(failed, errors="ignore")
        seeds = scores.reindex(columns=[*{*scores, metric}]).groupby(_PAIR, sort=False)
        self.means = seeds.mean(skipna=False)
        self.mean_curves = self.curves.groupby([*_PAIR, "row"])["accuracy"].mean()
        self.table, self.spread = (
            values[metric].unstack().reindex(index=self.streams, columns=self.methods)
            for values in (self.means, seeds.std(skipna=False))
        )

    def _rank(self) -> None:
        """Only the learners that have a score on every stream are ranked."""
        complete = self.table.dropna(how="all").dropna(axis="columns")
        data_sets = {source.title: source.data_set for source in self.study.sources}
        self.ranked = self.sign * complete.groupby(data_sets, sort=False).mean()  # more is better
        self.ranking = Ranking.of(self.ranked.to_numpy()) if min(self.ranked.shape) > 1 else None
        ranks = []
        if test := self.ranking:
            means = zip(self.ranked.columns, test.mean_ranks, strict=True)
            ranks = [(*mean, test.p_value, test.critical_difference) for mean in means]
            ranks.sort(key=lambda row: row[1])
        names = ["learner", "mean_rank", "friedman_p", "critical_difference"]
        self.ranks, order = pd.DataFrame(ranks, columns=names), [row[0] for row in ranks]
        tests = pairwise_tests(self.ranked[order].to_numpy())
        pairs = [(order[first], order[second], *rest) for first, second, *rest in tests]
        names = ["learner", "other", "wins", "ties", "losses", "wilcoxon_p", "holm_p"]
        self.pairs = pd.DataFrame(pairs, columns=names)
