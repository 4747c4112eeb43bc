"""The rule by which every claim is judged.

A claim has one or more cases, each with a measurement. The *lead* is how far the measurement lies
on the claim's side, and is negative on the other side. The *margin* is its uncertainty. A case
counts for or against the claim only if the size of its lead exceeds its margin.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from driftlab.plotting.tables import NOT_RUN

REPRODUCED, INCONCLUSIVE, DIFFERS, NO_TEST = "reproduced", "inconclusive", "differs", "no test"
VERDICTS = (REPRODUCED, INCONCLUSIVE, DIFFERS, NO_TEST, NOT_RUN)

TIE_IN_TIME = 1.5  # two times within this factor could change places on another machine


@dataclass(frozen=True)
class Finding:
    verdict: str
    measured: str


UNJUDGED = Finding(NOT_RUN, NOT_RUN)


@dataclass(frozen=True)
class ClaimTest:
    """A test of one column. Its margins are in COLUMN_margin, or are 0 if there is none."""

    kind: Literal[
        "near", "at_most", "at_least", "positive", "negative", "falls", "slows", "fastest", "among"
    ]
    column: str
    value: float = 0
    tolerance: float = 0
    method: str = ""
    share: float = 1  # the share of cases in which the claim must hold

    def apply(self, rows: pd.DataFrame) -> Finding:
        values = self._values(rows).to_numpy(float)
        if np.isnan(values).all():
            return UNJUDGED
        raw_margins = rows.get(f"{self.column}_margin", pd.Series(0, rows.index))
        margins = pd.to_numeric(raw_margins, errors="coerce").to_numpy(float)
        if self.kind in ("falls", "slows", "fastest", "among"):
            return self._compare_rows(values, margins, rows) if len(rows) > 1 else UNJUDGED
        leads = self._leads(rows).to_numpy(float)
        agree, oppose = self._exceeds_margin(leads, margins), leads < -margins
        not_run = np.isnan(values).sum()
        if self.kind in ("positive", "negative") and len(rows) > 1:
            counts = {
                "fails in": oppose.sum(),
                "too close to call in": (~agree & ~oppose).sum() - not_run,
            }
            text = f"holds in {agree.sum()} of {len(rows)} cases"
            text += "".join(f", {words} {count}" for words, count in counts.items() if count)
        else:
            worst = np.nanargmin(leads)
            text = f"{_format_value(values[worst])}{_format_margin(margins[worst])}"
            text += " at worst" * (len(rows) > 1)
        if not_run:
            text += f", {not_run} {NOT_RUN}"
        return self._decide(agree, oppose, text)

    def by_reading(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each reading's `lead`, and whether the claim `holds`. With one seed there is no margin.

        A claim about all cases is judged on the worst case, and a claim about most cases on the
        mean.
        """
        leads = self._leads(rows).groupby(rows.reading, sort=False)
        lead = (leads.min() if self.share == 1 else leads.mean()).dropna()
        return pd.DataFrame({"holds": self._exceeds_margin(lead.to_numpy(), 0), "lead": lead})

    def _values(self, rows: pd.DataFrame) -> pd.Series:
        return pd.to_numeric(rows[self.column], errors="coerce")

    def _leads(self, rows: pd.DataFrame) -> pd.Series:
        values = self._values(rows)
        return {
            "near": self.tolerance - (values - self.value).abs(),
            "at_most": self.value - values,
            "at_least": values - self.value,
            "positive": values,
            "negative": -values,
        }[self.kind].round(9)

    def _exceeds_margin(self, leads: np.ndarray, margins: np.ndarray | float) -> np.ndarray:
        """A tie passes a test against a bound, but fails a test of the sign."""
        return leads > margins if self.kind in ("positive", "negative") else leads >= margins

    def _compare_rows(self, values: np.ndarray, margins: np.ndarray, rows: pd.DataFrame) -> Finding:
        """Apply a test that compares the rows with each other: a trend, or a ranking of times."""
        margin = math.log(TIE_IN_TIME)
        if self.kind == "falls":
            leads, margin = values[:1] - values[-1], math.hypot(margins[0], margins[-1])
            text = f"from {_format_value(values[0])} to {_format_value(values[-1])}"
        elif self.kind == "slows":
            leads = np.log(values[-1:] / values[0])
            text = f"from {values[0]:.2f} s to {values[-1]:.2f} s"
        else:
            is_method = (rows.method == self.method).to_numpy()
            if not is_method.any():
                return UNJUDGED
            others, seconds = values[~is_method], values[is_method].item()
            leads = np.log(others / seconds)
            text = f"{seconds:.2f} s against {np.nanmin(others):.2f} s"
            if self.kind == "among":  # within their range, widened by the factor `value`
                leads = math.log(self.value) + np.array([leads.max(), -leads.min()])
                text += f" to {others.max():.2f} s"
            else:
                text += f" for {rows.label[~is_method].iloc[np.nanargmin(others)]}"
        return self._decide(leads > margin, leads < -margin, text)

    def _decide(self, agree: np.ndarray, oppose: np.ndarray, measured: str) -> Finding:
        """A claim differs only if it would fail even with all undecided cases counted for it."""
        needed = self.share * len(agree)
        if agree.sum() >= needed:
            return Finding(REPRODUCED, measured)
        return Finding(DIFFERS if (~oppose).sum() < needed else INCONCLUSIVE, measured)


def _format_value(value: float) -> str:
    return f"{value:.4f}" if 0 < abs(value) < 1 else f"{value:.4g}"


def _format_margin(margin: float) -> str:
    return f" ± {margin:.{4 if margin < 0.1 else 2}f}".rstrip("0").rstrip(".") if margin > 0 else ""
