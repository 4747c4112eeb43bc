"""SyncStream's preset `authors`, written for reading. Prototypes may share one position array."""

from dataclasses import dataclass

import numpy as np


@dataclass(eq=False)
class Prototype:
    position: np.ndarray
    label: int
    score: int = 1


def distances(positions, point):
    return np.sqrt(np.cumsum((np.array(positions) - point) ** 2, axis=1)[:, -1])


def all_distances(batch):
    positions = [p.position for p in batch]
    return np.array([distances(positions, position) for position in positions])


def interaction_range(batch, rank):
    return np.cumsum(np.sort(all_distances(batch))[:, rank - 1])[-1] / len(batch) if rank else 0


def cluster(batch, epsilon):
    labels = np.array([p.label for p in batch])
    for _ in range(10):
        before, pairwise, order = np.array([p.position for p in batch]), all_distances(batch), 0
        for i, prototype in enumerate(batch):
            near = (labels == labels[i]) & (pairwise[i] < epsilon)
            if near.sum() > 1:
                coupling = np.cumsum(np.sin(before[near] - before[i]), axis=0)[-1]
                prototype.position[:] = before[i] + 1 / near.sum() * coupling
                order += np.exp(-pairwise[i, near]).mean()
        if order / len(batch) > 0.999:
            break

    together = all_distances(batch) < 1e-4 * np.sqrt(len(batch[0].position))
    results, merged = [], set()
    for i, prototype in enumerate(batch):
        if i in merged:
            continue
        others = [j for j in np.flatnonzero(together[i]) if j > i and j not in merged]
        label = prototype.label
        if len(others) >= 2:
            merged.update(others)
            for j in others:
                if labels[j] != label:
                    results.append(Prototype(batch[j].position, labels[j]))
                label = labels[j]
        results.append(Prototype(prototype.position, label))
    return results


def compact(level, max_unchanged):
    kept, unchanged = [], []
    for prototype in level:
        if len(unchanged) == max_unchanged:
            kept.append(prototype)
        elif prototype.score > 1:
            kept.append(Prototype(prototype.position, prototype.label))
        elif prototype.score == 1:
            unchanged.append(prototype)
            kept += [prototype] * (len(unchanged) == max_unchanged)
    if len(unchanged) <= 20:
        return kept + (
            cluster(unchanged, interaction_range(unchanged, len(unchanged) // 5))
            if unchanged
            else []
        )
    start = 0
    while batch := unchanged[start::2][:20]:
        epsilon = interaction_range(batch, len(batch) // 3)
        results = cluster(batch, epsilon)
        kept += cluster(unchanged, 2 * epsilon) if len(results) > len(unchanged) // 2 else results
        start += len(batch)
    return kept


def authors(stream, max_prototypes):
    """Returns the predictions and the last level."""
    low, high = np.array([feature.bounds for feature in stream.schema.features]).T
    phases = np.pi / 2 * (stream.features - low) / np.where(high > low, high - low, np.inf)
    level, predictions = [], []
    for row, label in zip(phases, stream.labels, strict=True):
        predictions.append(-1)
        if len(predictions) > min(100, max_prototypes // 2):
            nearest = level[distances([p.position for p in level], row).argmin()]
            predictions[-1] = nearest.label
            nearest.score += 1 if nearest.label == label else -1
        if len(level) >= max_prototypes:
            level = compact(level, 3 * max_prototypes // 10)[-(2 * max_prototypes - 1) :]
        level.append(Prototype(row, label))
    return np.array(predictions), level
