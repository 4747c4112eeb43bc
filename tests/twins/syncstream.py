"""SyncStream and the window rival, written for reading: lists, and libraries for the statistics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import norm, rankdata


def squared_distances(points, row, scale):
    # cumsum adds in feature order, as the real code does, so both see the same ties.
    return np.cumsum(((row - np.asarray(points)) * scale) ** 2, axis=1)[:, -1]


def synchronise(values, labels, scale, rank, rounds=10):
    """Eqs. 1, 3 and 4. Returns the moved points, and the first point of each one's cluster."""
    phases = values * scale
    same_class = labels[:, None] == labels
    epsilon = np.sort(cdist(phases, phases))[:, min(rank, len(phases) - 1)].mean()
    previous = 0
    for _ in range(rounds):
        distances = cdist(phases, phases)
        near = same_class & (distances <= epsilon * (1 + 1e-12))
        order = ((np.exp(-distances) * near).sum(1) / near.sum(1)).mean()
        couplings = np.sin(np.clip(phases[None] - phases[:, None], -np.pi / 2, np.pi / 2))
        phases = phases + (couplings * near[..., None]).sum(1) / near.sum(1)[:, None]
        if order > 0.999 or abs(order - previous) < 1e-9:
            break
        previous = order
    together = same_class & (cdist(phases, phases) < 1e-4 * np.sqrt(values.shape[1]))
    representatives = np.full(len(values), -1)
    for i in range(len(values)):
        if representatives[i] < 0:
            representatives[together[i] & (representatives < 0)] = i
    return np.divide(phases, scale, out=values.copy(), where=scale > 0), representatives


def angle(earlier, later):
    first, second = (np.linalg.svd(rows - rows.mean(0))[2][0] for rows in (earlier, later))
    return np.degrees(np.arccos(min(abs(first @ second), 1)))


def rank_statistic(earlier, later):
    m, n = len(earlier), len(later)
    joint = rankdata(np.vstack([earlier, later]), axis=0)
    nu = [
        ((ranks - rankdata(own, axis=0) - ranks.mean(0) + (len(own) + 1) / 2) ** 2).sum()
        / (len(own) - 1)
        for ranks, own in ((joint[:m], earlier), (joint[m:], later))
    ]
    sigma = np.sqrt((m + n) * nu[0] / n + (m + n) * nu[1] / m)
    return np.sqrt(m * n / (m + n)) * (joint[:m].mean(0) - joint[m:].mean(0)).sum() / sigma


def robust_range(values):
    """Drop the values in an outer third of the range, again and again, while they are few."""
    low, high, few = values.min(), values.max(), np.ceil(len(values) / 40)
    while True:
        before = (low, high)
        rest = values[values <= high - (high - low) / 3]
        if len(values) - len(rest) <= few and rest.max() > low:
            high = rest.max()
        rest = values[values >= low + (high - low) / 3]
        if len(values) - len(rest) <= few and rest.min() < high:
            low = rest.min()
        if (low, high) == before:
            return low, high


def scales(features, scaling):
    """The scale in force after each row."""
    scale = np.zeros(features.shape[1])
    for seen in range(1, len(features) + 1):
        if seen <= 100 or seen % 100 == 0:
            start = max(seen - 1000, 0) if scaling in ("recent", "robust") else 0
            spread = np.ptp(features if scaling == "whole" else features[start:seen], axis=0)
            if scaling == "robust":
                spread = np.ptp([robust_range(column) for column in features[start:seen].T], axis=1)
            scale = np.divide(np.pi / 2, spread, out=scale.copy(), where=spread > 0)
        yield scale


@dataclass
class Prototype:
    values: np.ndarray
    label: int
    newest_row: int
    score: int = 1


def summarise(prototypes, scale, rank):
    values, labels = (
        np.array([p.values for p in prototypes]),
        np.array([p.label for p in prototypes]),
    )
    moved, representatives = synchronise(values, labels, scale, rank)
    rows = np.array([p.newest_row for p in prototypes])
    return [
        Prototype(moved[i], labels[i], rows[representatives == i].max())
        for i in np.unique(representatives)
    ]


