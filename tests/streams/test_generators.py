import numpy as np
import pytest
from scipy import stats

from driftlab.evaluation.statistics import Detections, judge_alarms, margin_of
from driftlab.streams.generators import drifting, noisy

SOURCE = drifting.mixed(2000, 1, numeric=0, nominal=4, classes=4)


def test_the_sudden_stream_has_four_diagonal_concepts():
    stream = drifting.sudden(4000, 1)
    x, y = stream.features.T
    concepts = np.array([x + y > 1, y > x, x + y < 1, y < x])
    np.testing.assert_array_equal(stream.labels, concepts[np.arange(4000) // 1000, range(4000)])
    assert drifting.sudden_changes(4000) == [1000, 2000, 3000]


def test_only_the_first_k_weights_drift_and_they_seldom_turn():
    steps = np.diff(noisy.hyperplane_weights(400_000, 1, 5, 2, 0.5), axis=0)
    np.testing.assert_allclose(np.abs(steps[:, :2]), 0.5 / 1000)
    assert not steps[:, 2:].any()
    turns = np.flatnonzero(np.diff(np.sign(steps[:, 0]))) + 2
    assert not (turns % 1000).any()
    assert stats.binomtest(len(turns), 399, 0.1).pvalue > 0.01


def test_a_reflecting_weight_bounces_between_the_walls():
    walk, folded = (
        noisy.hyperplane_weights(3000, 1, 3, 2, 8, d) for d in ("unbounded", "reflecting")
    )
    np.testing.assert_array_equal(folded[:, 2], walk[:, 2])
    position, mirror, expected = walk[0, 0], 1, [walk[0, 0]]
    for step in np.diff(walk[:, 0]):
        position += mirror * step
        if abs(position) > 1:
            position, mirror = 2 * np.sign(position) - position, -mirror
        expected.append(position)
    np.testing.assert_allclose(folded[:, 0], expected, atol=1e-9)
    assert np.ptp(folded[:, 0]) > 1.98


@pytest.mark.parametrize("first", [1, 2101])
def test_five_seeds_in_a_row_give_each_starting_weight_one_value_in_each_fifth(first):
    seeds = range(first, first + 10)
    starts = [noisy.hyperplane_weights(1, seed, 6, 0, 0, strata=5)[0] for seed in seeds]
    one, other = (5 * np.array(starts)).astype(int).reshape(2, 5, 6)
    for block in (one, other):
        assert (np.sort(block, axis=0) == np.arange(5)[:, None]).all()
    assert (one != other).any()
    plain = np.random.default_rng([first, 0]).random(6)
    np.testing.assert_array_equal(noisy.hyperplane_weights(1, first, 6, 0, 0)[0], plain)


def test_abrupt_weights_are_drawn_anew_every_250_rows():
    weights = noisy.hyperplane_weights(100_000, 1, 4, 3, 4, "abrupt")
    changed = np.diff(weights, axis=0) != 0
    assert not changed[:, 3].any()
    for column in changed.T[:3]:
        assert list(np.flatnonzero(column) + 1) == list(range(250, 100_000, 250))
    assert stats.kstest(weights[250::250, :3].ravel(), stats.uniform(-1, 2).cdf).pvalue > 0.01


def test_the_hyperplane_is_balanced_binned_and_flipped_as_asked():
    clean, flipped = (noisy.hyperplane(50_000, 1, 4, 2, 0.5, noise) for noise in (0, 0.2))
    np.testing.assert_array_equal(clean.features, flipped.features)
    assert set(clean.features.ravel()) == set(range(10))
    assert clean.labels.mean() == pytest.approx(0.5, abs=0.01)
    assert (clean.labels != flipped.labels).mean() == pytest.approx(0.2, abs=0.01)
    # Away from the boundary, the bins' centres have their rows' labels.
    weights = noisy.hyperplane_weights(50_000, 1, 4, 2, 0.5)
    margins = (weights * ((clean.features + 0.5) / 10 - 0.5)).sum(axis=1)
    clear = np.abs(margins) > np.abs(weights).sum(axis=1) / 20
    np.testing.assert_array_equal(clean.labels[clear], margins[clear] > 0)


def test_the_chain_changes_state_every_hundred_rows_and_can_hide_it():
    visible, hidden = (noisy.markov_chain(SOURCE, 5000, 3, hide) for hide in (False, True))
    runs = visible.features.reshape(50, 100, 4)
    (state,) = np.flatnonzero(np.ptp(runs, axis=1).max(axis=0) == 0)
    assert np.diff(runs[:, 0, state]).all()
    np.testing.assert_array_equal(hidden.features, np.delete(visible.features, state, axis=1))
    np.testing.assert_array_equal(hidden.labels, visible.labels)
    known = set(map(tuple, np.c_[SOURCE.features, SOURCE.labels]))
    assert set(map(tuple, np.c_[visible.features, visible.labels])) <= known


def test_pairwise_noise_swaps_the_two_largest_classes():
    clean, swapped = (noisy.markov_chain(SOURCE, 50_000, 3, False, n).labels for n in (0, 0.3))
    pair = np.isin(clean, np.bincount(SOURCE.labels).argsort()[-2:])
    np.testing.assert_array_equal(clean[~pair], swapped[~pair])
    assert set(swapped[pair]) == set(clean[pair])
    assert (clean != swapped)[pair].mean() == pytest.approx(0.3, abs=0.01)


def test_the_interval_is_scipys():
    sample = [0.7, 0.72, 0.8, 0.69, 0.75]
    mean, margin = np.mean(sample), margin_of(sample)
    assert (mean - margin, mean + margin) == pytest.approx(
        tuple(stats.ttest_1samp(sample, 0).confidence_interval())
    )


def test_alarms_are_judged_by_hand():
    # 100 comes before its change; 400 compares two chunks that both follow it.
    found = judge_alarms([100, 200, 300, 400, 1200], [150, 600, 1000], 100)
    assert found == Detections(delays=[50], misses=2, false_alarms=3)
