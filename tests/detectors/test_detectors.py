import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import brunnermunzel

import driftlab
from driftlab.detectors.angle import AngleDetector
from driftlab.detectors.ranks import RankDetector, rank_statistic
from driftlab.streams.generators import drifting
from driftlab.streams.generators.drifting import side_of_line
from support import make, numeric_stream
from twins import syncstream as twin


def compare(kind, earlier, later):
    """The paper's test of two chunks of one class, in their own units."""
    as_in_the_paper = {"undetermined": "compare"} if kind is AngleDetector else {}
    detector = kind(earlier.shape[1], **as_in_the_paper)
    detector.scale = np.ones(earlier.shape[1])
    for rows in (earlier, later):
        alarm = detector.end_chunk(rows, np.zeros(len(rows), np.int32))
    return detector.measure, alarm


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
    p_value, _ = compare(RankDetector, earlier[:, None], later[:, None])
    assert p_value == pytest.approx(expected.pvalue)


def test_eq_9_with_many_features_is_as_printed():
    random = np.random.default_rng(0)
    earlier, later = random.integers(4, size=(40, 6)) * 1.0, random.integers(5, size=(55, 6)) * 1.0
    earlier[:, 2] = later[:, 2] = 7
    found = rank_statistic(np.sort(earlier.T.copy()), np.sort(later.T.copy()))
    assert found == pytest.approx(twin.rank_statistic(earlier, later))


def test_opposite_shifts_in_two_features_cancel_in_eq_9():
    earlier, later = np.random.default_rng(1).normal(size=(2, 500, 2))
    assert compare(RankDetector, earlier, later + np.array([1, 1]))[1]
    assert not compare(RankDetector, earlier, later + np.array([1, -1]))[1]


@pytest.mark.parametrize(("rows", "features"), [(200, 2), (200, 15), (25, 60)])
def test_the_angle_is_that_of_numpys_eigenvectors(rows, features):
    random = np.random.default_rng(features)
    chunks = [random.normal(size=(rows, features)) @ random.random((features,) * 2) for _ in "ab"]
    chunks[0][:, 0] = 4
    first, second = (np.linalg.eigh(np.cov(chunk.T))[1][:, -1] for chunk in chunks)
    expected = np.degrees(np.arccos(abs(first @ second)))
    assert compare(AngleDetector, *chunks)[0] == pytest.approx(expected)


@pytest.mark.parametrize(("turn", "seen"), [(0, False), (90, True), (180, False)])
def test_pca_sees_a_quarter_turn_but_not_a_half_turn(turn, seen):
    detector = driftlab.Detector("pca")
    chunks = np.random.default_rng(0).random((2, 1000, 2))
    for points, degrees in zip(chunks, (45, 45 + turn), strict=True):
        detector.update(points, side_of_line(points, degrees))
    assert detector.drift_detected == seen


@pytest.mark.parametrize("detector", [AngleDetector, RankDetector])
def test_a_class_needs_more_than_twenty_rows_in_both_chunks(detector):
    rows = np.random.default_rng(0).random((21, 2))
    assert math.isnan(compare(detector, rows, rows[:20])[0])
    assert not math.isnan(compare(detector, rows, rows)[0])


def test_chunks_without_spread():
    ones = np.ones((30, 3))
    assert compare(RankDetector, ones, ones) == (1, False)
    assert compare(RankDetector, ones, 2 * ones) == (0, True)
    angle, alarm = compare(AngleDetector, ones, ones)
    assert math.isnan(angle)
    assert not alarm


def alarms_of(stream, **parameters):
    output = make("syncstream", stream, **parameters).test_then_train(
        stream.features, stream.labels
    )
    return np.flatnonzero(output.alarms) + 1


@pytest.mark.slow
@pytest.mark.parametrize("features", [2, 5, 20])
def test_on_isotropic_data_only_the_papers_presets_raise_false_alarms(features):
    random = np.random.default_rng(features)
    stream = numeric_stream(random.random((101_000, features)), random.integers(2, size=101_000))
    assert len(alarms_of(stream)) < 2
    assert len(alarms_of(stream, preset="released")) > 40


