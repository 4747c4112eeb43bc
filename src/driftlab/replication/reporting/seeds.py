"""Means over seeds, with their 95% t intervals."""

from collections.abc import Sequence

import pandas as pd
from scipy.special import stdtrit


def mean_over_seeds(values: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Each column's mean in each group, and the margin of its 95% interval as COLUMN_margin."""
    groups = values.groupby(list(by), sort=False)
    means, counts = groups.mean(), groups.count()
    margins = stdtrit(counts - 1, 0.975) * groups.std() / counts**0.5
    columns = [name for column in values for name in (column, f"{column}_margin")]
    return means.join(margins.add_suffix("_margin"))[columns]


def with_margin(value: float, margin: float) -> str:
    """Format as "value ± margin". With one seed the margin is NaN, and is left out."""
    return f"{value:.1f}" if pd.isna(margin) else f"{value:.1f} ± {margin:.1f}"


def format_lead(lead: float, margin: float) -> str:
    """Format a difference in accuracy, such as "1.2 ± 0.3 points behind". A name should follow."""
    return f"{with_margin(abs(lead), margin)} points {'behind' if lead < 0 else 'ahead of'}"
