"""The tables on which the cellular-automata paper's claims are judged.

Each is made from `Results.cases`, and has rows for every reading among them. So the primary, the
named and the sampled readings all go through the same tests.
"""

from collections.abc import Callable, Sequence

import pandas as pd

from driftlab.replication.experiments.sample import SAMPLED
from driftlab.replication.reporting.automata import (
    BASES,
    STRATEGIES,
    VALID,
    family_title,
    scene_rows,
)
from driftlab.replication.reporting.results import Results, published
from driftlab.replication.reporting.seeds import over_seeds

MEASURES = ("acc", "ct", "fits")
CELL = ["base", "k", "strategy"]  # of Table 1
WITHOUT_DRIFT, SIGN_TEST = "Hyperplane without drift", "Sign test on the hyperplane"


def measured(cases: pd.DataFrame) -> pd.DataFrame:
    """With accuracies in per cent, and a ct of 0 for a run that never fell below its threshold."""
    own = cases.reindex(columns=["accuracy", "clean_accuracy", "ct"])
    return cases.assign(
        acc=100 * own.accuracy,
        clean_acc=100 * own.clean_accuracy,
        ct=own.ct.fillna(0).where(own.accuracy.notna()),
    )


def without_rules(cases: pd.DataFrame) -> pd.DataFrame:
    """The automaton with its rules off, in the automaton's place."""
    return cases[cases.strategy != "ca"].replace({"strategy": {"no-rules": "ca"}})


def claim_tables(results: Results, cases: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By target, those that the cases have runs for."""
    makers: dict[str, tuple[str, Callable[[pd.DataFrame], pd.DataFrame]]] = {
        "drift": ("ca_table1", drift_table),
        "noise": ("ca_fig2", noise_table),
        "scene": ("ca_fig1", lambda own: scene_table(kept_shares(results, own))),
    }
    present = set(cases.experiment)
    return {target: make(cases) for name, (target, make) in makers.items() if name in present}


def drift_table(cases: pd.DataFrame) -> pd.DataFrame:
    """Table 1. The C4.5 rows are `fitted`, except under a reading that was drawn at random."""
    runs = measured(cases[cases.experiment == "drift"])
    paper = published("ca_table1").set_index(CELL)
    paper = paper.join(_lead_of("ca", paper).add_suffix("_ca_minus_this"))
    frame = _compared(runs, ["reading", *CELL], MEASURES).join(
        paper.add_suffix("_published"), on=CELL
    )
    frame.insert(4, "fitted", ~frame.reading.str.startswith(SAMPLED) & (frame.base == "dt"))
    return _titled(frame)


def noise_table(cases: pd.DataFrame) -> pd.DataFrame:
    """Fig. 2, and below it the sign test."""
    runs = noise_runs(cases)
    case = ["reading", "stream", "base", "noise", "strategy"]
    frame = _compared(runs, case, ["acc"])
    frame["clean_acc"] = runs.groupby(case, sort=False).clean_acc.mean().to_numpy()
    return _titled(pd.concat([frame, _sign_test(runs)], ignore_index=True))


def noise_runs(cases: pd.DataFrame) -> pd.DataFrame:
    """Those of Fig. 2, with a title for each `stream`."""
    runs = measured(cases[cases.experiment.isin(["noise", "no drift"])])
    titles = pd.Series([family_title(run) for run in runs.itertuples()], runs.index, dtype=str)
    return runs.assign(stream=titles.mask(runs.experiment == "no drift", WITHOUT_DRIFT))


def _sign_test(runs: pd.DataFrame) -> pd.DataFrame:
    """The share of the drops in accuracy that it calls a change, over all levels of noise.

    It is run before each fit but the first. The control calls every drop a change.
    """
    own = runs.query("strategy == 'ca' and family == 'hyperplane' and noise > 0")
    own = own.assign(tests=own.fits - 1, drifts=own.k > 0)
    counts = own.groupby(["reading", "base", "seed", "drifts"], sort=False)[["changes", "tests"]]
    sums = counts.sum()
    called, always = (
        (count / sums.tests).unstack().reindex(columns=[True, False])
        for count in (sums.changes, sums.tests)
    )
    shares = {
        "called_with_drift": called[True],
        "called_without_drift": called[False],
        "called_difference": called[True] - called[False],
        "called_difference_control": always[True] - always[False],
    }
    frame = over_seeds(pd.DataFrame(shares).dropna(), ["reading", "base"]).reset_index()
    return frame.assign(stream=SIGN_TEST, strategy="ca")


def kept_shares(results: Results, cases: pd.DataFrame) -> pd.DataFrame:
    """For each run of Fig. 1, the share of each region's old rows that its latest fit has."""
    runs = cases[cases.experiment == "scene"]
    shares = [
        scene_rows(results.run(run.file), run).query("old").groupby("region").used.mean()
        for run in runs.itertuples()
    ]
    runs = runs.assign(scene=runs.k.map({0: "no change", 1: "change"}))
    index = pd.MultiIndex.from_frame(runs[["reading", "scene", "strategy", "seed"]])
    return pd.DataFrame(shares, index).rename_axis(columns="region")


def scene_table(shares: pd.DataFrame) -> pd.DataFrame:
    """Fig. 1. After the four regions come the two differences that its main claim needs."""
    valid, outdated = (
        shares[list(VALID)].mean(axis=1),
        shares.drop(columns=list(VALID)).mean(axis=1),
    )
    differences = {
        "valid, minus windowing's": -_lead_of("windowing", valid.to_frame()).iloc[:, 0],
        "valid, minus outdated": valid - outdated,
    }
    kept = shares.assign(**differences).stack().to_frame("kept")
    return _titled(over_seeds(kept, ["reading", "scene", "strategy", "region"]).reset_index())


def _compared(runs: pd.DataFrame, case: list[str], measures: Sequence[str]) -> pd.DataFrame:
    """Means over seeds, and paired differences from the automaton and from its control."""
    values = runs.set_index([*case, "seed"])[list(measures)]
    parts = [
        values.add_suffix("_measured"),
        _lead_of("ca", values).add_suffix("_ca_minus_this"),
        _lead_of("short", values).add_suffix("_control_minus_this"),
    ]
    return over_seeds(pd.concat(parts, axis=1), case).reset_index()


def _lead_of(strategy: str, values: pd.DataFrame) -> pd.DataFrame:
    """That strategy's value in the same case, minus each row's."""
    own = values[values.index.get_level_values("strategy") == strategy].droplevel("strategy")
    return own.reindex(values.index.droplevel("strategy")).to_numpy() - values


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.replace({"base": BASES, "strategy": STRATEGIES})