@pytest.mark.parametrize("noise", [0, 0.1])
def test_skipping_loses_no_change_of_the_sudden_stream(noise):
    stream = drifting.sudden(40_000, seed=1, noise=noise)
    assert list(alarms_of(stream)) == [11_000, 21_000, 31_000]


@pytest.mark.parametrize("method", ["pca", "stat"])
def test_rows_dicts_and_frames_give_the_same_measure(method):
    stream = drifting.sudden(800, seed=2, noise=0)
    frame, labels = pd.DataFrame(stream.features, columns=["a", "b"]), stream.labels
    whole, by_row = (driftlab.Detector(method, chunk_size=100) for _ in "ab")
    alarms = [
        by_row.update({"b": b, "a": a} if row % 2 else [a, b] if row else {"a": a, "b": b}, f"c{y}")
        for row, (a, b, y) in enumerate(zip(frame["a"], frame["b"], labels, strict=True))
    ]
    assert whole.update(frame, labels) == any(alarms)
    assert whole.measure == by_row.measure
    assert not any(alarm for row, alarm in enumerate(alarms, 1) if row % 100)


def test_a_larger_delta_finds_a_change_sooner():
    values = np.random.default_rng(0).random(4000) < np.repeat([0.2, 0.35], 2000)

    def first_alarm(delta):
        detector = driftlab.Detector("adwin", delta=delta)
        return next(row for row, value in enumerate(values) if detector.update(value))

    assert 2000 < first_alarm(0.1) < first_alarm(0.002) < first_alarm(1e-6)


def adwin_alarms(values, **parameters):
    detector = driftlab.Detector("adwin", **parameters)
    return [at for at in range(0, len(values), 32) if detector.update(values[at : at + 32])]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e9])
def test_adwin_finds_a_shift_in_any_unit(unit):
    values = np.random.default_rng(0).normal(np.repeat([8, 9], 2000))
    alarms = adwin_alarms(values * unit)
    assert alarms == adwin_alarms(values + 100)
    assert 1980 < alarms[0] < 2200


@pytest.mark.parametrize("seed", range(10))
def test_adwin_on_two_values_is_moas(seed):
    random = np.random.default_rng(seed)
    errors = 1.0 * (
        random.random(3000) < np.repeat(random.permutation([0, 0.01, 0.2, 0.5, 1]), 600)
    )
    assert adwin_alarms(errors) == adwin_alarms(errors, value_range=1) != []
    assert adwin_alarms(errors) == adwin_alarms(errors / 1000)


def test_adwin_outlasts_a_wild_value_and_a_far_larger_shift():
    values = np.random.default_rng(0).normal(np.repeat([0, 1], 2000))
    values[500] = 9999
    assert 1980 < adwin_alarms(values)[0] < 2200
    after_a_fall = np.r_[np.full(3000, 5000.0), np.delete(values, 500)]
    assert any(4980 < at < 5200 for at in adwin_alarms(after_a_fall))


def test_adwin_takes_no_rounding_error_for_a_change():
    steps = np.repeat([0.1, 0.7, 0.3], [500, 500, 20_000])
    assert max(adwin_alarms(steps)) < 5000  # by then the earlier levels have left the window


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: driftlab.Detector("adwn"), "did you mean 'adwin'"),
        (lambda: driftlab.Detector("adwin", delta=2), "delta=2"),
        (lambda: driftlab.Detector("adwin").update(np.nan), "NaN"),
        (lambda: driftlab.Detector("adwin").update([[1, 2]]), "shape"),
        (lambda: driftlab.Detector("pca").update({"a": "red"}), "numbers only"),
        (lambda: driftlab.Detector("stat").update([[1], [2]], [0]), "2 rows came with 1 labels"),
        (lambda: list(map(driftlab.Detector("pca").update, [[1, 2], [1]])), "2 features, not 1"),
    ],
)
def test_a_detector_explains_bad_input(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()