def compact(level, scale, s):
    kept, unchanged = [], []
    for prototype in level:
        if s.examine == "oldest" and len(unchanged) == 3 * s.max_prototypes // 10:
            kept.append(prototype)
        elif prototype.score == 1:
            unchanged.append(prototype)
        elif prototype.score > 1:
            prototype.score = 1 if s.raised == "reset" else prototype.score
            kept.append(prototype)
    size = s.batch_size or s.max_prototypes
    for start in range(0, len(unchanged) if s.unchanged == "cluster" else 0, size):
        kept += summarise(unchanged[start : start + size], scale, 6)
    return kept[-(9 * s.max_prototypes // 10) :]


def is_determined(rows):
    second, first = np.linalg.eigvalsh(np.cov(rows.T))[-2:]
    return np.degrees(np.sqrt(abs(first * second) / len(rows)) / (first - second)) < 10


def detect(features, labels, scale, s):
    size = s.chunk_size
    pairs = [
        (features[:size][labels[:size] == c], features[size:][labels[size:] == c])
        for c in np.unique(labels)
    ]
    pairs = [(a, b) for a, b in pairs if min(len(a), len(b)) > 20]
    if s.detector == "pca" and s.undetermined == "skip":
        pairs = [(a, b) for a, b in pairs if is_determined(a * scale) and is_determined(b * scale)]
    if s.detector == "none" or not pairs:
        return np.nan, False
    if s.detector == "pca":
        largest = max(angle(a * scale, b * scale) for a, b in pairs)
        return largest, largest >= s.angle_threshold
    divisor = features.shape[1] if s.rank_statistic == "mean" else 1
    least = min(2 * norm.sf(abs(rank_statistic(a, b)) / divisor) for a, b in pairs)
    return least, least <= s.p_threshold


def syncstream(features, labels, s):
    """Returns the predictions, each chunk's measure and alarm, the concepts, and the last level."""
    level, predictions, chunks, concepts = [], [], [], {}
    scale = None
    for seen, next_scale in enumerate(scales(features, s.scaling), 1):
        row, label = features[seen - 1], labels[seen - 1]
        if level:
            nearest = level[squared_distances([p.values for p in level], row, scale).argmin()]
            if seen > min(500, s.max_prototypes // 2):
                nearest.score += 1 if nearest.label == label else -1
        predictions.append(nearest.label if level else -1)
        level.append(Prototype(row, label, seen))
        scale = next_scale
        if len(level) == s.max_prototypes:
            level = compact(level, scale, s)
        if seen % s.chunk_size == 0:
            both = slice(max(seen - 2 * s.chunk_size, 0), seen)
            chunks.append(detect(features[both], labels[both], scale, s))
            alarm = chunks[-1][1]
            last_row = seen - s.chunk_size if alarm and s.alarm_sample == "earlier" else seen
            sample = [prototype for prototype in level if prototype.newest_row <= last_row]
            if sample and (alarm or 0 < s.concept_interval <= seen - max(concepts, default=0)):
                concepts[seen] = summarise(sample[-(s.max_prototypes // 2) :], scale, 10)
            if alarm and s.on_alarm == "clear":
                level = []
    return np.array(predictions), chunks, concepts, level


def window_knn(features, labels, k, window, scaling):
    predictions = [-1]
    for seen, scale in enumerate(list(scales(features, scaling))[:-1], 1):
        in_window = slice(max(seen - window, 0), seen)
        order = squared_distances(features[in_window], features[seen], scale).argsort(kind="stable")
        voters = list(labels[in_window][order[:k]])
        counts = [voters[: n + 1].count(voter) for n, voter in enumerate(voters)]
        predictions.append(voters[int(np.argmax(counts))])
    return np.array(predictions)


def mismatch(values, labels):
    """The distance between two values of a nominal feature, given the window's slots in order."""
    previous = pd.Series(labels).groupby(values).shift().dropna()
    chance = np.sum((np.bincount(labels) / len(labels)) ** 2)
    shares = [1 / max(len(set(values)) - 1, 1)]
    if len(previous) and chance < 1:
        agreement = np.mean(previous == labels[previous.index])
        error = np.sqrt(chance * (1 - chance) / len(previous))
        shares.append((agreement - 2 * error - chance) / (1 - chance))
    return np.pi / 2 * np.sqrt(max(shares))


def overlap_knn(features, labels, nominal, window):
    """1-NN. `nominal` has the positions of the nominal features."""
    predictions = [-1]
    for seen, scale in enumerate(list(scales(features, "robust"))[:-1], 1):
        rows = np.arange(max(seen - window, 0), seen)
        if seen <= 100 or seen % 100 == 0:
            slots = rows[np.argsort(rows % window)]
            weights = [mismatch(features[slots, j], labels[slots]) for j in nominal]
        differences = (features[seen] - features[rows]) * scale
        differences[:, nominal] = (features[seen] != features[rows])[:, nominal] * weights
        predictions.append(labels[rows[np.cumsum(differences**2, axis=1)[:, -1].argmin()]])
    return np.array(predictions)
