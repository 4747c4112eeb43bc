"""`mixture` as docs/mixture.md describes it, with lists and whole arrays."""

import math
from collections import deque

import numpy as np
from scipy.special import softmax

CAPACITY, NEAREST = 4096, 12


class JavaRandom:
    def __init__(self, seed):
        self.state = seed ^ 0x5DEECE66D

    def below(self, bound):
        while True:
            self.state = (self.state * 0x5DEECE66D + 11) % 2**48
            bits = self.state >> 17
            if bound & (bound - 1) == 0:
                return bits * bound >> 31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound


def is_due(seen, period):
    fitting = [p for p in (period >> n for n in range(8)) if 0 < 8 * p <= seen]
    return seen % max(fitting, default=1) == 0


def goes_left(values, threshold, nominal):
    return values == threshold if nominal else values <= threshold


def purity(labels):
    return (np.bincount(labels) ** 2).sum() / len(labels)


class Tree:
    def __init__(self, rows, labels, nominal, classes, random):
        self.nominal, order = nominal, list(range(len(nominal)))
        self.nodes = [{"members": np.arange(len(rows))}]
        for node in self.nodes:  # the list grows during the loop
            own = node["members"]
            node["counts"] = np.bincount(labels[own], minlength=classes)
            if len(set(labels[own])) < 2 or len(own) < 6 or len(self.nodes) + 2 > 767:
                continue
            sample, best = own[:250], 1e-9
            for n in range(min(math.ceil(2 * math.sqrt(len(order))), len(order))):
                other = n + random.below(len(order) - n)
                order[n], order[other] = order[other], order[n]
                values, y = rows[sample, order[n]], labels[sample]
                for threshold in np.unique(values[:8]):
                    left = goes_left(values, threshold, nominal[order[n]])
                    gain = -1 if left.all() else purity(y[left]) + purity(y[~left]) - purity(y)
                    if gain > best:
                        best, node["test"] = gain, (order[n], threshold)
            if "test" in node:
                j, threshold = node["test"]
                left = goes_left(rows[own, j], threshold, nominal[j])
                node["children"] = [{"members": own[~left]}, {"members": own[left]}]
                self.nodes += node["children"][::-1]

    def counts(self, row):
        node = self.nodes[0]
        while "test" in node:
            j, threshold = node["test"]
            node = node["children"][int(goes_left(row[j], threshold, self.nominal[j]))]
        return node["counts"]


