import math
from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from driftlab.evaluation.ranking import Ranking


@pytest.mark.parametrize("seed", range(10))
def test_friedmans_p_is_iman_and_davenports_transform_of_scipys_statistic(seed):
    random = np.random.default_rng(seed)
    streams, methods = random.integers(5, 15), random.integers(3, 7)
    scores = random.integers(5, size=(streams, methods)) / 5  # with many ties
    chi2 = stats.friedmanchisquare(*scores.T).statistic
    statistic = (streams - 1) * chi2 / (streams * (methods - 1) - chi2)
    expected = stats.f.sf(statistic, methods - 1, (methods - 1) * (streams - 1))
    assert Ranking.of(scores).p_value == pytest.approx(expected)


@pytest.mark.parametrize(("row", "streams"), [([3, 2, 1], 2), ([3, 2, 1], 4), ([2, 2, 1, 0], 3)])
def test_streams_that_all_agree_get_the_exact_p_and_not_zero(row, streams):
    agree = [len(set(rows)) == 1 for rows in product(permutations(row), repeat=streams)]
    assert Ranking.of(np.array([row] * streams, float)).p_value == pytest.approx(np.mean(agree))


def test_friedmans_test_is_undefined_without_a_difference():
    assert math.isnan(Ranking.of(np.ones((4, 3))).p_value)
