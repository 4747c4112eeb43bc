"""From a study's entries to tidy tables: means over the seeds, ranks and tests."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from driftlab.comparison.entries import Entry, Failure
from driftlab.comparison.study import Study
from driftlab.evaluation.ranking import Ranking, pairwise_tests

LOWER_IS_BETTER = ("log_loss", "seconds")


@dataclass(frozen=True)
class Findings:
    study: Study
    results: list[Entry | Failure]

    @property
    def streams(self) -> list[str]:
        return [source.title for source in self.study.sources]

    @property
    def methods(self) -> list[str]:
        return [method.title for method in self.study.methods]

    @property
    def sign(self) -> int:
        """Times the metric, it makes more better."""
        return -1 if self.study.metric in LOWER_IS_BETTER else 1

    @cached_property
    def failures(self) -> list[Failure]:
        return [result for result in self.results if isinstance(result, Failure)]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each stream, learner and seed that ran."""
        entries = [result for result in self.results if isinstance(result, Entry)]
        return pd.DataFrame(
            {"stream": e.stream, "learner": e.method, "seed": e.seed, **e.scores} for e in entries
        )

    @cached_property
    def seeds(self) -> dict[tuple[str, str], list[Entry]]:
        """By stream and learner. One that failed on any seed is absent: the rest would flatter."""
        broken, found = {(f.stream, f.method) for f in self.failures}, defaultdict(list)
        for result in self.results:
            if isinstance(result, Entry) and (result.stream, result.method) not in broken:
                found[result.stream, result.method].append(result)
        return dict(found)

    @cached_property
    def means(self) -> dict[tuple[str, str], Entry]:
        return {key: Entry.mean_of(entries) for key, entries in self.seeds.items()}

    @cached_property
    def table(self) -> pd.DataFrame:
        """The metric's means, in streams by learners."""
        return self._wide({key: self._values(key).mean(skipna=False) for key in self.seeds})

    @cached_property
    def spread(self) -> pd.DataFrame:
        """The standard deviations that go with `table`."""
        return self._wide({key: self._values(key).std(skipna=False) for key in self.seeds})

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """Data sets by learners, with more better. It has the learners with a score on all."""
        table = self.table.dropna(how="all").dropna(axis="columns")
        data_sets = {source.title: source.data_set for source in self.study.sources}
        return self.sign * table.groupby(data_sets, sort=False).mean()

    @cached_property
    def ranking(self) -> Ranking | None:
        return Ranking.of(self.ranked.to_numpy()) if min(self.ranked.shape) > 1 else None

    @cached_property
    def ranks(self) -> pd.DataFrame:
        columns = ["learner", "mean_rank", "friedman_p", "critical_difference"]
        if not (ranking := self.ranking):
            return pd.DataFrame(columns=columns)
        values = (
            self.ranked.columns,
            ranking.mean_ranks,
            ranking.p_value,
            ranking.critical_difference,
        )
        frame = pd.DataFrame(dict(zip(columns, values, strict=True)))
        return frame.sort_values("mean_rank", kind="stable", ignore_index=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """With the better rank first in each."""
        order = self.ranks["learner"].tolist()
        tests = pairwise_tests(self.ranked[order].to_numpy())
        rows = [(order[first], order[second], *rest) for first, second, *rest in tests]
        names = ["learner", "other", "wins", "ties", "losses", "wilcoxon_p", "holm_p"]
        return pd.DataFrame(rows, columns=names)

    def failure_lines(self) -> list[str]:
        """One for each learner and stream."""
        firsts = {(failure.stream, failure.method): failure for failure in self.failures[::-1]}
        return [f"{f.method} on {f.stream}: {f.cause}" for f in reversed(firsts.values())]

    def _values(self, key: tuple[str, str]) -> pd.Series:
        return pd.Series([e.scores.get(self.study.metric) for e in self.seeds[key]], dtype=float)

    def _wide(self, cells: dict[tuple[str, str], float]) -> pd.DataFrame:
        rows = [[cells.get((s, method)) for method in self.methods] for s in self.streams]
        index, columns = (
            pd.Index(self.streams, name="stream"),
            pd.Index(self.methods, name="learner"),
        )
        return pd.DataFrame(rows, index, columns, dtype=float)