class Mixture:
    """The mixture with all its experts switched on."""

    def __init__(self, value_counts, classes, seed=1):
        self.value_counts, self.classes = value_counts, classes
        self.nominal, width = np.array(value_counts) > 0, len(value_counts)
        self.rows, self.labels = np.zeros((0, width)), np.zeros(0, int)  # the newest first
        self.seen, self.known, self.random = 0, np.zeros(classes, bool), JavaRandom(seed)
        self.middle, self.range = np.zeros(width), np.ones(width)
        self.mean, self.deviation, self.weight = np.zeros((3, width))
        self.forests = {500: deque(maxlen=10), CAPACITY: deque(maxlen=10)}
        self.coefficients = np.zeros((3, width + 1 + sum(value_counts), classes))
        self.mixer_weights, self.covariance = np.full(20, 1 / 20), 0.02 * np.eye(20)

    def scaled(self, rows):
        return np.where(self.nominal, rows, ((rows - self.middle) / self.range).clip(-3, 3))

    def softmax_over_seen(self, scores):
        if not self.known.any():
            return 0 * scores
        return softmax(np.where(self.known, scores, -np.inf), axis=-1)

    def inputs(self, row):
        varies = ~self.nominal & (self.deviation > 0)
        z = (self.scaled(row) - self.mean) / np.where(varies, self.deviation, np.inf)
        flags = [1.5 * (np.arange(n) == v) for n, v in zip(self.value_counts, row, strict=True)]
        return np.concatenate([z.clip(-4, 4), [1], *flags])

    def weighted_counts(self, labels, weights):
        return np.bincount(labels, weights[: len(labels)], self.classes)

    def evidence(self, row):
        votes, ranks = [], np.arange(1, NEAREST + 1)
        parts = np.minimum((self.scaled(self.rows) - self.scaled(row)) ** 2, 1)
        for squares in (parts.sum(axis=1), parts @ self.weight):
            for horizon in (50, 400, CAPACITY):
                near = np.argsort(squares[:horizon], kind="stable")[:NEAREST]
                closeness = (squares[near[:1]] + 1e-12) / (squares[near] + 1e-12)
                votes.append(
                    self.weighted_counts(self.labels[near], closeness**3 / ranks[: len(near)])
                )
                votes.append(self.weighted_counts(self.labels[near], ranks**-0.5))
        for trees in self.forests.values():
            leaves = [tree.counts(row) for tree in trees]
            # A tree that was never grown is one leaf.
            leaves += [np.bincount(self.labels, minlength=self.classes)] * (10 - len(trees))
            votes.append(sum(counts / (counts.sum() + 1) for counts in leaves))
        votes += list(self.softmax_over_seen(self.inputs(row) @ self.coefficients))
        recent = self.labels[:502].tolist()
        for length in (1, 2):
            ages = [
                a
                for a in range(len(recent) - 2)
                if recent[a + 1 : a + 1 + length] == recent[:length]
            ]
            votes.append(self.weighted_counts(self.labels[ages], 0.99 ** np.array(ages)))
        votes.append(self.weighted_counts(self.labels[:50], 0.9 ** np.arange(50)))
        shares = np.array(votes) / np.maximum(np.sum(votes, axis=1, keepdims=True), 1e-300)
        return np.log(shares + 0.02) - math.log(0.02)

    def mix(self, evidence):
        return self.softmax_over_seen(self.mixer_weights @ evidence)

    def learn(self, row, label, evidence):
        """`evidence` is from when the row was predicted."""
        if evidence is not None and abs(evidence[:, label]).max() > 1e-14:
            gradient = evidence[:, label] - evidence @ self.mix(evidence)
            precision = np.linalg.inv(self.covariance) + np.outer(gradient, gradient)
            self.covariance = np.linalg.inv(precision)
            self.mixer_weights = self.mixer_weights + self.covariance @ gradient
            self.covariance += np.diag(2e-6 * (self.covariance.diagonal() < 0.02 - 1e-12))
        x = self.inputs(row)
        errors = np.eye(self.classes)[label] - self.softmax_over_seen(x @ self.coefficients)
        for coefficients, step, error in zip(
            self.coefficients, (2, 0.3, 0.04), errors, strict=True
        ):
            coefficients += step / max(x @ x, len(row) / 2 + 1) * np.outer(x, error)
        self.rows = np.vstack([row, self.rows])[:CAPACITY]
        self.labels = np.append(label, self.labels)[:CAPACITY]
        self.known[label], self.seen = True, self.seen + 1
        if is_due(self.seen, 128):
            self.rescale(self.rows[:1000], self.labels[:1000])
        for (horizon, trees), period in zip(self.forests.items(), (32, 128), strict=True):
            for tree in trees:
                tree.counts(row)[label] += 1
            if is_due(self.seen, period):
                sample_size = min(horizon, len(self.rows))
                drawn = [self.random.below(sample_size) for _ in range(sample_size)]
                sample = self.rows[drawn], self.labels[drawn]
                trees.append(Tree(*sample, self.nominal, self.classes, self.random))

    def rescale(self, rows, labels):
        ordered, tail = np.sort(rows, axis=0), len(rows) // 40
        low, high = np.where(
            ordered[tail] < ordered[-1 - tail], ordered[[tail, -1 - tail]], ordered[[0, -1]]
        )
        self.middle, self.range = (low + high) / 2, np.where(high > low, high - low, 1)
        for j, values in enumerate(self.scaled(rows).T):
            self.mean[j], table = values.mean(), values[:, None]
            if self.nominal[j]:  # two values lie 1 apart
                table = (table == np.arange(self.value_counts[j])) / math.sqrt(2)
            variance = table.var(axis=0).sum()
            within = sum(
                (labels == c).mean() * table[labels == c].var(axis=0).sum() for c in set(labels)
            )
            self.deviation[j] = self.weight[j] = 0
            if variance > 1e-9:
                between = np.clip(1 - within / variance, 0, 0.95)
                self.deviation[j] = math.sqrt(variance)
                self.weight[j] = (between / (1 - between) + 0.002) / variance


def probabilities(stream, delay):
    twin, past_evidence, found = (
        Mixture(stream.schema.value_counts, len(stream.schema.classes)),
        [],
        [],
    )
    for at, row in enumerate(stream.features):
        past_evidence.append(twin.evidence(row))
        found.append(twin.mix(past_evidence[-1]))
        if (due := at - delay) >= 0:
            # The first rows are predicted before there is anything to learn.
            twin.learn(
                stream.features[due],
                stream.labels[due],
                past_evidence[due] if due >= delay else None,
            )
    return np.array(found)
