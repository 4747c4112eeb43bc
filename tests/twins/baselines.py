"""IBLStreams and PASC, written for reading. The MOA learners are checked against MOA itself."""

import numpy as np
from scipy.stats import norm


class Ibl:
    def __init__(self, stream, initial_cases, capacity, leaf=np.inf):
        self.x, self.y, self.classes = stream.features, stream.labels, len(stream.schema.classes)
        self.capacity, self.cases = capacity, list(range(initial_cases))  # rows, oldest first
        x, onehot = self.x[:initial_cases], np.eye(self.classes)[self.y[:initial_cases]]
        self.ranges = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
        self.shares = {
            j: np.array(
                [
                    (onehot[x[:, j] == v] if v in x[:, j] else onehot).mean(axis=0)
                    for v in range(len(feature.values))
                ]
            )
            for j, feature in enumerate(stream.schema.features)
            if feature.values
        }
        self.k, self.errors, self.radii = 16, np.zeros((3, 100)), np.zeros(100)
        self.q, self.full, self.least = 0, False, (np.inf, np.inf)
        self.leaf, self.bulk_deletions = leaf, 0
        self.predictions = [0] * initial_cases
        self.predictions += [self.step(row) for row in range(initial_cases, len(self.y))]

    def reset(self):
        self.q, self.full, self.least = 1, False, (np.inf, np.inf)

    def distances(self, cases, row):
        gaps = (self.x[cases] - self.x[row]) / self.ranges
        for j, shares in self.shares.items():
            theirs = shares[self.x[cases, j].astype(int)]
            gaps[:, j] = np.abs(theirs - shares[int(self.x[row, j])]).sum(axis=1)
        return np.linalg.norm(gaps, axis=1)

    def leaves(self, cases):
        if len(cases) <= self.leaf:
            return [cases]
        first = cases[self.distances(cases, cases[0]).argmax()]
        second = cases[self.distances(cases, first).argmax()]
        projection = self.distances(cases, first) - self.distances(cases, second)
        ordered, half = cases[projection.argsort(kind="stable")], len(cases) // 2
        return self.leaves(np.sort(ordered[:half])) + self.leaves(np.sort(ordered[half:]))

    def nearest(self, row):
        distances = self.distances(self.cases, row)
        order = distances.argsort(kind="stable")[:50]
        return np.array(self.cases)[order], distances[order]

    def step(self, row):
        near, distances = self.nearest(row)
        votes = [
            np.bincount(self.y[near[: k if distances[0] else 1]]).argmax()
            for k in (self.k - 1, self.k, self.k + 1)
        ]
        self.errors[:, self.q] = np.array(votes) != self.y[row]
        self.q = (self.q + 1) % 100
        self.full |= self.q == 99
        self.edit(row)
        self.cases.append(row)
        if self.full:
            self.drift()
        better = [step for step in (-1, 1) if self.errors[1 + step].sum() < self.errors[1].sum()]
        if self.full and better:
            self.k = np.clip(self.k + better[0], 5, 39)
            self.reset()
        return votes[1]

    def edit(self, row):
        label, first = self.y[row], True
        while len(self.cases) >= 50:
            near, distances = self.nearest(row)
            if first:
                self.radii[self.q], first = distances[4], False
            by_age = np.sort(near)
            class_votes = np.bincount([label, *self.y[by_age[-5:]]], minlength=self.classes)
            candidates = [case for case in near[:5] if case in by_age[:25]]
            outdated = []
            if (class_votes[label] - np.delete(class_votes, label).max()) / 6 > 1 / (
                self.classes + 1
            ):
                outdated = [case for case in candidates if self.y[case] != label]
            pure = class_votes[label] == 6 and (self.y[near] == label).sum() >= 49
            if pure and distances[4] < self.radii.mean():
                outdated = candidates
            if not outdated:
                if len(self.cases) == self.capacity:
                    self.cases.remove(near[:5].min())
                return
            self.cases = [case for case in self.cases if case not in outdated]

    def drift(self):
        p = self.errors[1].mean()
        s = np.sqrt(p * (1 - p) / 100)
        if p + s < sum(self.least):
            self.least = (p, s)
        p_min, s_min = self.least
        f = self.errors[1][self.q - np.arange(10)].mean() - p_min
        if p + s > p_min + 4 * s_min and p - p_min > 0.25 and f > 0.25:
            if min(1 - p, 1 - p_min - f) <= 1 / self.classes:
                f = 1
            count = min(int(f * len(self.cases)), len(self.cases) - 50)
            if count > 0:
                leaves = self.leaves(np.array(self.cases))
                due = count * np.cumsum([0, *map(len, leaves)]) // len(self.cases)
                kept = (leaf[share:] for leaf, share in zip(leaves, np.diff(due), strict=True))
                self.cases = sorted(np.concatenate(list(kept)))
                self.bulk_deletions += 1
                self.reset()


def naive_bayes(stream, learned, tested):
    x, y, queries = stream.features[learned], stream.labels[learned], stream.features[tested]
    scores = np.full((len(queries), len(stream.schema.classes)), -np.inf)
    for label in np.unique(y):
        own = x[y == label]
        scores[:, label] = np.log(len(own) + 1)
        for j, feature in enumerate(stream.schema.features):
            column, query = own[:, j], queries[:, j]
            if feature.values:
                counts = (column == query[:, None]).sum(axis=1)
                scores[:, label] += np.log((counts + 1) / (len(own) + len(feature.values)))
            else:
                sigma = max(column.std(ddof=1) if len(own) > 1 else 0, 1e-6 * x[:, j].std())
                scores[:, label] += norm.logpdf(query, column.mean(), sigma)
    return scores.argmax(axis=1)


def pasc(stream, size, pool_size, threshold, beta=0.125):
    """Any beta gives the same order of weights. A power of two keeps equal weights equal."""
    pool, weights, predictions = (
        [],
        np.zeros(0),
        [],
    )  # a member is the list of rows that it has learned
    for start in range(0, len(stream), size):
        batch = list(range(start, start + size))
        labels = stream.labels[batch]
        votes = np.array([naive_bayes(stream, member, batch) for member in pool]).reshape(-1, size)
        for at in range(size):
            predictions.append(votes[np.argmax(weights), at] if pool else -1)
            weights[votes[:, at] != labels[at]] *= beta
        accuracies = (votes == labels).mean(axis=1)
        if pool and (accuracies.max() > threshold or len(pool) == pool_size):
            pool[accuracies.argmax()] += batch
        else:
            pool.append(batch)
        errors = np.array([(naive_bayes(stream, m, batch) != labels).mean() for m in pool])
        weights = beta ** (2**errors)
    return np.array(predictions)
