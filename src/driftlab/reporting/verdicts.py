"""The tests that a claim can name. Each takes the claim's rows of a table of results."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Finding:
    holds: bool
    measured: str


@dataclass(frozen=True)
class ClaimTest:
    kind: Literal[
        "near",
        "at_most",
        "at_least",
        "range_at_most",
        "rises",
        "falls",
        "highest",
        "lowest",
        "ratio_at_most",
        "clearly_positive",
        "clearly_negative",
    ]
    column: str
    value: float = 0
    tolerance: float = 0
    method: str = ""
    share: float = 1

    def apply(self, rows: pd.DataFrame) -> Finding | None:
        """None if the rows hold too little to judge by."""
        values = pd.to_numeric(rows[self.column], errors="coerce")
        if values.empty or values.isna().any():
            return None
        low, high = values.min(), values.max()
        span = f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
        match self.kind:
            case "near":
                return Finding(round(abs(values.item() - self.value), 9) <= self.tolerance, span)
            case "at_most":
                return Finding(high <= self.value, span)
            case "at_least":
                return Finding(low >= self.value, span)
            case "clearly_positive" | "clearly_negative":
                return self._over_seeds(values, rows[f"{self.column}_margin"].astype(float))
        if len(values) < 2:
            return None
        if self.kind == "range_at_most":
            return Finding(high - low <= self.value, span)
        if self.kind in ("rises", "falls"):
            steps = values.diff().dropna() * (1 if self.kind == "rises" else -1)
            return Finding(steps.min() >= 0 < steps.max(), ", ".join(f"{v:.3g}" for v in values))
        return self._among_methods(values, rows)

    def _over_seeds(self, differences: pd.Series, margins: pd.Series) -> Finding | None:
        """An ordering holds where the paired 95% interval excludes zero."""
        if margins.isna().any():
            return None
        signed = differences if self.kind == "clearly_positive" else -differences
        agree, oppose = (signed > margins).sum(), (signed < -margins).sum()
        text = f"clearly so in {agree} of {len(signed)} cases, clearly the reverse in {oppose}"
        return Finding(agree >= self.share * len(signed), text)

    def _among_methods(self, values: pd.Series, rows: pd.DataFrame) -> Finding:
        own, others = values[rows.method == self.method].item(), values[rows.method != self.method]
        rival = others.idxmax() if self.kind == "highest" else others.idxmin()
        text = f"{own:.4g} against {others[rival]:.4g} for {rows.label[rival]}"
        if self.kind == "highest":
            return Finding(own > others[rival], text)
        return Finding(own < others[rival] * (1 if self.kind == "lowest" else self.value), text)
