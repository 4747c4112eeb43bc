import math

import numpy as np
import pytest
from scipy.stats import brunnermunzel

from driftlab.learners.syncstream.detectors import AngleDetector, RankDetector, rank_statistic
from driftlab.streams.generators import side_of_line
from twins import syncstream as twin


def compare(detector, earlier, later):
    for rows in (earlier, later):
        result = detector.update(rows, np.zeros(len(rows), np.int32), np.ones(rows.shape[1]))
    return result


@pytest.mark.parametrize("seed", range(10))
def test_eq_9_with_one_feature_is_brunner_munzel(seed):
    random = np.random.default_rng(seed)
    earlier, later = (random.normal(shift, 2, random.integers(21, 90)) for shift in (0, 0.7))
    if seed % 2:
        earlier, later = earlier.round(), later.round()
    expected = brunnermunzel(earlier, later, distribution="normal")
    assert -rank_statistic(np.sort(earlier)[None], np.sort(later)[None]) == pytest.approx(
        expected.statistic
    )
    p_value, _ = compare(RankDetector(0.01, 1), earlier[:, None], later[:, None])
    assert p_value == pytest.approx(expected.pvalue)


def test_eq_9_with_many_features_is_as_printed():
    random = np.random.default_rng(0)
    earlier, later = random.integers(4, size=(40, 6)) * 1.0, random.integers(5, size=(55, 6)) * 1.0
    earlier[:, 2] = later[:, 2] = 7
    found = rank_statistic(np.sort(earlier.T.copy()), np.sort(later.T.copy()))
    assert found == pytest.approx(twin.rank_statistic(earlier, later))


def test_opposite_shifts_in_two_features_cancel_in_eq_9():
    earlier, later = np.random.default_rng(1).normal(size=(2, 500, 2))
    assert compare(RankDetector(0.01, 1), earlier, later + np.array([1, 1]))[1]
    assert not compare(RankDetector(0.01, 1), earlier, later + np.array([1, -1]))[1]


@pytest.mark.parametrize(("rows", "features"), [(200, 2), (200, 15), (25, 60)])
def test_the_angle_is_that_of_numpys_eigenvectors(rows, features):
    random = np.random.default_rng(features)
    chunks = [random.normal(size=(rows, features)) @ random.random((features,) * 2) for _ in "ab"]
    chunks[0][:, 0] = 4
    first, second = (np.linalg.eigh(np.cov(chunk.T))[1][:, -1] for chunk in chunks)
    expected = np.degrees(np.arccos(abs(first @ second)))
    assert compare(AngleDetector(60), *chunks)[0] == pytest.approx(expected)


@pytest.mark.parametrize(("turn", "seen"), [(0, False), (90, True), (180, False)])
def test_pca_sees_a_quarter_turn_but_not_a_half_turn(turn, seen):
    detector = AngleDetector(60)
    chunks = np.random.default_rng(0).random((2, 1000, 2))
    for points, degrees in zip(chunks, (45, 45 + turn), strict=True):
        _, alarm = detector.update(points, side_of_line(points, degrees), np.ones(2))
    assert alarm == seen


@pytest.mark.parametrize("detector", [lambda: AngleDetector(60), lambda: RankDetector(0.01, 1)])
def test_a_class_needs_more_than_twenty_rows_in_both_chunks(detector):
    rows = np.random.default_rng(0).random((21, 2))
    assert math.isnan(compare(detector(), rows, rows[:20])[0])
    assert not math.isnan(compare(detector(), rows, rows)[0])


def test_chunks_without_spread():
    ones = np.ones((30, 3))
    assert compare(RankDetector(0.01, 1), ones, ones) == (1, False)
    assert compare(RankDetector(0.01, 1), ones, 2 * ones) == (0, True)
    angle, alarm = compare(AngleDetector(60), ones, ones)
    assert math.isnan(angle)
    assert not alarm
