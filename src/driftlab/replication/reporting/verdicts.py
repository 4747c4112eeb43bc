"""The one rule by which every claim is judged.

A claim has one or more cases. In each, a measurement lies on the claim's side or on the other, by
some lead, and is uncertain by some margin. A case counts only if its lead exceeds its margin.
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
    """A column's margins are in COLUMN_margin. Without that column its values are exact."""

    kind: Literal[
        "near", "at_most", "at_least", "positive", "negative", "falls", "slows", "fastest", "among"
    ]
    column: str
    value: float = 0
    tolerance: float = 0
    method: str = ""
    share: float = 1  # of the cases, in which the claim says that it holds

    def apply(self, rows: pd.DataFrame) -> Finding:
        values = self._values(rows).to_numpy(float)
        if np.isnan(values).all():
            return UNJUDGED
        given = rows.get(f"{self.column}_margin", pd.Series(0, rows.index))
        margins = pd.to_numeric(given, errors="coerce").to_numpy(float)
        if self.kind in ("falls", "slows", "fastest", "among"):
            return self._among_rows(values, margins, rows) if len(rows) > 1 else UNJUDGED
        leads = self._leads(rows).to_numpy(float)
        agree, oppose = self._clears(leads, margins), leads < -margins
        absent = np.isnan(values).sum()
        if self.kind in ("positive", "negative") and len(rows) > 1:
            counts = {
                "fails in": oppose.sum(),
                "too close to call in": (~agree & ~oppose).sum() - absent,
            }
            text = f"holds in {agree.sum()} of {len(rows)} cases"
            text += "".join(f", {words} {count}" for words, count in counts.items() if count)
        else:
            worst = np.nanargmin(leads)
            text = f"{_short(values[worst])}{_plus_minus(margins[worst])}"
            text += " at worst" * (len(rows) > 1)
        if absent:
            text += f", {absent} {NOT_RUN}"
        return self._finding(agree, oppose, text)

    def by_reading(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For readings with one seed, and so with no margin: the `lead`, and whether it `holds`.

        A claim on all cases is judged on its worst, and a claim on most cases on their mean.
        """
        leads = self._leads(rows).groupby(rows.reading, sort=False)
        lead = (leads.min() if self.share == 1 else leads.mean()).dropna()
        return pd.DataFrame({"holds": self._clears(lead.to_numpy(), 0), "lead": lead})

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

    def _clears(self, leads: np.ndarray, margins: np.ndarray | float) -> np.ndarray:
        """A bound may be met exactly. An ordering may not."""
        return leads > margins if self.kind in ("positive", "negative") else leads >= margins

    def _among_rows(self, values: np.ndarray, margins: np.ndarray, rows: pd.DataFrame) -> Finding:
        margin = math.log(TIE_IN_TIME)
        if self.kind == "falls":
            leads, margin = values[:1] - values[-1], math.hypot(margins[0], margins[-1])
            text = f"from {_short(values[0])} to {_short(values[-1])}"
        elif self.kind == "slows":
            leads = np.log(values[-1:] / values[0])
            text = f"from {values[0]:.2f} s to {values[-1]:.2f} s"
        else:
            own = (rows.method == self.method).to_numpy()
            if not own.any():
                return UNJUDGED
            others, seconds = values[~own], values[own].item()
            leads = np.log(others / seconds)
            text = f"{seconds:.2f} s against {np.nanmin(others):.2f} s"
            if self.kind == "among":  # within their range, widened by the factor `value`
                leads = math.log(self.value) + np.array([leads.max(), -leads.min()])
                text += f" to {others.max():.2f} s"
            else:
                text += f" for {rows.label[~own].iloc[np.nanargmin(others)]}"
        return self._finding(leads > margin, leads < -margin, text)

    def _finding(self, agree: np.ndarray, oppose: np.ndarray, measured: str) -> Finding:
        """A claim differs only if it would fail even with all its open cases on its side."""
        needed = self.share * len(agree)
        if agree.sum() >= needed:
            return Finding(REPRODUCED, measured)
        return Finding(DIFFERS if (~oppose).sum() < needed else INCONCLUSIVE, measured)


def _short(value: float) -> str:
    return f"{value:.4f}" if 0 < abs(value) < 1 else f"{value:.4g}"


def _plus_minus(margin: float) -> str:
    return f" ± {margin:.{4 if margin < 0.1 else 2}f}".rstrip("0").rstrip(".") if margin > 0 else ""
