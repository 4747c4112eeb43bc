"""The one rule by which every claim is judged.

A claim has one or more cases. In each, a measurement lies on the claim's side or on the other, by
some lead, and is uncertain by some margin. A case counts only if its lead exceeds its margin.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from driftlab.reporting.tables import NOT_RUN

REPRODUCED, INCONCLUSIVE, DIFFERS = "reproduced", "inconclusive", "differs"
VERDICTS = (REPRODUCED, INCONCLUSIVE, DIFFERS, NOT_RUN)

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
        "near", "at_most", "at_least", "positive", "negative", "falls", "slows", "fastest"
    ]
    column: str
    value: float = 0
    tolerance: float = 0
    method: str = ""
    share: float = 1  # of the cases, in which the claim says that it holds

    def apply(self, rows: pd.DataFrame) -> Finding:
        values = pd.to_numeric(rows[self.column], errors="coerce").to_numpy(float)
        if np.isnan(values).all():
            return UNJUDGED
        given = rows.get(f"{self.column}_margin", pd.Series(0, rows.index))
        margins = pd.to_numeric(given, errors="coerce").to_numpy(float)
        if self.kind in ("falls", "slows", "fastest"):
            return self._among_rows(values, margins, rows) if len(rows) > 1 else UNJUDGED
        leads = {
            "near": self.tolerance - np.abs(values - self.value),
            "at_most": self.value - values,
            "at_least": values - self.value,
            "positive": values,
            "negative": -values,
        }[self.kind].round(9)
        # A bound may be met exactly. An ordering may not.
        ordering = self.kind in ("positive", "negative")
        agree, oppose = (leads > margins if ordering else leads >= margins), leads < -margins
        if ordering and len(rows) > 1:
            text = f"{agree.sum()}/{len(rows)} for, {oppose.sum()} against"
        else:
            worst = np.nanargmin(leads)
            text = f"{_short(values[worst])}{_plus_minus(margins[worst])}"
            text += " at worst" * (len(rows) > 1)
        if absent := np.isnan(values).sum():
            text += f", {absent} {NOT_RUN}"
        return self._finding(agree, oppose, text)

    def _among_rows(self, values: np.ndarray, margins: np.ndarray, rows: pd.DataFrame) -> Finding:
        if self.kind == "falls":
            leads, margin = values[:1] - values[-1], math.hypot(margins[0], margins[-1])
            text = f"from {_short(values[0])} to {_short(values[-1])}"
        elif self.kind == "slows":
            leads, margin = np.log(values[-1:] / values[0]), math.log(TIE_IN_TIME)
            text = f"from {values[0]:.2f} s to {values[-1]:.2f} s"
        else:
            own = (rows.method == self.method).to_numpy()
            others, seconds = values[~own], values[own].item()
            leads, margin = np.log(others / seconds), math.log(TIE_IN_TIME)
            rival = rows.label[~own].iloc[np.nanargmin(others)]
            text = f"{seconds:.2f} s against {np.nanmin(others):.2f} s for {rival}"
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
